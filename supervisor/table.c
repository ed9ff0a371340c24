/* Tables, on the C library's balanced trees. */
#include "supervisor/table.h"

#include <search.h>
#include <string.h>

#include "lib/base/memory.h"

struct visitor {
    void (*visit)(void *record, void *context);
    void *context;
};

static int compare(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

void *table_find(const struct table *table, const char *key)
{
    void **node = tfind(&key, &table->root, compare);
    return node ? *node : NULL;
}

void table_add(struct table *table, void *record)
{
    memory_checked(tsearch(record, &table->root, compare));
}

void table_remove(struct table *table, const void *record)
{
    tdelete(record, &table->root, compare);
}

static void visit_node(const void *node, VISIT order, void *context)
{
    const struct visitor *visitor = context;

    if (order == postorder || order == leaf)
        visitor->visit(*(void *const *)node, visitor->context);
}

void table_each(const struct table *table, void (*visit)(void *record, void *context),
                void *context)
{
    twalk_r(table->root, visit_node, &(struct visitor){visit, context});
}

void table_clear(struct table *table, void (*release)(void *record))
{
    tdestroy(table->root, release);
    table->root = NULL;
}
