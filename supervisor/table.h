/*
 * A map from text to records whose first member is their key, `char *`. It owns neither.
 * A zeroed table is empty.
 */
#pragma once

struct table {
    void *root;
};

void *table_find(const struct table *table, const char *key);
void table_add(struct table *table, void *record);
void table_remove(struct table *table, const void *record);

/* In the order of keys. `visit` must not change the table. */
void table_each(const struct table *table, void (*visit)(void *record, void *context),
                void *context);

/* Empties the table, calling `release` on each record. */
void table_clear(struct table *table, void (*release)(void *record));
