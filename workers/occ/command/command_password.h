/*
 * spec.passwordSecret: a password for occ that is in no spec. Its Secret must have a type of its
 * own, so that the right to make commands opens no other Secret, and is used up by the command.
 */
#pragma once

#include "workers/job.h"

/* The Secret of the job's command, which is NULL if that names none. */
bool command_password_find(struct job *job, json_object **secret_r);

/* Deletes the Secret, and gives its password, which no later message repeats. NULL gives NULL. */
const char *command_password_take(struct job *job, json_object *secret);
