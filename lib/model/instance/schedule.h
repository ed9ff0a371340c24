/* When things happen: the maintenance window and periodic ticks. */
#pragma once

#include <stdbool.h>
#include <time.h>

#define WINDOW_SECONDS (4L * 3600)

struct window {
    bool exists, is_open;
    time_t opened, next; /* when it last opened, and when it will again */
};

/* `start` is a UTC hour or "HH:MM", or NULL for no window. */
struct window schedule_window_at(const char *start, time_t now);

/* The hour in which that window opens; -1 for no window. */
long schedule_window_hour(const char *start);

/* Each `seed` has a moment of its own in every interval: the latest that is not after `now`. */
time_t schedule_tick_latest(const char *seed, long interval, time_t now);

/* How far into the interval that moment lies. */
long schedule_tick_offset(const char *seed, long interval);
