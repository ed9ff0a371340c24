/* What follows from the end of a task. */
#pragma once

#include "lib/model/backup/backup_report.h"
#include "lib/model/instance/record.h"

/* Takes the task out of the record, and notes there how it has ended. `report` is final. */
void task_outcome_note(struct arena *arena, struct record *record,
                       const struct backup_report *report, time_t now);
