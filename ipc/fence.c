/* The fence, as a timerfd that nobody reads, so that its end reaches every worker. */
#include "ipc/fence.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

double fence_now(void)
{
    struct timespec now;

    if (clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return INFINITY;
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int fence_new(struct arena *arena, struct error *error)
{
    int fence = arena_keep_descriptor(arena, timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC));

    if (fence < 0)
        error_set(error, NO_REASON, "cannot make a timer for the lease: %s", strerror(errno));
    return fence;
}

bool fence_move(int fence, double deadline, struct error *error)
{
    struct itimerspec end = {.it_value = {(time_t)deadline, (long)(fmod(deadline, 1) * 1e9)}};

    return timerfd_settime(fence, TFD_TIMER_ABSTIME, &end, NULL) == 0 ||
           fail(error, "cannot set the timer for the lease: %s", strerror(errno));
}

static void *await_end(void *fence)
{
    (void)TEMP_FAILURE_RETRY(poll(fence, 1, -1));
    kill(0, SIGKILL);
    return NULL;
}

bool fence_obey(int fence, struct error *error)
{
    static struct pollfd watched;
    pthread_t watcher;

    watched = (struct pollfd){fence, POLLIN, 0};
    int trouble = pthread_create(&watcher, NULL, await_end, &watched);
    return trouble == 0 || fail(error, "cannot start a thread: %s; raise the limit on processes",
                                strerror(trouble));
}
