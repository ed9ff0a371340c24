/* The list of places as a person or a program gets it: before the question, and as the receipt. */
#pragma once

#include "contrib/kubectl-nextcloud/screen.h"

/* {tenant, startedAt, finishedAt, complete, places}, with nothing that opens a bucket. */
json_object *receipt_of(struct arena *arena, json_object *journal, const char *finished_at);

/* One without `finishedAt` reads as what is going to happen. */
void receipt_show(struct screen *screen, json_object *receipt);
