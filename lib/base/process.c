/*
 * Fork and exec. A child's streams are files in memory rather than pipes, so neither side can
 * block the other and nothing has to be read while it runs.
 */
#include "lib/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/base/title.h"

#define IDLE_CPU_SECONDS 0.001 /* what a sleeping program may use between two glances */
#define MOST_CPU_SECONDS 10.0

enum {
    DESCRIPTORS = PROCESS_EXTRA_DESCRIPTOR + 1,
    MAX_OUTPUT_READ = 16 << 20,
    MAX_FILE_WRITTEN = 128 << 20,
    EXIT_CANNOT_EXECUTE = 127,
    GLANCE_MILLISECONDS = 250,
    BACKGROUND_NICENESS = 10,
};

/* All that the child needs, made before the fork: libcurl has threads, so it must not allocate. */
struct launch {
    char **arguments, **environment;
    const char *folder;
    int descriptors[DESCRIPTORS];
    size_t memory_limit;
    bool leader, own_group, in_background;
    pid_t parent;
};

static bool is_executable(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode) && access(path, X_OK) == 0;
}

static const char *absolute_if_executable(struct arena *arena, const char *path)
{
    if (!is_executable(path))
        return NULL;
    if (*path == '/')
        return path;
    const char *here = arena_keep(arena, get_current_dir_name(), free);
    return here ? text_format(arena, "%s/%s", here, path) : NULL;
}

const char *process_find_program(struct arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return absolute_if_executable(arena, name);
    char *folders = text_format(arena, "%s", text_or(getenv("PATH"), "/usr/local/bin:/usr/bin"));
    const char *path = NULL;
    for (const char *folder; !path && (folder = strsep(&folders, ":"));)
        path = absolute_if_executable(arena, text_format(arena, "%s/%s", folder, name));
    return path;
}

json_object *process_environment(struct arena *arena)
{
    json_object *variables = json_build(arena, "{}");

    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (equals)
            json_put(variables, text_copy(arena, *entry, (size_t)(equals - *entry)),
                     json_string(arena, equals + 1));
    }
    return variables;
}

static bool arrange_descriptors(const int wanted[DESCRIPTORS])
{
    int moved[DESCRIPTORS];

    /* Out of the way first, in case one of them sits on another's number. */
    for (int i = 0; i < DESCRIPTORS; i++)
        if ((moved[i] = fcntl(wanted[i], F_DUPFD, DESCRIPTORS)) < 0)
            return false;
    for (int i = 0; i < DESCRIPTORS; i++)
        if (dup2(moved[i], i) < 0)
            return false;
    closefrom(DESCRIPTORS); /* libcurl's sockets are not close-on-exec */
    return true;
}

/* As a shell would. Unlike strerror(), strerrordesc_np() is safe after a fork. */
static _Noreturn void report_failed_launch(const char *path)
{
    const char *words[] = {"cannot execute ", path, ": ", text_or(strerrordesc_np(errno), ""),
                           "\n"};
    struct iovec line[COUNT_OF(words)];

    for (size_t i = 0; i < COUNT_OF(words); i++)
        line[i] = (struct iovec){(void *)words[i], strlen(words[i])};
    (void)!writev(STDERR_FILENO, line, COUNT_OF(line));
    _exit(EXIT_CANNOT_EXECUTE);
}

static _Noreturn void become(const struct launch *launch)
{
    const struct rlimit file_size = {MAX_FILE_WRITTEN, MAX_FILE_WRITTEN};
    const struct rlimit memory = {launch->memory_limit, launch->memory_limit};
    sigset_t none;

    /* A leader is only told of its parent's death, so that it can take its group along. */
    bool ready =
        prctl(PR_SET_PDEATHSIG, launch->leader ? SIGUSR1 : SIGKILL) == 0 &&
        getppid() == launch->parent && sigemptyset(&none) == 0 &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0 && signal(SIGPIPE, SIG_DFL) != SIG_ERR &&
        arrange_descriptors(launch->descriptors) && (!launch->own_group || setpgid(0, 0) == 0) &&
        (launch->leader || setrlimit(RLIMIT_FSIZE, &file_size) == 0 || errno == EPERM) &&
        (!launch->memory_limit || setrlimit(RLIMIT_DATA, &memory) == 0 || errno == EPERM) &&
        (!launch->folder || chdir(launch->folder) == 0);
    if (launch->in_background)
        (void)!nice(BACKGROUND_NICENESS); /* where that is forbidden, it only runs sooner */
    if (ready)
        execve(launch->arguments[0], launch->arguments, launch->environment);
    report_failed_launch(launch->arguments[0]);
}

static bool fork_and_execute(struct launch *launch, pid_t *pid_r, struct error *error)
{
    for (int i = 0; i < DESCRIPTORS; i++)
        if (launch->descriptors[i] < 0)
            return fail_within(error, "cannot start %s", launch->arguments[0]);
    if (!is_executable(launch->arguments[0]))
        return fail(error, "cannot start %s: it is not an executable file", launch->arguments[0]);
    launch->parent = getpid();
    *pid_r = fork();
    if (*pid_r == 0)
        become(launch);
    return *pid_r > 0 || fail(error, "cannot start %s: %s", launch->arguments[0], strerror(errno));
}

static char **to_vector(struct arena *arena, json_object *list_or_variables)
{
    char **vector = arena_alloc(arena, (json_count(list_or_variables) + 1) * sizeof *vector);
    char **next = vector;

    json_each (argument, list_or_variables)
        *next++ = text_format(arena, "%s", text_or(json_spelling(argument, ""), ""));
    json_each_member (variable, list_or_variables)
        *next++ = text_format(arena, "%s=%s", variable.key,
                              text_or(json_spelling(variable.value, ""), ""));
    return vector;
}

bool process_start(struct arena *arena, const struct program *program, struct process *process_r,
                   struct error *error)
{
    SCOPED_ARENA(scratch);
    *process_r = (struct process){.output_file = file_in_memory(arena, "", error),
                                  .errors_file = file_in_memory(arena, "", error)};
    struct launch launch = {
        .arguments = to_vector(scratch, program->arguments),
        .environment = program->environment ? to_vector(scratch, program->environment) : environ,
        .folder = program->folder,
        .memory_limit = program->memory_limit,
        .in_background = program->in_background,
        .own_group = program->own_group,
        .descriptors = {file_in_memory(scratch, text_or(program->input, ""), error),
                        process_r->output_file, process_r->errors_file,
                        file_in_memory(scratch, text_or(program->private_file, ""), error)},
    };
    if (program->interactive) {
        launch.descriptors[STDIN_FILENO] = STDIN_FILENO;
        launch.descriptors[STDERR_FILENO] = STDERR_FILENO;
    }
    return fork_and_execute(&launch, &process_r->pid, error);
}

bool process_start_leader(const char *path, int input, int socket, pid_t *pid_r,
                          struct error *error)
{
    SCOPED_ARENA(arena);
    struct launch launch = {
        .arguments = to_vector(arena, json_build(arena, "[%s, %s]", path, TITLE_ROOM)),
        .environment = environ,
        .descriptors = {input, STDERR_FILENO, STDERR_FILENO, socket},
        .leader = true,
        .own_group = true,
    };
    return fork_and_execute(&launch, pid_r, error);
}

const char *process_describe_end(struct arena *arena, int wait_status)
{
    if (WIFEXITED(wait_status))
        return text_format(arena, "exited with status %d", WEXITSTATUS(wait_status));
    return text_format(arena, "was killed by signal %d (%s)", WTERMSIG(wait_status),
                       strsignal(WTERMSIG(wait_status)));
}

static bool check_output(const struct process *process, struct error *error)
{
    const int files[] = {process->output_file, process->errors_file};
    struct stat found;

    array_each (file, files)
        if (fstat(*file, &found) == 0 && found.st_size > MAX_OUTPUT_READ)
            return fail(error, "printed more than %d MiB", MAX_OUTPUT_READ >> 20);
    return true;
}

bool process_collect(struct arena *arena, struct process *process, int wait_status,
                     struct error *error)
{
    if (!check_output(process, error))
        return false;
    if (!WIFEXITED(wait_status))
        return fail(error, "%s", process_describe_end(arena, wait_status));
    process->exit_code = WEXITSTATUS(wait_status);
    process->output = file_read_back(arena, process->output_file, MAX_OUTPUT_READ, error);
    process->errors = file_read_back(arena, process->errors_file, MAX_OUTPUT_READ, error);
    return process->output && process->errors;
}

/* A child's use of the CPU, as of the last glance. */
struct usage {
    double cpu_seconds, seen_at;
};

/* One that computes without end is taken for hung, like one that does nothing. */
static void report_usage(pid_t pid, const struct program *program, struct usage *usage)
{
    struct timespec used;
    clockid_t clock;

    if (!program->was_busy || clock_getcpuclockid(pid, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return;
    struct usage now = {(double)used.tv_sec + (double)used.tv_nsec / 1e9, clock_steady()};
    if (now.cpu_seconds - usage->cpu_seconds > IDLE_CPU_SECONDS &&
        now.cpu_seconds < MOST_CPU_SECONDS)
        program->was_busy(program->context, now.seen_at - usage->seen_at);
    *usage = now;
}

static bool await_end(struct arena *arena, const struct process *process,
                      const struct program *program, struct error *error)
{
    struct pollfd ended = {
        arena_keep_descriptor(arena, (int)syscall(SYS_pidfd_open, process->pid, 0)), POLLIN, 0};
    double deadline = clock_steady() + program->timeout;
    struct usage usage = {.seen_at = clock_steady()};

    for (;;) {
        int left = clock_milliseconds_until(deadline);
        int ready = ended.fd < 0 ? -1 : poll(&ended, 1, MIN(left, GLANCE_MILLISECONDS));
        if (ready > 0)
            return true;
        if (ready < 0 && errno != EINTR)
            return fail(error, "cannot be waited for: %s", strerror(errno));
        /* The limit on its files would not stop a program in Go, which ignores SIGXFSZ. */
        if (!check_output(process, error))
            return false;
        if (left == 0)
            return fail(error, "did not end within %.0f s and was killed", program->timeout);
        if (program->is_unwanted && program->is_unwanted(program->context))
            return fail(error, "was no longer wanted and was killed");
        report_usage(process->pid, program, &usage);
    }
}

/* As a subreaper we inherit a dead child's children, and then theirs. */
static void end_orphans(void)
{
    SCOPED_ARENA(arena);
    struct error left_to_the_supervisor; /* which kills a worker's whole group when that ends */

    for (long pid; waitpid(-1, NULL, WNOHANG) >= 0;) {
        const char *children =
            file_read(arena, "/proc/thread-self/children", &left_to_the_supervisor);
        if (!children || (pid = strtol(children, NULL, 10)) <= 0 || kill((pid_t)pid, SIGKILL) != 0)
            return;
        TEMP_FAILURE_RETRY(waitpid((pid_t)pid, NULL, 0));
    }
}

bool process_run(struct arena *arena, const struct program *program, struct process *process_r,
                 struct error *error)
{
    int wait_status;

    if (program->leaves_no_orphans && prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return fail(error, "cannot become a subreaper: %s", strerror(errno));
    if (!process_start(arena, program, process_r, error))
        return false;
    bool ended = await_end(arena, process_r, program, error);
    if (!ended)
        kill(process_r->pid, SIGKILL);
    if (TEMP_FAILURE_RETRY(waitpid(process_r->pid, &wait_status, 0)) < 0)
        ended = fail(error, "cannot be waited for: %s", strerror(errno));
    else if (ended)
        ended = process_collect(arena, process_r, wait_status, error);
    if (program->leaves_no_orphans)
        end_orphans();
    return ended ||
           fail(error, "%s %s", json_text(json_element(program->arguments, 0), ""), error->text);
}
