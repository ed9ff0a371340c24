/* The lines of Nextcloud's log, as logs shows them. */
#include "t/unit/harness.h"

#include "contrib/kubectl-nextcloud/logs/log_entry.h"

#define ENTRY(more) "{\"level\":3,\"time\":\"T\",\"app\":\"core\",\"message\":\"m\"" more "}"

TEST(for_people)
{
    static const struct example rows[] = {
        {ENTRY(",\"user\":\"--\",\"url\":\"--\",\"remoteAddr\":\"\""), "T error   [core] m"},
        {ENTRY(",\"user\":\"ada\",\"method\":\"PUT\",\"url\":\"/a\",\"remoteAddr\":\"::1\""),
         "T error   [core] m (user ada, PUT /a, from ::1)"},
        {ENTRY(",\"exception\":{\"Exception\":\"E\",\"Message\":\"m\",\"File\":\"f\",\"Line\":7}"),
         "T error   [core] E: m at f:7"},
        {ENTRY(",\"exception\":{\"Exception\":\"E\",\"Message\":\"why\"}"),
         "T error   [core] m: E: why at ?:?"},
        {"{\"level\":0,\"message\":\"m\"}", "- debug   [-] m"},
        {"{\"level\":5,\"message\":\"m\"}", "{\"level\":5,\"message\":\"m\"}"},
        {"{\"level\":1,\"message\":[]}", "{\"level\":1,\"message\":[]}"},
        {"{\"level\":1,\"mess", "{\"level\":1,\"mess"},
        {"Not installed", "Not installed"},
    };

    array_each (row, rows) {
        struct log_entry entry = log_entry_for_people(arena, row->given);
        about(row->given);
        expect_text(text_format(arena, "%s%s", entry.heading, entry.text), row->expected);
    }
}

TEST(every_line_of_json_is_an_object)
{
    static const struct example rows[] = {
        {ENTRY(""), ENTRY("")},
        {"{\"a\":\t1}", "{\"a\":1}"},
        {"a \"word\"", "{\"message\":\"a \\\"word\\\"\"}"},
        {"[1]", "{\"message\":\"[1]\"}"},
    };

    array_each (row, rows)
        expect_text(log_entry_as_json(arena, row->given), row->expected);
}
