/* Reading what occ prints, with all that PHP puts around it. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/occ_output.h"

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
        expect_text(outcome(occ_output_check_status(tree_over(usable, row->given), error), error),
                    row->expected);
    }
}

TEST(a_banner_tells_of_an_unusual_state)
{
    static const char *const banners[] = {
        "Nextcloud is not installed - only a limited number of commands are available\n",
        "Nextcloud or one of the apps require upgrade - only a limited number of commands are "
        "available\nYou may use your browser\n",
        "Nextcloud is in maintenance mode, no apps are loaded.\n",
    };
    static const char *const others[] = {
        NULL, "", "The current PHP memory limit is below the recommended value of 512MB.\n",
        "PHP Warning:  Undefined variable $a\n", "    0 [>------]    0 [->-----]"};

    array_each (errors, banners)
        expect(occ_output_has_banner(*errors));
    array_each (errors, others)
        expect(!occ_output_has_banner(*errors));
}

TEST(the_gist_is_one_short_line_without_a_trace)
{
    static const struct {
        const char *output, *errors, *expected;
    } rows[] = {
        {"deck can't be disabled.\n", "a banner\n", "deck can't be disabled."},
        {"\n", "\n      \n  Command \"a\" is not defined.  \n     \n",
         "Command \"a\" is not defined."},
        {" It has been thrown:\nError: no\nStack trace:\n#0 login('hush')", "",
         "It has been thrown: Error: no"},
        {"ung\xfcltig", "", "ung?ltig"},
        {"", "", ""},
    };

    array_each (row, rows) {
        about(row->expected);
        expect_text(occ_output_gist(arena, row->output, row->errors), row->expected);
    }
    about("after pages of progress");
    expect(text_matches(occ_output_gist(arena, text_format(arena, "%09000d Update failed", 0), ""),
                        "^\\.\\.\\.0{100,400} Update failed$"));
}
