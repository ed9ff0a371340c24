/* export's source does the reading. */
#include "contrib/kubectl-nextcloud/import/from_release.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/export/source.h"
#include "lib/base/digest.h"
#include "lib/base/text.h"

static struct address address_of(struct session *session)
{
    const char *given = session_flag(session, "from-release"), *slash = strchr(given, '/');

    if (!slash)
        return (struct address){session->namespace, given};
    return (struct address){text_copy(session->arena, given, (size_t)(slash - given)), slash + 1};
}

bool from_release_survey(struct session *session, struct survey *survey_r)
{
    SCOPED_ARENA(arena);
    struct source *source = source_open_release(arena, session, address_of(session));

    if (!source)
        return false;
    json_object *facts = source_facts(source);
    struct survey survey = {
        .version = json_text(facts, "version"),
        .database = json_text(facts, "database"),
        .identity = digest_text(arena, text_or(json_text(facts, "instanceid"), "")),
        .bytes = json_integer(facts, "bytes", 0),
        .database_bytes = json_integer(facts, "databaseBytes", 0),
        .apps = json_build(arena, "{}"),
        .with_code = json_build(arena, "{}"),
    };
    json_each_member (app, json_at(facts, "apps")) {
        json_put(survey.apps, app.key,
                 json_boolean(arena, json_flag(app.value, "everybody", false)));
        if (text_equal(json_text(app.value, "code"), "custom"))
            json_put(survey.with_code, app.key, json_boolean(arena, true));
    }
    *survey_r = survey_copy(session->arena, &survey);
    return true;
}

bool from_release_read(struct session *session, struct intake *intake)
{
    SCOPED_ARENA(arena);
    struct source *source = source_open_release(arena, session, address_of(session));

    return source && source_read(source, (struct entry_sink){intake_begin, intake_write, intake});
}
