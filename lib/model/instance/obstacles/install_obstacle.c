/* The table of what the databases say to an install. */
#include "lib/model/instance/obstacles/install_obstacle.h"

#include <string.h>

#include "lib/base/text.h"

static const struct {
    const char *pattern, *explanation;
} failures[] = {
    {INSTALL_LOGIN_REFUSED,
     "the database refuses the login for the install; correct the user and password in its Secret"},
    {"permission denied (for|to) |\\[1044] Access denied|command denied to user",
     "the database does not let its user create Nextcloud's tables; make that user its owner"},
    {"SQLSTATE\\[08006]|SQLSTATE\\[HY000] \\[200[26]]",
     "the install cannot connect to the database; start the server, or correct its Secret"},
};

struct obstacle install_obstacle_in_log(const char *log)
{
    if (!log || strstr(log, "was successfully installed"))
        return (struct obstacle){0};
    array_each (failure, failures)
        if (text_matches(log, failure->pattern))
            return (struct obstacle){REASON_DATABASE_UNREACHABLE, failure->explanation};
    return (struct obstacle){0};
}

const char *install_obstacle_explain_end(json_object *container_status, const char *earlier_log)
{
    if (text_equal(json_text(container_status, "lastState.terminated.reason"), "OOMKilled"))
        return "the install ran out of memory; raise spec.resources.limits.memory";
    return install_obstacle_in_log(earlier_log).message;
}
