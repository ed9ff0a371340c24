/* Merging, comparing and cutting down JSON trees. */
#include "lib/base/json.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/digest.h"
#include "lib/base/text.h"

static bool is_object(json_object *value)
{
    return json_object_is_type(value, json_type_object);
}

static bool is_array(json_object *value)
{
    return json_object_is_type(value, json_type_array);
}

static void put_even_null(json_object *object, const char *key, json_object *value)
{
    if (value)
        json_put(object, key, value);
    else
        json_put_null(object, key);
}

static void merge_into(json_object *lower, json_object *upper)
{
    json_each_member (member, upper) {
        json_object *below = json_member(lower, member.key);
        if (is_object(below) && is_object(member.value))
            merge_into(below, member.value);
        else
            put_even_null(lower, member.key, member.value);
    }
}

json_object *json_merge(struct arena *arena, json_object *lower, json_object *upper)
{
    json_object *merged = is_object(lower) ? json_copy(arena, lower) : json_build(arena, "{}");
    merge_into(merged, upper);
    return merged;
}

void json_drop_nulls(json_object *object)
{
    SCOPED_ARENA(arena);
    json_object *nulls = json_build(arena, "[]");

    json_each_member (member, object)
        if (member.value)
            json_drop_nulls(member.value);
        else
            json_append(nulls, json_string(arena, member.key));
    json_each (key, nulls)
        json_put(object, json_text(key, ""), NULL);
}

static void diff_into(json_object *patch, json_object *before, json_object *after)
{
    json_each_member (old, before)
        if (old.value && !json_member(after, old.key))
            json_put_null(patch, old.key);
    json_each_member (new, after) {
        json_object *old = json_member(before, new.key);
        if (!new.value || json_equal(old, new.value))
            continue;
        if (is_object(old) && is_object(new.value)) {
            SCOPED_ARENA(scratch);
            json_put(patch, new.key, json_build(scratch, "{}"));
            diff_into(json_member(patch, new.key), old, new.value);
            if (json_count(json_member(patch, new.key)) == 0)
                json_put(patch, new.key, NULL);
        } else {
            json_put(patch, new.key, new.value);
        }
    }
}

json_object *json_diff(struct arena *arena, json_object *before, json_object *after)
{
    json_object *patch = json_build(arena, "{}");
    diff_into(patch, before, after);
    return patch;
}

bool json_equal(json_object *one, json_object *other)
{
    return json_object_equal(one, other);
}

static int compare_keys(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

/* In place, since a copy at each level would cost the tree's size times its depth. */
static void sort_keys(json_object *value)
{
    json_each (element, value)
        sort_keys(element);
    if (!is_object(value))
        return;

    SCOPED_ARENA(arena);
    const char **keys = arena_alloc(arena, json_count(value) * sizeof *keys);
    size_t count = 0;
    json_each_member (member, value)
        keys[count++] = text_copy(arena, member.key, strlen(member.key));
    qsort(keys, count, sizeof *keys, compare_keys);

    for (size_t i = 0; i < count; i++) {
        json_object *moved = json_object_get(json_member(value, keys[i]));
        sort_keys(moved);
        json_put(value, keys[i], NULL);
        if (json_object_object_add(value, keys[i], moved) != 0)
            memory_checked(NULL);
    }
}

const char *json_digest(struct arena *arena, json_object *value)
{
    SCOPED_ARENA(scratch);
    json_object *sorted = json_copy(scratch, value);

    sort_keys(sorted);
    return digest_text(arena, json_print(scratch, sorted));
}

bool json_contains(json_object *whole, json_object *part)
{
    if (is_object(part)) {
        json_each_member (member, part)
            if (!json_contains(json_member(whole, member.key), member.value))
                return false;
        return true;
    }
    if (!is_array(part))
        return json_equal(whole, part);
    for (size_t i = 0; i < json_count(part); i++)
        if (!json_contains(json_element(whole, i), json_element(part, i)))
            return false;
    return json_count(whole) == json_count(part);
}

static void pick_into(struct arena *arena, json_object *picked, json_object *from, const char *path)
{
    const char *dot = strchr(path, '.');
    const char *key = dot ? text_copy(arena, path, (size_t)(dot - path)) : path;
    json_object *child = json_member(from, key);

    if (!dot) {
        json_put(picked, key, child);
    } else if (is_array(child)) {
        if (!json_member(picked, key))
            json_put(picked, key, json_build(arena, "[]"));
        json_object *array = json_member(picked, key);
        for (size_t i = 0; i < json_count(child); i++) {
            if (i == json_count(array))
                json_append(array, json_build(arena, "{}"));
            pick_into(arena, json_element(array, i), json_element(child, i), dot + 1);
        }
    } else if (is_object(child)) {
        if (!json_member(picked, key))
            json_put(picked, key, json_build(arena, "{}"));
        pick_into(arena, json_member(picked, key), child, dot + 1);
        if (json_count(json_member(picked, key)) == 0)
            json_put(picked, key, NULL);
    }
}

json_object *json_pick(struct arena *arena, json_object *object, const char *const *paths)
{
    SCOPED_ARENA(scratch);
    json_object *picked = json_build(arena, "{}");

    for (; *paths; paths++)
        pick_into(scratch, picked, object, *paths);
    return picked;
}
