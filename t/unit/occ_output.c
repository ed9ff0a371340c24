/* Reading what occ prints, with all that PHP puts around it. */
#include "t/unit/harness.h"

#include "lib/model/occ_output.h"

TEST(json_among_noise)
{
    static const struct example rows[] = {
        {"{\"a\":1}\n", "{a: 1}"},
        {"{\"a\":1}", "{a: 1}"},
        {"{\"a\":1}\r\n\r\n", "{a: 1}"},
        {"\nWarning: Failed to set memory limit in Unknown on line 0\n{\"a\":1}\n", "{a: 1}"},
        {"{\"level\":2}\n{\"a\":1}\n{main}\n", "{a: 1}"},
        {""},
        {"\n\n"},
        {"{\"a\":"},
        {"An unhandled exception has been thrown:\nStack trace:\n#0 {main}"},
    };

    array_each (row, rows) {
        about(row->given);
        expect_json(occ_output_json(arena, row->given), row->expected);
    }
}

TEST(only_an_installed_current_open_nextcloud_is_usable)
{
    static const struct example rows[] = {
        {"{}", "ok"},
        {"{installed: false}", "InstallInterrupted"},
        {"{maintenance: true}", "MaintenanceMode"},
        {"{maintenance: true, needsDbUpgrade: true}", "UpgradeUnfinished"},
        {"{installed: null}", "failure"},
    };
    const char *usable = "{installed: true, version: 33.0.2.2, versionstring: 33.0.2, maintenance: "
                         "false, needsDbUpgrade: false}";

    array_each (row, rows) {
        about(row->given);
        expect_text(outcome(occ_status_check(tree_over(usable, row->given), error), error),
                    row->expected);
    }
}
