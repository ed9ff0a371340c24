/*
 * Keeping secrets out of messages. A program or server that refuses a password may repeat it, and
 * its complaint goes on into the log, a status and an event.
 */
#pragma once

#include "workers/job.h"

/* Remembers a secret that the job is about to hand over. NULL is none. */
void redact_note(struct job *job, const char *secret);

/* The text without those secrets, in whichever of our encodings they are. */
const char *redact_text(struct job *job, const char *text);
