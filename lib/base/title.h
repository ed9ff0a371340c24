/* What `ps` shows for this process. It is written over the arguments, so they set its length. */
#pragma once

/* Give this to a program as its last argument, to make room. */
#define TITLE_ROOM                                                                         \
    "                                                                                    " \
    "                                                                                    "

/* The arguments are of no more use afterwards. */
void title_take_over(int count, char **arguments);

/* Shows "PROGRAM: ACTIVITY". */
void title_set(const char *activity);
