/* The cache. Objects are packed text, because a parsed tree is 25 times as large. */
#include "supervisor/cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/kube/intake.h"
#include "supervisor/packer.h"
#include "supervisor/table.h"

struct cache {
    struct table objects[KIND_COUNT];
    struct packer packers[KIND_COUNT];
    size_t counts[KIND_COUNT];
    enum availability availability[KIND_COUNT];
    struct table buckets[KIND_COUNT]; /* by a letter for the link, then the target */
};

static const char *bucket_key(struct arena *arena, enum link link, const char *target)
{
    return text_format(arena, "%c%s", 'a' + link, target);
}

struct cache *cache_new(void)
{
    return memory_alloc(sizeof(struct cache));
}

static void free_entry(void *record)
{
    struct cached *entry = record;

    free(entry->key);
    free(entry->packed);
    free(entry->buckets);
    free(entry);
}

static void free_bucket(void *record)
{
    struct bucket *bucket = record;

    free(bucket->key);
    free(bucket->entries);
    free(bucket);
}

void cache_free(struct cache *cache)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        table_clear(&cache->objects[kind], free_entry);
        table_clear(&cache->buckets[kind], free_bucket);
        packer_clear(&cache->packers[kind]);
    }
    free(cache);
}

/* Where the entry is in the bucket, or would go. */
static size_t position(const struct bucket *bucket, const struct cached *entry)
{
    size_t low = 0, high = bucket->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct cached *other = bucket->entries[middle];
        if (other->created < entry->created ||
            (other->created == entry->created && strcmp(other->key, entry->key) < 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns NULL if the entry is already in that bucket. */
static struct bucket *join(struct table *buckets, const char *key, struct cached *entry)
{
    struct bucket *bucket = table_find(buckets, key);

    if (!bucket) {
        bucket = memory_alloc(sizeof *bucket);
        bucket->key = memory_copy_text(key);
        table_add(buckets, bucket);
    }
    size_t at = position(bucket, entry);
    if (at < bucket->count && bucket->entries[at] == entry)
        return NULL;
    bucket->entries = memory_resize(bucket->entries, bucket->count + 1, sizeof(void *));
    memmove(bucket->entries + at + 1, bucket->entries + at,
            (bucket->count++ - at) * sizeof(void *));
    bucket->entries[at] = entry;
    return bucket;
}

static void leave(struct table *buckets, struct bucket *bucket, const struct cached *entry)
{
    size_t at = position(bucket, entry);

    memmove(bucket->entries + at, bucket->entries + at + 1,
            (--bucket->count - at) * sizeof(void *));
    if (bucket->count == 0) {
        table_remove(buckets, bucket);
        free_bucket(bucket);
    }
}

static void add(struct arena *arena, struct cache *cache, enum kind kind, const char *key,
                json_object *object)
{
    struct cached *entry = memory_alloc(sizeof *entry);
    size_t count = 0;

    *entry = (struct cached){memory_copy_text(key),
                             packer_pack(&cache->packers[kind], json_print(arena, object)),
                             object_created(object), memory_alloc(sizeof(void *))};
    if (!text_to_integer(json_text(object, "metadata.resourceVersion"), &entry->version))
        entry->version = 0;
    table_add(&cache->objects[kind], entry);
    cache->counts[kind]++;
    for (enum link link = 0; link < LINK_COUNT; link++) {
        json_each (target, link_targets(arena, kind, object, link)) {
            const char *name = text_or(json_text(target, ""), "");
            struct bucket *bucket =
                join(&cache->buckets[kind], bucket_key(arena, link, name), entry);
            if (!bucket)
                continue;
            entry->buckets = memory_resize(entry->buckets, count + 2, sizeof(void *));
            entry->buckets[count++] = bucket;
            entry->buckets[count] = NULL;
        }
    }
}

const char *cache_entry_text(struct arena *arena, const struct cached *entry)
{
    return entry ? packer_unpack(arena, entry->packed) : NULL;
}

json_object *cache_entry_object(struct arena *arena, const struct cached *entry)
{
    const char *text = cache_entry_text(arena, entry);
    struct error cannot_be; /* we printed that text ourselves */

    return text ? json_parse(arena, text, strlen(text), &cannot_be) : NULL;
}

json_object *cache_replace(struct arena *arena, struct cache *cache, enum kind kind,
                           const char *key, json_object *object)
{
    struct cached *entry = table_find(&cache->objects[kind], key);
    json_object *before = NULL;

    if (entry) {
        before = cache_entry_object(arena, entry);
        for (struct bucket **bucket = entry->buckets; *bucket; bucket++)
            leave(&cache->buckets[kind], *bucket, entry);
        table_remove(&cache->objects[kind], entry);
        cache->counts[kind]--;
        free_entry(entry);
    }
    if (object)
        add(arena, cache, kind, key, object);
    return before;
}

const struct cached *cache_find(const struct cache *cache, enum kind kind, const char *key)
{
    return table_find(&cache->objects[kind], key);
}

size_t cache_count(const struct cache *cache, enum kind kind)
{
    return cache->counts[kind];
}

enum availability cache_availability(const struct cache *cache, enum kind kind)
{
    return cache->availability[kind];
}

void cache_set_availability(struct cache *cache, enum kind kind, enum availability availability)
{
    cache->availability[kind] = availability;
}

const struct bucket *cache_linked(const struct cache *cache, enum kind kind, enum link link,
                                  const char *target)
{
    static const struct bucket empty;
    SCOPED_ARENA(arena);
    const struct bucket *bucket =
        table_find(&cache->buckets[kind], bucket_key(arena, link, target));

    return bucket ? bucket : &empty;
}

const char *cache_link_target(const struct cache *cache, enum kind kind, const char *key,
                              enum link link)
{
    SCOPED_ARENA(arena);
    const struct cached *entry = cache_find(cache, kind, key);
    const char *prefix = bucket_key(arena, link, "");

    for (size_t i = 0; entry && entry->buckets[i]; i++)
        if (text_starts_with(entry->buckets[i]->key, prefix))
            return entry->buckets[i]->key + strlen(prefix);
    return NULL;
}

bool cache_has_link(const struct cache *cache, enum kind kind, const char *key, enum link link)
{
    return cache_link_target(cache, kind, key, link);
}

static void append_key(void *record, void *keys)
{
    SCOPED_ARENA(arena);
    json_append(keys, json_string(arena, ((struct cached *)record)->key));
}

json_object *cache_keys(struct arena *arena, const struct cache *cache, enum kind kind)
{
    json_object *keys = json_build(arena, "[]");

    table_each(&cache->objects[kind], append_key, keys);
    return keys;
}

static const char *key_and_phase(struct arena *arena, const struct cache *cache, enum kind kind,
                                 const char *key)
{
    return json_print(arena, json_build(arena, "{key: %s, phase: %s}", key,
                                        cache_link_target(cache, kind, key, LINK_PHASE)));
}

/* If they are too many the newest are left out, so that no newcomer can hide what was there. */
static const char *list_linked(struct arena *arena, const struct cache *cache, enum kind kind,
                               const struct bucket *bucket, json_object *lookup)
{
    size_t wanted = MIN((size_t)json_integer(lookup, "limit", 0), bucket->count), count = 0;
    const char **texts = arena_alloc(arena, wanted * sizeof *texts);
    struct buffer *list = buffer_new(arena, SIZE_MAX / 2);
    bool brief = json_flag(lookup, "brief", false);
    struct intake_budget budget = {0};

    for (; count < wanted; count++) {
        const struct cached *entry = bucket->entries[bucket->count - wanted + count];
        texts[count] =
            brief ? key_and_phase(arena, cache, kind, entry->key) : cache_entry_text(arena, entry);
        if (!intake_afford(&budget, texts[count]))
            break;
    }
    while (count-- > 0) {
        buffer_append(list, texts[count], strlen(texts[count]));
        buffer_append(list, ",", count > 0);
    }
    return buffer_text(list);
}

const char *cache_answer(struct arena *arena, const struct cache *cache, json_object *lookup)
{
    long kind = json_integer(lookup, "kind", -1), link = json_integer(lookup, "link", -1);
    const char *key = json_text(lookup, "key"), *target = json_text(lookup, "target");

    if (kind < 0 || kind >= KIND_COUNT || kinds[kind].watching != WATCH_AND_CACHE)
        return NULL;
    if (json_flag(lookup, "availability", false))
        return text_format(arena, "{\"availability\":%d}", cache->availability[kind]);
    if (key) {
        const struct cached *entry = cache_find(cache, kind, key);
        return text_format(arena, "{\"count\":%d,\"objects\":[%s]}", entry != NULL,
                           text_or(cache_entry_text(arena, entry), ""));
    }
    if (link < 0 || link >= LINK_COUNT || !target)
        return NULL;
    const struct bucket *bucket = cache_linked(cache, kind, link, target);
    return text_format(arena, "{\"count\":%zu,\"objects\":[%s]}", bucket->count,
                       list_linked(arena, cache, kind, bucket, lookup));
}
