/*
 * Running programs, never through a shell. A child gets only the descriptors named here, and is
 * killed when its parent dies.
 */
#pragma once

#include <sys/types.h>

#include "lib/base/json.h"

/* Where a child finds the one extra descriptor that it may be given. */
#define PROCESS_EXTRA_DESCRIPTOR 3
#define PROCESS_PRIVATE_FILE "/proc/self/fd/3"

struct program {
    json_object *arguments;   /* strings; the first is the program's path */
    json_object *environment; /* name to value; NULL inherits ours */
    const char *folder;       /* NULL stays in ours */
    const char *input;
    const char *private_file; /* content that the child can read at PROCESS_PRIVATE_FILE */
    double timeout;
    size_t memory_limit; /* in bytes, for it and for each of its children; 0 is none */
    bool interactive;    /* it gets our standard input and error, to talk to a person */
    bool in_background;  /* it yields the CPU to our other processes */
    bool own_group;      /* so that its children can be killed with it, by -pid */

    /* process_run() then also ends whatever it has started. The caller must have no other child. */
    bool leaves_no_orphans;

    /* If given, process_run() asks it a few times a second, and kills the child once it is true. */
    bool (*is_unwanted)(void *context);

    /* If given, it is told as often of time in which the child has used the CPU. */
    void (*was_busy)(void *context, double seconds);
    void *context;
};

struct process {
    pid_t pid;
    int output_file, errors_file;

    /* Once it has ended. To print more than 16 MiB is a failure. */
    int exit_code;
    const char *output, *errors;
};

/* The absolute path of a program, looked up on PATH unless it has a slash; NULL if none. */
const char *process_find_program(struct arena *arena, const char *name);

/* Our own environment, to build a child's from. */
json_object *process_environment(struct arena *arena);

/* Fails if it cannot start, times out or is killed. Any exit code is a success. */
bool process_run(struct arena *arena, const struct program *program, struct process *process_r,
                 struct error *error);

/* The halves of process_run(), for a caller that must not block and waits in its own way. */
bool process_start(struct arena *arena, const struct program *program, struct process *process_r,
                   struct error *error);
bool process_collect(struct arena *arena, struct process *process, int wait_status,
                     struct error *error);

/*
 * Starts a lasting child that leads its own process group, with room for a title. `input` becomes
 * its standard input, and `socket` its extra descriptor.
 */
bool process_start_leader(const char *path, int input, int socket, pid_t *pid_r,
                          struct error *error);

/* "exited with status 1" or "was killed by signal 9 (Killed)". */
const char *process_describe_end(struct arena *arena, int wait_status);
