/* Finding where JSON values end, and how much they hold. */
#include "lib/base/json_scan.h"

#include <ctype.h>
#include <stdbool.h>
#include <sys/param.h>

const char *json_scan_skip_string(const char *start, const char *end)
{
    for (const char *at = start + 1; at < end; at++) {
        if (*at == '"')
            return at + 1;
        if (*at == '\\' && at + 1 < end)
            at++;
    }
    return end;
}

const char *json_scan_skip_blanks(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    return start;
}

struct json_extent json_scan_measure(const char *start, const char *end)
{
    struct json_extent extent = {.weight = 1};
    size_t depth = 0;

    /* Every value but the outermost follows a comma or an opening bracket. */
    for (const char *at = start; at < end && !extent.end;) {
        const char *next = *at == '"' ? json_scan_skip_string(at, end) : at + 1;
        if (*at == ',') {
            extent.weight++;
        } else if (*at == '{' || *at == '[') {
            next = json_scan_skip_blanks(next, end);
            bool is_empty = next < end && (*next == '}' || *next == ']');
            extent.weight += JSON_CONTAINER_WEIGHT - is_empty;
            depth++;
            extent.depth = MAX(extent.depth, depth);
        } else if ((*at == '}' || *at == ']') && --depth == 0) {
            extent.end = next;
        }
        at = next;
    }
    return extent;
}
