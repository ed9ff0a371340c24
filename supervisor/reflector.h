/* What the API server says about one kind, taken into the cache and routed. No I/O. */
#pragma once

#include "lib/base/buffer.h"
#include "supervisor/supervisor.h"

/* Zero it, then set the first two. */
struct reflector {
    struct supervisor *supervisor;
    enum kind kind;

    char *version;       /* the resourceVersion to watch from; NULL means that a list is due */
    char *next_page;     /* the token of a list that is under way */
    struct arena *list;  /* holds `staged` */
    json_object *staged; /* by key, the text of each listed object that the cache has yet to take */
};

/*
 * The last page sets `version`. Once the supervisor is synced, the cache changes only then. Reset
 * after a failure.
 */
bool reflector_take_page(struct reflector *reflector, const struct buffer *page,
                         struct error *error);

/* Takes every whole line off `stream`. An ERROR event fails with its code as `http_status`. */
bool reflector_take_events(struct reflector *reflector, struct buffer *stream, struct error *error);

/* For an optional kind. A kind without a CRD loses its objects, and any change wakes every job. */
void reflector_set_availability(struct reflector *reflector, enum availability availability);

/* Forgets where it was, so that the next request is a list. Also frees all that it holds. */
void reflector_reset(struct reflector *reflector);
