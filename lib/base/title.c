/* The process title. */
#include "lib/base/title.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static char *room;
static size_t room_size;

void title_take_over(int count, char **arguments)
{
    static char program[64];

    if (count < 1)
        return;
    /* The C library's names for us point into what is about to be overwritten. */
    (void)snprintf(program, sizeof program, "%s", program_invocation_short_name);
    program_invocation_name = program_invocation_short_name = program;
    room = arguments[0];
    room_size = (size_t)(strchr(arguments[count - 1], '\0') - room);
    /* Where the arguments do not end in a NUL, Linux shows them up to the first one. */
    room[room_size] = ' ';
}

void title_set(const char *activity)
{
    if (!room)
        return;
    memset(room, '\0', room_size);
    (void)snprintf(room, room_size, "%s: %s", program_invocation_short_name, activity);
}
