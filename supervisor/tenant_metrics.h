/*
 * The gauges that each tenant has. Thousands of tenants make a page of many megabytes, so each is
 * one small record that follows its instance, and the page is printed a block at a time.
 */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/json.h"

/* They die with the arena. */
struct tenant_metrics *tenant_metrics_new(struct arena *arena);

/* `instance` is NULL once it is gone. */
void tenant_metrics_note(struct tenant_metrics *tenants, const char *key, json_object *instance);

/* A place in the page, which stays good while tenants come and go. Zeroed, it is the start. */
struct tenant_cursor {
    size_t gauge;
    char after[384]; /* the last key that was passed; a namespace and a name have 317 bytes at most
                      */
};

/* Appends lines until `page` has `length` bytes or more. At the page's end it appends nothing. */
void tenant_metrics_print(const struct tenant_metrics *tenants, struct tenant_cursor *cursor,
                          struct buffer *page, size_t length);
