/* How the program ends. A verb returns one, and leaves in the session's error what is to be said.
 */
#pragma once

enum exit_code {
    EXIT_DONE = 0,
    EXIT_ERROR = 1,
    EXIT_USAGE = 2,
    EXIT_UNHEALTHY = 3,
    EXIT_TIMED_OUT = 4,

    /* As timeout(1) has them, since the low ones are occ's own. */
    EXIT_OCC_TIMED_OUT = 124,
    EXIT_OCC_UNKNOWN = 125,

    EXIT_INTERRUPTED = 130,
};
