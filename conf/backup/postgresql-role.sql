-- On a managed server the install makes a role of its own, such as oc_admin, which config.php names
-- and a dump leaves out. This makes it again if it is lost, and lets it own what is loaded next.
\set role `cat /login/user`
\set password `cat /login/password`
SELECT :'role' <> session_user AS is_other,
       NOT EXISTS (SELECT FROM pg_roles WHERE rolname = :'role') AS is_lost
\gset
\if :is_lost
CREATE ROLE :"role" LOGIN CREATEDB;
\endif
\if :is_other
SET LOCAL log_min_error_statement = panic;
ALTER ROLE :"role" PASSWORD :'password';
GRANT CONNECT ON DATABASE :"name" TO :"role";
GRANT USAGE, CREATE ON SCHEMA public TO :"role";
SET ROLE :"role";
\endif
