/* Judging one spare. */
#include "lib/model/pool/spare.h"

#include "lib/model/instance/instance.h"
#include "lib/model/instance/record.h"

bool spare_may_hold_data(json_object *spare, json_object *record)
{
    SCOPED_ARENA(arena);
    struct error is_damaged;

    return instance_has_foreign_data(spare) ||
           condition_has_reason(object_condition(spare, "Ready"), REASON_RECORD_LOST) ||
           !record_check(record, &is_damaged) ||
           json_flag(record_get(arena, record, "applied"), "inUse", false);
}
