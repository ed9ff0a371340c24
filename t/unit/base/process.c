/* Running programs. */
#include "t/unit/harness.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/clock.h"
#include "lib/base/process.h"

static struct program shell(struct arena *arena, const char *script)
{
    return (struct program){.arguments = json_build(arena, "['/bin/sh', '-c', %s]", script),
                            .timeout = 30};
}

static int open_descriptors(void)
{
    DIR *folder = memory_checked(opendir("/proc/self/fd"));
    int count = 0;

    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

TEST(streams_and_exit_code)
{
    struct program program = shell(arena, "cat; cat " PROCESS_PRIVATE_FILE " >&2; exit 3");
    struct process process;

    program.input = "input";
    program.private_file = "private";
    expect(process_run(arena, &program, &process, error));
    expect_number(process.exit_code, 3);
    expect_text(process.output, "input");
    expect_text(process.errors, "private");
}

TEST(arguments_environment_and_folder_are_as_given)
{
    struct program program = shell(arena, "echo \"$0|$ONLY|${HOME-unset}|$(pwd)\"");
    struct process process;

    json_append(program.arguments, json_string(arena, "$HOME; * 'x'"));
    program.environment = tree("{ONLY: a b}");
    program.folder = "/";
    expect(process_run(arena, &program, &process, error));
    expect_text(process.output, "$HOME; * 'x'|a b|unset|/\n");
}

TEST(a_program_in_the_background_is_nicer)
{
    struct program program = shell(arena, "nice");
    struct process usual, background;

    expect(process_run(arena, &program, &usual, error));
    program.in_background = true;
    expect(process_run(arena, &program, &background, error));
    expect_number(strtol(background.output, NULL, 10),
                  MIN(strtol(usual.output, NULL, 10) + 10, 19));
}

TEST(a_time_out_kills_and_reaps)
{
    struct program program = shell(arena, "exec sleep 60");
    struct process process;
    double start = clock_steady();

    program.timeout = 0.05;
    expect(!process_run(arena, &program, &process, error));
    expect_mention(error->text, "did not end within");
    expect(clock_steady() - start < 30);
    expect(kill(process.pid, 0) < 0);
}

TEST(what_a_program_has_started_ends_with_it)
{
    struct program program = shell(arena, "(setsid sleep 60 & echo $!; wait) & sleep 60 & "
                                          "until [ -s /proc/self/fd/1 ]; do sleep 0.01; done");
    struct process process;
    long grandchild = 0;

    program.leaves_no_orphans = true;
    expect(process_run(arena, &program, &process, error));
    expect(text_to_integer(text_trim(arena, process.output), &grandchild));
    expect(kill((pid_t)grandchild, 0) < 0);
}

TEST(printing_without_end_is_a_failure)
{
    static const char *const scripts[] = {"exec yes", "exec yes >&2",
                                          "trap '' XFSZ; yes; exec sleep 60"};
    struct process process;

    array_each (script, scripts) {
        struct program program = shell(arena, *script);
        expect(!process_run(arena, &program, &process, error));
        expect_mention(error->text, "printed more than 16 MiB");
    }
}

static bool on_second_asking(void *asked)
{
    return ++*(int *)asked == 2;
}

TEST(an_unwanted_child_is_killed)
{
    struct program program = shell(arena, "exec sleep 60");
    struct process process;
    int asked = 0;

    program.is_unwanted = on_second_asking;
    program.context = &asked;
    expect(!process_run(arena, &program, &process, error));
    expect_mention(error->text, "no longer wanted");
    expect(kill(process.pid, 0) < 0);
}

struct glances {
    int all, busy;
};

static void count_busy(void *glances, double seconds)
{
    ((struct glances *)glances)->busy += seconds > 0;
}

static bool once_busy_twice(void *glances)
{
    return ((struct glances *)glances)->busy == 2;
}

static bool once_idle_twice(void *context)
{
    struct glances *glances = context;
    return glances->all++ - glances->busy == 2;
}

TEST(computing_is_told_from_sleeping)
{
    struct program computing = shell(arena, "while :; do :; done");
    struct program sleeping = shell(arena, "exec sleep 60");
    struct process process;

    computing.was_busy = sleeping.was_busy = count_busy;
    computing.is_unwanted = once_busy_twice;
    computing.context = &(struct glances){0};
    sleeping.is_unwanted = once_idle_twice;
    sleeping.context = &(struct glances){0};
    expect(!process_run(arena, &computing, &process, error));
    expect_mention(error->text, "no longer wanted");
    expect(!process_run(arena, &sleeping, &process, error));
    expect_mention(error->text, "no longer wanted");
}

TEST(death_by_signal_is_a_failure)
{
    struct program program = shell(arena, "kill -9 $$");
    struct process process;

    expect(!process_run(arena, &program, &process, error));
    expect_mention(error->text, "signal 9");
}

TEST(a_program_that_cannot_start_is_a_failure)
{
    struct program program = {
        .arguments = json_build(arena, "[%s]", scratch_file("not-executable", "")), .timeout = 30};
    struct process process;

    expect_text(process_find_program(arena, json_text(json_element(program.arguments, 0), "")),
                NULL);
    expect_text(outcome(process_run(arena, &program, &process, error), error), "failure");
}

TEST(no_descriptor_leaks_either_way)
{
    int inheritable = arena_keep_descriptor(arena, fcntl(1, F_DUPFD, 50));
    struct program program =
        shell(arena, text_format(arena, "test ! -e /proc/self/fd/%d", inheritable));
    int before = open_descriptors();
    struct arena *job = arena_new();
    struct process process;

    expect(inheritable >= 0);
    expect(process_run(job, &program, &process, error));
    expect_number(process.exit_code, 0);
    arena_free(job);
    expect_number(open_descriptors(), before);
}
