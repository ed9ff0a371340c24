/* PHP travels in the input, since an exec's arguments are a URL, which proxies keep short. */
#include "contrib/kubectl-nextcloud/export/source_scripts.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/export/entry.h"
#include "lib/base/base64.h"
#include "lib/base/embed.h"
#include "lib/base/text.h"

EMBED_FILE(as_web_user_script, "workers/occ/exec/as-web-user.sh");
EMBED_FILE(gate_script, "conf/backup/pause.config.php");
EMBED_FILE(config_script, "conf/export/config.php");
EMBED_FILE(dump_script, "conf/export/dump.sh");
EMBED_FILE(entries_script, "conf/export/entries.php");
EMBED_FILE(load_script, "conf/export/load.php");
EMBED_FILE(nextcloud_script, "conf/export/nextcloud.php");
EMBED_FILE(objects_script, "conf/export/objects.php");
EMBED_FILE(pause_script, "conf/export/pause.php");
EMBED_FILE(read_script, "conf/export/read.php");
EMBED_FILE(rewrite_script, "conf/export/rewrite.php");

json_object *source_scripts_php(struct arena *arena)
{
    return json_build(arena,
                      "['sh', '-c', %s, 'sh', 'php', '-d', 'display_errors=stderr', '-r', %s]",
                      as_web_user_script, load_script);
}

static const char *as_line(struct arena *arena, json_object *order)
{
    return text_format(arena, "%s\n", json_print(arena, order));
}

const char *source_scripts_read(struct arena *arena, const char *task, json_object *host,
                                bool skips_missing)
{
    return as_line(
        arena,
        json_build(arena,
                   "{task: %s, host: %p, skipsMissing: %p, scripts: [%s, %s, %s, %s, %s, %s]}",
                   task, host, json_boolean(arena, skips_missing), nextcloud_script, config_script,
                   objects_script, rewrite_script, entries_script, read_script));
}

const char *source_scripts_pause(struct arena *arena, bool removes_gate)
{
    return as_line(arena, json_build(arena, "{gate: %s, removesGate: %p, scripts: [%s]}",
                                     gate_script, json_boolean(arena, removes_gate), pause_script));
}

json_object *source_scripts_dump(struct arena *arena, const char *database)
{
    return json_build(arena, "['sh', '-c', %s, 'dump.sh', %s, %s]", dump_script, database,
                      base64_encode(arena, ENTRY_DUMP, strlen(ENTRY_DUMP)));
}
