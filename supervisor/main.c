/* nextcloud-operator: the command line, the signals and the loop. */
#include <curl/curl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/log.h"
#include "lib/model/config.h"
#include "supervisor/credentials.h"
#include "supervisor/startup.h"
#include "supervisor/watches.h"
#include "supervisor/workforce.h"

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: " PACKAGE_NAME " [OPTION]...\n"
    "Runs Nextcloud instances in a Kubernetes cluster.\n"
    "\n"
    "  --config FILE      the configuration; every key has a default\n"
    "  --kubeconfig FILE  default: $KUBECONFIG, the pod's ServiceAccount, ~/.kube/config\n"
    "  --context NAME     the kubeconfig's context; default: its current one\n"
    "  --version          print the version\n"
    "  --help             print this text\n";

static _Noreturn void print_and_exit(const char *text)
{
    exit(fputs(text, stdout) >= 0 && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static struct options read_options(int count, char **arguments)
{
    static const struct option known[] = {
        {"config", required_argument, NULL, 'c'},  {"kubeconfig", required_argument, NULL, 'k'},
        {"context", required_argument, NULL, 'x'}, {"version", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct options options = {0};
    int letter, next = optind; /* on a wrong option, optind may or may not have moved on */

    opterr = 0;
    for (; (letter = getopt_long(count, arguments, "+h", known, NULL)) != -1 && letter != '?';
         next = optind) {
        if (letter == 'c')
            options.config = optarg;
        else if (letter == 'k')
            options.kubeconfig = optarg;
        else if (letter == 'x')
            options.context = optarg;
        else
            print_and_exit(letter == 'v' ? PACKAGE_STRING "\n" : usage);
    }
    if (next < count) {
        log_error("the argument %s is unknown or incomplete; see --help", arguments[next]);
        exit(EXIT_USAGE);
    }
    return options;
}

static void on_drain_overdue(struct ev_loop *loop, ev_timer *timer, int events)
{
    log_warning("some jobs did not end within timers.drain; the next start takes them up again");
    ev_break(loop, EVBREAK_ALL);
}

static void on_stop_signal(struct ev_loop *loop, ev_signal *watcher, int events)
{
    static ev_timer overdue;
    struct supervisor *supervisor = watcher->data;

    if (supervisor->draining) {
        ev_break(loop, EVBREAK_ALL);
        return;
    }
    log_info("stopping once the running jobs have ended");
    supervisor->draining = true;
    ev_timer_init(&overdue, on_drain_overdue, config_seconds(supervisor->config, "timers.drain"),
                  0);
    ev_timer_start(loop, &overdue);
}

static void on_hang_up(struct ev_loop *loop, ev_signal *watcher, int events)
{
    log_warning("SIGHUP changes nothing; restart the operator to apply a new configuration");
}

static void watch_signals(struct supervisor *supervisor)
{
    static ev_signal terminate, interrupt, hang_up;

    ev_signal_init(&terminate, on_stop_signal, SIGTERM);
    ev_signal_init(&interrupt, on_stop_signal, SIGINT);
    ev_signal_init(&hang_up, on_hang_up, SIGHUP);
    terminate.data = interrupt.data = supervisor;
    ev_signal_start(EV_DEFAULT, &terminate);
    ev_signal_start(EV_DEFAULT, &interrupt);
    ev_signal_start(EV_DEFAULT, &hang_up);
}

static bool run(struct supervisor *supervisor, const struct options *options, struct error *error)
{
    SCOPED_ARENA(arena);
    struct startup startup;

    if (signal(SIGPIPE, SIG_IGN) == SIG_ERR || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK ||
        !EV_DEFAULT)
        return fail(error, "cannot set up libcurl and libev; check their installation");
    if (!startup_prepare(arena, options, &startup, error))
        return false;
    log_set_level(json_text(startup.config, "log.level"));
    supervisor->config = startup.config;
    supervisor->worker_folder = startup.worker_folder;
    supervisor->credentials = credentials_start(arena, supervisor, startup.source, error);
    if (!supervisor->credentials)
        return false;
    watch_signals(supervisor);
    watches_start(arena, supervisor);
    workforce_start(arena, supervisor);
    ev_run(EV_DEFAULT, 0);
    return true;
}

int main(int count, char **arguments)
{
    struct options options = read_options(count, arguments);
    struct supervisor supervisor = {.cache = cache_new(), .queue = queue_new()};
    struct error error;

    if (!run(&supervisor, &options, &error))
        supervisor_give_up(&supervisor, error.text);
    queue_free(supervisor.queue);
    cache_free(supervisor.cache);
    if (!supervisor.failed)
        log_info("stopped");
    return supervisor.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
