/* The Secrets that the operator generates. Each takes its passwords from `facts->random`. */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder login_secret_for_admin, login_secret_for_postgresql, login_secret_for_redis;

/* Whether data may depend on an earlier password of this part, which a new one would not open. */
bool login_secret_was_made(const struct part *part, const struct record *record);
