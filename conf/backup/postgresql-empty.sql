-- Drops all that a dump of Nextcloud's schema would hold. The login may not own the schema itself.
SET client_min_messages = error;
SELECT format('DROP %s IF EXISTS %s CASCADE', object.type, object.identity)
FROM pg_depend AS member, pg_identify_object(member.classid, member.objid, 0) AS object
WHERE member.refclassid = 'pg_namespace'::regclass
  AND member.refobjid = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
  AND object.type IN ('table', 'view', 'materialized view', 'sequence', 'function', 'procedure', 'type')
  AND NOT EXISTS (SELECT FROM pg_depend AS other
                  WHERE (other.classid, other.objid) = (member.classid, member.objid)
                    AND other.deptype IN ('e', 'i'))
ORDER BY object.type <> 'table'
\gexec
