/* Between a reason and its name. */
#include "lib/base/reason.h"

#include "lib/base/text.h"

#define AS_NAME(constant, name) [REASON_##constant] = (name),
static const char *const names[] = {[REASON_UNKNOWN] = "Unknown", REASONS(AS_NAME)};

const char *reason_name(enum reason reason)
{
    return names[reason];
}

enum reason reason_parse(const char *name)
{
    array_each (known, names)
        if (text_equal(*known, name))
            return (enum reason)(known - names);
    return name ? REASON_UNKNOWN : NO_REASON;
}
