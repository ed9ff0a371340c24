/* Each name of one Service leads to the same lock. */
#include "t/unit/harness.h"

#include "lib/model/instance/database_identity.h"

TEST(spellings)
{
    static const struct example rows[] = {
        {"db", "db.own:5432/files"},
        {"db.own", "db.own:5432/files"},
        {"db.own.svc", "db.own:5432/files"},
        {"db.own.svc.cluster.local.", "db.own:5432/files"},
        {"db.other.svc", "db.other:5432/files"},
        {"db.example.com.", "db.example.com:5432/files"},
        {"[::1]", "[::1]:5432/files"},
        {NULL, NULL},
    };

    array_each (row, rows) {
        json_object *login =
            json_build(arena, "{serverHost: %s, serverPort: '5432', name: 'files'}", row->given);
        about(text_or(row->given, "no host"));
        expect_text(database_identity(arena, login, "own"), row->expected);
    }
}
