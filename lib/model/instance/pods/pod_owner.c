/* Reading user and group ids from a namespace, an image's name or the chart's values. */
#include "lib/model/instance/pods/pod_owner.h"

#include <stdint.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/kube/object.h"

#define ANNOTATION_USERS "openshift.io/sa.scc.uid-range"
#define ANNOTATION_GROUPS "openshift.io/sa.scc.supplemental-groups"

enum { WWW_DATA = 33, ALPINE_WWW_DATA = 82 };

/* Of a range that is spelt FIRST/COUNT or FIRST-LAST; 0 if it is neither. */
static long first_of(const char *range)
{
    long first = text_matches(range, "^[0-9]{1,10}[-/][0-9]") ? strtol(range, NULL, 10) : 0;

    return first <= INT32_MAX ? first : 0;
}

struct pod_owner pod_owner_assigned(json_object *namespace)
{
    long user = first_of(object_annotation(namespace, ANNOTATION_USERS));
    long group = first_of(object_annotation(namespace, ANNOTATION_GROUPS));

    return (struct pod_owner){user, user && group ? group : user};
}

struct pod_owner pod_owner_of_image(const char *image)
{
    long id = text_matches(image, "alpine") ? ALPINE_WWW_DATA : WWW_DATA;

    return (struct pod_owner){id, id};
}

/* The container's context comes before the pod's, which the chart has in two places. */
static long named_id(json_object *values, const char *field)
{
    const char *const *contexts =
        TEXTS("nextcloud.securityContext", "nextcloud.podSecurityContext", "securityContext");
    long id = -1;

    for (; *contexts && id < 0; contexts++)
        id = json_integer(json_at(values, *contexts), field, -1);
    return id;
}

long pod_owner_named_user(json_object *values)
{
    return named_id(values, "runAsUser");
}

struct pod_owner pod_owner_of_values(json_object *values)
{
    struct pod_owner usual = pod_owner_of_image(json_spelling(values, "image.tag"));
    long user = pod_owner_named_user(values), group = named_id(values, "runAsGroup");

    return (struct pod_owner){user > 0 ? user : usual.user, group > 0 ? group : usual.group};
}
