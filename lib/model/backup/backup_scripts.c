/* The list of the scripts. */
#include "lib/model/backup/backup_scripts.h"

#include "lib/base/embed.h"

#define SCRIPTS(X)                                  \
    X(adopt_config_php, "adopt-config.php")         \
    X(adopt_database_php, "adopt-database.php")     \
    X(backup_sh, "backup.sh")                       \
    X(check_config_php, "check-config.php")         \
    X(common_sh, "common.sh")                       \
    X(empty_redis_php, "empty-redis.php")           \
    X(folders_sh, "folders.sh")                     \
    X(gate_sh, "gate.sh")                           \
    X(import_sh, "import.sh")                       \
    X(left_out_sh, "left-out.sh")                   \
    X(list_sh, "list.sh")                           \
    X(login_sh, "login.sh")                         \
    X(main_sh, "main.sh")                           \
    X(mysql_sh, "mysql.sh")                         \
    X(nextcloud_backup_sh, "nextcloud-backup.sh")   \
    X(nextcloud_restore_sh, "nextcloud-restore.sh") \
    X(objects_sh, "objects.sh")                     \
    X(pause_config_php, "pause.config.php")         \
    X(peers_sh, "peers.sh")                         \
    X(postgresql_empty_sql, "postgresql-empty.sql") \
    X(postgresql_role_sql, "postgresql-role.sql")   \
    X(postgresql_sh, "postgresql.sh")               \
    X(probe_sh, "probe.sh")                         \
    X(read_config_php, "read-config.php")           \
    X(repository_sh, "repository.sh")               \
    X(restore_sh, "restore.sh")                     \
    X(retries_awk, "retries.awk")                   \
    X(sqlite_php, "sqlite.php")                     \
    X(sqlite_sh, "sqlite.sh")                       \
    X(tidy_sh, "tidy.sh")                           \
    X(upload_sh, "upload.sh")

#define EMBED(symbol, name) EMBED_FILE(backup_##symbol, "conf/backup/" name);
SCRIPTS(EMBED)
EMBED_FILE(backup_mysql_connect_php, "conf/mysql-connect.php");

json_object *backup_scripts_all(struct arena *arena)
{
    json_object *scripts = json_build(arena, "{}");

#define PUT(symbol, name) json_put(scripts, name, json_string(arena, backup_##symbol));
    SCRIPTS(PUT)
    PUT(mysql_connect_php, "mysql-connect.php")
    return scripts;
}
