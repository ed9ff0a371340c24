/* Checking YAML that another program is to read, without giving it a meaning. */
#pragma once

#include "lib/base/error.h"

/*
 * Fails on bad syntax, on a document that is a list, and on one that is too deep or that its
 * aliases make too large. Errors read "NAME:LINE: cause; cure".
 */
bool yaml_vet(const char *name, const char *text, struct error *error);
