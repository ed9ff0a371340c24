/*
 * What a unit test is written with. TEST(name) { ... } declares and registers one, in a suite named
 * after its file, and gives it an `arena` and an `error`. A failed expectation prints both sides,
 * and the test goes on.
 */
#pragma once

#include "lib/base/json.h"
#include "lib/base/text.h"

typedef void test_function(struct arena *arena, struct error *error);
void test_register(const char *file, const char *name, test_function *function);

#define TEST(name)                                                 \
    static test_function test_##name;                              \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(__FILE__, #name, test_##name);               \
    }                                                              \
    static void test_##name(struct arena *arena, struct error *error)

/* The commonest row of a table. */
struct example {
    const char *given, *expected;
};

/* Names the row that the following expectations are about, should one fail. */
void about(const char *row);

/* A tree from YAML in flow style, which needs no escaped quotes; NULL for NULL. */
json_object *tree(const char *yaml);
json_object *tree_over(const char *lower, const char *upper);

/* "ok", a refusal's reason, or "failure": so that a table can hold all three. */
const char *outcome(bool succeeded, const struct error *error);

/* Writes a file that goes when the test ends, and returns its path. All lie in one folder. */
const char *scratch_file(const char *name, const char *content);

struct place {
    const char *file;
    unsigned line;
};
#define HERE ((struct place){__FILE__, __LINE__})

void check_truth(struct place place, bool truth, const char *source);
void check_number(struct place place, double actual, double expected);
void check_text(struct place place, const char *actual, const char *expected);
void check_mention(struct place place, const char *text, const char *part, bool wanted);
void check_json(struct place place, json_object *actual, const char *yaml, bool whole);

#define expect(truth) check_truth(HERE, truth, #truth)
#define expect_number(actual, expected) check_number(HERE, (double)(actual), (double)(expected))
#define expect_text(actual, expected) check_text(HERE, actual, expected)
#define expect_mention(text, part) check_mention(HERE, text, part, true)
#define expect_no_mention(text, part) check_mention(HERE, text, part, false)
#define expect_json(actual, yaml) check_json(HERE, actual, yaml, true)

/* At least these fields; one given as null must be absent. */
#define expect_fields(actual, yaml) check_json(HERE, actual, yaml, false)
