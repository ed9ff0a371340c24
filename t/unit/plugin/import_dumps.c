/* Dumps of other servers: what is loaded of them, what they tell, and which are refused. */
#include "t/unit/harness.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/import/dump_filter.h"
#include "lib/base/buffer.h"

#define END "\n-- Dump completed on 2026-03-02\n"
#define SAME NULL

static bool collect(void *buffer, const char *bytes, size_t length, struct error *error)
{
    return !length || buffer_append(buffer, bytes, length);
}

/* What comes out, or NULL. The dump goes in byte by byte. */
static char *filtered(struct arena *arena, struct dump_facts *facts, const char *type,
                      const char *dump, struct error *error)
{
    struct buffer *out = buffer_new(arena, 1 << 20);

    *facts = dump_facts_new(arena);
    facts->type = type;
    struct dump_filter *filter = dump_filter_new(arena, facts, collect, out);
    for (const char *byte = dump; *byte; byte++)
        if (!dump_filter_feed(filter, byte, 1, error))
            return NULL;
    if (!dump_filter_finish(filter, error))
        return NULL;
    expect_number(out->length, strlen(dump));
    return out->bytes;
}

static void expect_loaded(struct arena *arena, const char *type, const struct example *row)
{
    struct error error = {0};
    struct dump_facts facts;
    const char *dump = text_format(arena, "%s" END, row->given);
    char *loaded = filtered(arena, &facts, type, dump, &error);

    about(row->given);
    expect_text(error.text, "");
    if (loaded && row->expected) {
        loaded[strlen(row->given)] = '\0';
        text_make_one_line(loaded);
    }
    expect_text(loaded && row->expected ? text_trim(arena, loaded) : loaded,
                text_or(row->expected, dump));
}

TEST(what_is_about_the_old_postgresql_server_is_left_out)
{
    static const struct example rows[] = {
        {"ALTER TABLE public.oc_a OWNER TO oc_admin;\nSELECT 1;", "SELECT 1;"},
        {"GRANT ALL ON SCHEMA public\n  TO \"a;b\"; revoke all on schema public from x;", ""},
        {"DROP DATABASE nc;\nCREATE DATABASE nc WITH TEMPLATE = template0;\n\\connect nc\n"
         "ALTER DATABASE nc SET x = 1;\n\\connect nc\nSELECT 1;",
         "SELECT 1;"},
        {"\\restrict abc\r\nSET default_tablespace = fast;\r\nSELECT 1;\r\n\\unrestrict abc",
         "SELECT 1;"},
        {"ALTER TABLE ONLY public.oc_a DROP CONSTRAINT a_pkey;\nDROP TABLE public.oc_a;\n"
         "ALTER TABLE public.oc_a ALTER COLUMN id DROP DEFAULT;",
         ""},
        {"\xef\xbb\xbf"
         "BEGIN; SELECT 1; COMMIT;",
         "SELECT 1;"},
        {"COMMENT ON SCHEMA public IS 'a;\n\\! b';", ""},
        {"COPY public.oc_a (b) FROM stdin;\nGRANT x;\n\\connect y\nit's\n\\.\n", SAME},
        {"INSERT INTO public.oc_a VALUES ('a''s;\nGRANT x;\n\\connect y\\');", SAME},
        {"SELECT E'a\\';\nGRANT x;';", SAME},
        {"CREATE FUNCTION f() AS $_$ BEGIN $1; DROP TABLE $$a; END $_$;", SAME},
        {"CREATE FUNCTION f() AS $$ x; GRANT it's; $$;", SAME},
        {"ALTER TABLE public.oc_a ALTER b SET DEFAULT 'x owner to y';", SAME},
    };

    array_each (row, rows)
        expect_loaded(arena, "postgresql", row);
}

TEST(what_is_about_the_old_mysql_server_is_left_out)
{
    static const struct example rows[] = {
        {"/*!40000 DROP DATABASE IF EXISTS `nc`*/;\nCREATE DATABASE /*!32312 IF NOT EXISTS*/ "
         "`nc`;\n"
         "USE `nc`;\nDROP TABLE IF EXISTS `oc_a`;\nUSE `nc`;",
         "DROP TABLE IF EXISTS `oc_a`;"},
        {"SET @@SESSION.SQL_LOG_BIN= 0;\nSET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ 'a:1';", ""},
        {"/*M!999999\\- enable the sandbox mode */ \n/*!40101 SET NAMES utf8mb4 */;", SAME},
        {"INSERT INTO `oc_a` VALUES\n('a\\';\nUSE b;\\\\'),\n(1--1);\ncommit;", SAME},
        {"CREATE TABLE `a'b` (`c` int COMMENT 'd; USE e');", SAME},
    };

    array_each (row, rows)
        expect_loaded(arena, "mysql", row);
}

TEST(a_statement_that_is_longer_than_what_is_held_keeps_its_fate)
{
    const char *filler = text_format(arena, "%0100000d", 0);

    expect_loaded(
        arena, "postgresql",
        &(struct example){text_format(arena, "GRANT %s; SELECT 1;", filler), "SELECT 1;"});
    expect_loaded(arena, "postgresql",
                  &(struct example){text_format(arena, "SELECT '%s; GRANT x';", filler), SAME});
}

TEST(a_dump_that_is_cut_or_would_do_more_than_load_is_refused)
{
    static const struct {
        const char *type, *dump, *expected;
    } rows[] = {
        {"postgresql", "SELECT 1;\n", "it is cut"},
        {"postgresql", "COPY public.oc_a FROM stdin;\n1" END, "it is cut"},
        {"postgresql", END "INSERT INTO a VALUES (1", "it is cut"},
        {"postgresql", END "CREATE TABLE public.a (b int);", "it is cut"},
        {"postgresql", "SELECT 1;\n\\! true\n" END, "line 2 is a command"},
        {"postgresql", "SELECT 1 \\gexec\n" END, "line 1 is a command"},
        {"postgresql", "\\connect a\n\\connect b\n" END, "several databases"},
        {"postgresql", "CREATE TABLE own.oc_a (b int);" END, "oc_a lies outside"},
        {"mysql", "USE `a`; USE `b`;" END, "several databases"},
        {"mysql", "\\! true\n" END, "is a command"},
        {"mysql", "source other.sql;" END, "is a command"},
    };
    struct dump_facts facts;

    array_each (row, rows) {
        about(row->dump);
        expect(!filtered(arena, &facts, row->type, row->dump, error));
        expect_mention(error->text, row->expected);
    }
}

TEST(each_form_of_rows_tells_the_same_facts)
{
    static const struct example rows[] = {
        {"postgresql",
         "COPY public.oc_appconfig (appid, configkey, configvalue, type) FROM stdin;\r\n"
         "files\tenabled\tyes\t2\r\ndeck\tenabled\t[\"a\"]\t2\r\nmail\tenabled\tno\t2\r\n\\.\r\n"
         "COPY public.oc_migrations (app, version) FROM stdin;\ncore\t33000Date1\ndav\t99000Date1\n"
         "\\.\nCOPY public.oc_filecache (fileid, storage, path) FROM stdin;\n1\t1\tappdata_x\n"
         "2\t1\tappdata_y/z\n\\.\n"
         "--\n-- PostgreSQL database dump complete\n--\n\n\\unrestrict abc"},
        {"postgresql", "INSERT INTO public.oc_appconfig (appid, configkey, configvalue) VALUES\n"
                       "\t('x', 'y', 'a''),(\\'),\n\t('files', 'enabled', 'yes'), ('deck', "
                       "'enabled', '[\"a\"]');\n"
                       "INSERT INTO \"public\".\"oc_migrations\" VALUES ('core', '33000Date1');\n"
                       "INSERT INTO public.oc_filecache VALUES (1, 1, 'appdata_x', NULL);" END},
        {"mysql",
         "INSERT INTO `oc_appconfig` VALUES ('x','y','a\\'),('),('files','enabled','yes',2),"
         "('deck','enabled','[\\\"a\\\"]',2);\n"
         "INSERT INTO `oc_migrations` VALUES ('core','33000Date1'),('core','9000Date1');\n"
         "INSERT INTO `oc_filecache` VALUES (1,1,'appdata_x');\n-- Dump completed"},
    };
    struct dump_facts facts;

    array_each (row, rows) {
        about(row->expected);
        expect(filtered(arena, &facts, row->given, row->expected, error));
        expect_json(facts.apps, "{files: true, deck: false}");
        expect_json(facts.app_data, "{appdata_x: true}");
        expect_fields(facts.tables, "{oc_appconfig: true}");
        expect_number(facts.migrated_to, 33);
    }
}

TEST(a_dump_tells_whose_homes_hold_files)
{
    static const struct example rows[] = {
        {"postgresql",
         "INSERT INTO public.oc_storages VALUES ('home::o''neil', 12), ('local::/a/', 3);"
         "COPY public.oc_filecache FROM stdin;\n1\t12\tfiles/a\n2\t3\tfiles\n\\.\n" END},
        {"mysql", "INSERT INTO `oc_storages` VALUES (12,'home::o\\'neil',1);"
                  "INSERT INTO `oc_filecache` VALUES (1,12,'files/a'),(2,3,'files');" END},
    };
    struct dump_facts facts;

    array_each (row, rows) {
        about(row->expected);
        expect(filtered(arena, &facts, row->given, row->expected, error));
        expect_json(facts.homes, "{\"o'neil\": '12'}");
        expect_json(facts.filled, "{'12': true}");
    }
}
