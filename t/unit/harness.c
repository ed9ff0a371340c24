/* The unit tests' main program, over CUnit. With arguments, it runs only the suites so named. */
#include "t/unit/harness.h"

#include <CUnit/Basic.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "lib/base/folder.h"
#include "lib/base/yaml.h"

struct test {
    const char *file, *name;
    test_function *function;
    CU_pTest registered;
    TAILQ_ENTRY(test) all;
};

static TAILQ_HEAD(, test) tests = TAILQ_HEAD_INITIALIZER(tests);

static struct running {
    struct arena *arena;
    struct error error;
    const char *row, *folder;
} running;

static _Noreturn void give_up(const char *cause, const char *detail)
{
    (void)fprintf(stderr, "the tests cannot go on: %s: %s\n", cause, detail);
    exit(EXIT_FAILURE);
}

void test_register(const char *file, const char *name, test_function *function)
{
    struct test *test = memory_alloc(sizeof *test);

    *test = (struct test){file, name, function};
    TAILQ_INSERT_TAIL(&tests, test, all);
}

void about(const char *row)
{
    running.row = row;
}

json_object *tree(const char *yaml)
{
    struct yaml read;
    struct error error;

    if (!yaml)
        return NULL;
    if (!yaml_read(running.arena, "fixture", text_format(running.arena, "it: %s", yaml), &read,
                   &error))
        give_up(error.text, yaml);
    return json_at(read.root, "it");
}

json_object *tree_over(const char *lower, const char *upper)
{
    return json_merge(running.arena, tree(lower), tree(upper));
}

const char *outcome(bool succeeded, const struct error *error)
{
    return succeeded ? "ok" : text_or(reason_name(error->reason), "failure");
}

const char *scratch_file(const char *name, const char *content)
{
    if (!running.folder)
        running.folder = mkdtemp(
            text_format(running.arena, "%s/unit-XXXXXX", text_or(getenv("TMPDIR"), P_tmpdir)));
    if (!running.folder)
        give_up("cannot make a folder", "check TMPDIR");
    const char *path = text_format(running.arena, "%s/%s", running.folder, name);
    FILE *file = fopen(path, "we");
    if (!file || fputs(content, file) < 0 || fclose(file) != 0)
        give_up("cannot write", path);
    return path;
}

static void record(struct place place, bool passed, const char *actual, const char *expected)
{
    const char *report = passed ? ""
                                : text_format(running.arena,
                                              "\n       about:      %s\n       expected:   %s\n    "
                                              "   actual:     %s\n       last error: %s",
                                              text_or(running.row, "-"), text_or(expected, "NULL"),
                                              text_or(actual, "NULL"),
                                              *running.error.text ? running.error.text : "-");

    CU_assertImplementation(passed, place.line, report, place.file, "", CU_FALSE);
}

void check_truth(struct place place, bool truth, const char *source)
{
    record(place, truth, "false", source);
}

void check_number(struct place place, double actual, double expected)
{
    record(place, fabs(actual - expected) < 1e-9, text_format(running.arena, "%.15g", actual),
           text_format(running.arena, "%.15g", expected));
}

void check_text(struct place place, const char *actual, const char *expected)
{
    record(place, actual == expected || text_equal(actual, expected), actual, expected);
}

void check_mention(struct place place, const char *text, const char *part, bool wanted)
{
    record(place, text && (strstr(text, part) != NULL) == wanted, text,
           text_format(running.arena, "text %s \"%s\"", wanted ? "with" : "without", part));
}

void check_json(struct place place, json_object *actual, const char *yaml, bool whole)
{
    json_object *expected = tree(yaml);

    record(place,
           whole ? json_object_equal(actual, expected) : actual && json_contains(actual, expected),
           json_print(running.arena, actual), json_print(running.arena, expected));
}

static void run_current(void)
{
    SCOPED_ARENA(arena);
    struct test *test;

    running = (struct running){.arena = arena};
    TAILQ_FOREACH (test, &tests, all)
        if (test->registered == CU_get_current_test())
            test->function(arena, &running.error);
    if (running.folder)
        expect(folder_remove(running.folder, &running.error));
}

int main(int count, char **arguments)
{
    SCOPED_ARENA(arena);
    struct test *test;

    if (CU_initialize_registry() != CUE_SUCCESS)
        give_up("CUnit", CU_get_error_msg());
    TAILQ_FOREACH (test, &tests, all) {
        const char *file = basename(test->file);
        const char *name = text_copy(arena, file, strcspn(file, "."));
        if (count > 1 && !text_is_among(name, (const char *const *)arguments + 1))
            continue;
        CU_pSuite suite = CU_get_suite(name);
        test->registered =
            CU_add_test(suite ? suite : CU_add_suite(name, NULL, NULL), test->name, run_current);
        if (!test->registered)
            give_up(test->name, CU_get_error_msg());
    }
    CU_basic_set_mode(CU_BRM_NORMAL);
    bool passed = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_tests_run() > 0 &&
                  CU_get_number_of_failure_records() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
