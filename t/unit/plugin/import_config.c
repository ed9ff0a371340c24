/* Reading the config.php of a Nextcloud that moves in. */
#include "t/unit/harness.h"

#include "contrib/kubectl-nextcloud/import/config_php.h"
#include "contrib/kubectl-nextcloud/import/survey.h"

#define WHOLE "{version: 33.0.2.2, dbtype: pgsql, instanceid: oc1, secret: s, passwordsalt: p}"

TEST(config_php_reads_the_same_however_it_is_written)
{
    static const char *const spellings[] = {
        "<?php\n$CONFIG = array (\n  'a' => 'x',\n  'b' => \n  array (\n    0 => 'y',\n  ),\n);\n",
        "\xef\xbb\xbf\r\n<?php\r\n$CONFIG = [\r\n\"a\" => \"x\",\r\n\"b\" => ['y']\r\n];\r\n?>\r\n",
        "<?PHP /* $CONFIG = ['c' => 1]; */ $CONFIG=ARRAY('a'=>'x', // 'a' => 'z',\n"
        "# it's gone: 'c' => 1,\n'b'=>array('a'=>'z)'));",
        "<?php $CONFIG = ['a' => 'z', 'c' => NULL]; $CONFIG['a'] = 'x'; $CONFIG['b'] = [1];",
    };

    array_each (text, spellings) {
        about(*text);
        expect_json(config_php_read(arena, *text, error), "{a: x, b: ['...']}");
    }
}

TEST(config_php_tells_plain_values_from_those_that_need_php)
{
    expect_json(config_php_read(arena,
                                "<?php $CONFIG = ['a' => 'it\\'s \\\\ \\n', 'b' => TRUE, 'c' => 7,"
                                " 'd' => getenv('D', true), 'e' => 'x' . 'y', 'f' => array (\n),"
                                " \\PDO::X => 1, 'g.h' => '//#'];",
                                error),
                "{a: 'it''s \\ \\n', b: 'true', c: '7', d: {}, e: {}, f: [], g.h: '//#'}");
}

TEST(config_php_that_is_none_is_refused)
{
    static const struct example rows[] = {
        {"", "<?php"},
        {"\xff\xfe<", "<?php"},
        {"<?php $OC_Version = [33];", "sets no $CONFIG"},
        {"<?php $CONFIG = ['a' => 'x', 'b' => 'y", "cut"},
        {"<?php $CONFIG = ['a' => ['x', ", "cut"},
        {"<?php $CONFIG = ['a' => 'x' /* ];", "cut"},
    };

    array_each (row, rows) {
        about(row->given);
        expect(!config_php_read(arena, row->given, error));
        expect_mention(error->text, row->expected);
    }
}

TEST(a_config_must_be_that_of_an_installed_nextcloud_with_local_files)
{
    static const struct example rows[] = {
        {"{secret: ''}", "'secret'"},
        {"{instanceid: {}}", "'instanceid'"},
        {"{version: '33'}", "33.0.2.2"},
        {"{dbtype: oci}", "db:convert-type"},
        {"{objectstore: ['...']}", "--from-release"},
        {"{objectstore_multibucket: ['...']}", "--from-release"},
    };
    struct survey survey = {0};

    array_each (row, rows) {
        about(row->given);
        expect(!survey_read_config(arena, tree_over(WHOLE, row->given), &survey, error));
        expect_mention(error->text, row->expected);
    }
    expect(survey_read_config(arena, tree_over(WHOLE, "{objectstore: []}"), &survey, error));
    expect_text(survey.version, "33.0.2");
    expect_text(survey.database, "postgresql");
}

TEST(a_dump_and_a_data_folder_must_be_those_of_the_config)
{
    static const struct {
        const char *change, *expected;
    } rows[] = {
        {"{}", NULL},
        {"{major: 34}", NULL},
        {"{major: 32}", "finish the upgrade"},
        {"{type: mysql}", "is for postgresql"},
        {"{tables: [], config: {dbtableprefix: nc_}}", "no table nc_appconfig"},
        {"{apps: []}", "without their rows"},
        {"{inDump: {appdata_old: 1, appdata_oc1: 1}, inData: {appdata_oc1: 1}}", NULL},
        {"{inDump: {appdata_other: 1}}", "the dump is another"},
        {"{inDump: {appdata_oc1: 1}, inData: {appdata_other: 1}}", "lacks the folder appdata_oc1"},
        {"{homes: {ann: '1', bo: '2'}, filled: {'1': 1}, inData: {ann: 1}}", NULL},
        {"{homes: {ann: '1', bo: '2'}, filled: {'2': 1}, inData: {ann: 1}}", "lacks the folder bo"},
    };
    const struct survey survey = {"33.0.2", "postgresql"};

    array_each (row, rows) {
        json_object *given = tree_over("{config: " WHOLE ", type: postgresql, major: 33,"
                                       " tables: {oc_appconfig: 1}, apps: {files: true}}",
                                       row->change);
        struct dump_facts dump = {json_text(given, "type"),        json_at(given, "tables"),
                                  json_at(given, "apps"),          json_at(given, "inDump"),
                                  json_integer(given, "major", 0), json_at(given, "homes"),
                                  json_at(given, "filled")};
        about(row->change);
        expect(survey_check_match(json_at(given, "config"), &survey, &dump,
                                  json_at(given, "inData"), error) == !row->expected);
        if (row->expected)
            expect_mention(error->text, row->expected);
    }
}
