/* Reading Nextcloud's config.php without running it. */
#pragma once

#include "lib/base/json.h"

/*
 * The settings in $CONFIG, by name. A string is a string, a number or a boolean is its spelling in
 * lower case, and an array is [] or ["..."] as it is empty or not. What only PHP could work out is
 * {}. Fails for text that sets no $CONFIG, or ends within it.
 */
json_object *config_php_read(struct arena *arena, const char *text, struct error *error);

/* The text from "<?php" on. Nextcloud refuses a file that has anything before that. */
const char *config_php_trim(const char *text);
