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

/*
 * The objects that link to one target in one way, by kind and then oldest first. All parts of an
 * instance share one, since a bucket for each kind would take as much room as the parts.
 */
struct bucket {
    char *key; /* a letter for the link, then the target */
    struct cached **entries;
    size_t count;
    char key_text[];
};

struct cache {
    struct table objects[KIND_COUNT];
    struct packer packers[KIND_COUNT];
    size_t counts[KIND_COUNT];
    enum availability availability[KIND_COUNT];
    struct table buckets;
};

static const char *bucket_key(struct arena *arena, enum link link, const char *target)
{
    return text_format(arena, "%c%s", 'a' + link, target);
}

enum link cache_bucket_link(const struct bucket *bucket)
{
    return (enum link)(bucket->key[0] - 'a');
}

const char *cache_bucket_target(const struct bucket *bucket)
{
    return bucket->key + 1;
}

struct cache *cache_new(void)
{
    return memory_alloc(sizeof(struct cache));
}

static void free_bucket(void *record)
{
    struct bucket *bucket = record;

    free(bucket->entries);
    free(bucket);
}

void cache_free(struct cache *cache)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        table_clear(&cache->objects[kind], free);
        packer_clear(&cache->packers[kind]);
    }
    table_clear(&cache->buckets, free_bucket);
    free(cache);
}

static bool precedes(const struct cached *one, enum kind kind, const struct cached *other)
{
    if (one->kind != kind || !other)
        return one->kind < kind;
    if (one->created != other->created)
        return one->created < other->created;
    return strcmp(one->key, other->key) < 0;
}

/* Where the entry is in the bucket, or would go. For NULL, where its kind begins. */
static size_t position(const struct bucket *bucket, enum kind kind, const struct cached *entry)
{
    size_t low = 0, high = bucket->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (precedes(bucket->entries[middle], kind, entry))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void join(struct table *buckets, const char *key, struct cached *entry)
{
    struct bucket *bucket = table_find(buckets, key);

    if (!bucket) {
        size_t size = strlen(key) + 1;
        bucket = memory_alloc(sizeof *bucket + size);
        bucket->key = memcpy(bucket->key_text, key, size);
        table_add(buckets, bucket);
    }
    size_t at = position(bucket, entry->kind, entry);
    bucket->entries = memory_resize(bucket->entries, bucket->count + 1, sizeof(void *));
    memmove(bucket->entries + at + 1, bucket->entries + at,
            (bucket->count++ - at) * sizeof(void *));
    bucket->entries[at] = entry;
    entry->buckets[entry->bucket_count++] = bucket;
}

static void leave(struct table *buckets, struct bucket *bucket, const struct cached *entry)
{
    size_t at = position(bucket, entry->kind, entry);

    memmove(bucket->entries + at, bucket->entries + at + 1,
            (--bucket->count - at) * sizeof(void *));
    if (bucket->count == 0) {
        table_remove(buckets, bucket);
        free_bucket(bucket);
    }
}

/* As the keys of a map, so that a target that is named twice counts once. */
static json_object *bucket_keys_of(struct arena *arena, enum kind kind, json_object *object)
{
    json_object *keys = json_build(arena, "{}");

    for (enum link link = 0; link < LINK_COUNT; link++)
        json_each (target, link_targets(arena, kind, object, link))
            json_put(keys, bucket_key(arena, link, text_or(json_text(target, ""), "")),
                     json_boolean(arena, true));
    return keys;
}

/* An entry is one allocation: the struct, its buckets, its packed text and its key. */
static void add(struct arena *arena, struct cache *cache, enum kind kind, const char *key,
                json_object *object)
{
    json_object *buckets = bucket_keys_of(arena, kind, object);
    const struct packed *packed =
        packer_pack(arena, &cache->packers[kind], key, json_print(arena, object));
    size_t packed_at = sizeof(struct cached) + json_count(buckets) * sizeof(void *);
    size_t key_at = packed_at + packer_size(packed), key_size = strlen(key) + 1;
    struct cached *entry = memory_alloc(key_at + key_size);

    memcpy((char *)entry + packed_at, packed, packer_size(packed));
    entry->key = memcpy((char *)entry + key_at, key, key_size);
    entry->kind = kind;
    entry->created = object_created(object);
    if (!text_to_integer(json_text(object, "metadata.resourceVersion"), &entry->version))
        entry->version = 0;
    table_add(&cache->objects[kind], entry);
    cache->counts[kind]++;
    json_each_member (bucket, buckets)
        join(&cache->buckets, bucket.key, entry);
}

const char *cache_entry_text(struct arena *arena, const struct cached *entry)
{
    if (!entry)
        return NULL;
    return packer_unpack(arena, entry->key, (const void *)&entry->buckets[entry->bucket_count]);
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
        for (unsigned i = 0; i < entry->bucket_count; i++)
            leave(&cache->buckets, entry->buckets[i], entry);
        table_remove(&cache->objects[kind], entry);
        cache->counts[kind]--;
        free(entry);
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

struct linked cache_linked(const struct cache *cache, enum kind kind, enum link link,
                           const char *target)
{
    SCOPED_ARENA(arena);
    const struct bucket *bucket = table_find(&cache->buckets, bucket_key(arena, link, target));

    if (!bucket)
        return (struct linked){0};
    size_t first = position(bucket, kind, NULL);
    return (struct linked){bucket->entries + first, position(bucket, kind + 1, NULL) - first};
}

const char *cache_link_target(const struct cache *cache, enum kind kind, const char *key,
                              enum link link)
{
    const struct cached *entry = cache_find(cache, kind, key);

    for (unsigned i = 0; entry && i < entry->bucket_count; i++)
        if (cache_bucket_link(entry->buckets[i]) == link)
            return cache_bucket_target(entry->buckets[i]);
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

static void doubt(void *record, void *context)
{
    ((struct cached *)record)->is_doubted = true;
}

void cache_doubt_all(struct cache *cache, enum kind kind)
{
    table_each(&cache->objects[kind], doubt, NULL);
}

void cache_confirm(struct cache *cache, enum kind kind, const char *key)
{
    struct cached *entry = table_find(&cache->objects[kind], key);

    if (entry)
        entry->is_doubted = false;
}

static void append_key_if_doubted(void *record, void *keys)
{
    if (((struct cached *)record)->is_doubted)
        append_key(record, keys);
}

json_object *cache_doubted_keys(struct arena *arena, const struct cache *cache, enum kind kind)
{
    json_object *keys = json_build(arena, "[]");

    table_each(&cache->objects[kind], append_key_if_doubted, keys);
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
                               struct linked linked, json_object *lookup)
{
    size_t wanted = MIN((size_t)json_integer(lookup, "limit", 0), linked.count), count = 0;
    const char **texts = arena_alloc(arena, wanted * sizeof *texts);
    struct buffer *list = buffer_new(arena, SIZE_MAX / 2);
    bool brief = json_flag(lookup, "brief", false);
    struct intake_budget budget = {0};

    for (; count < wanted; count++) {
        const struct cached *entry = linked.entries[linked.count - wanted + count];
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
    struct linked linked = cache_linked(cache, kind, link, target);
    return text_format(arena, "{\"count\":%zu,\"objects\":[%s]}", linked.count,
                       list_linked(arena, cache, kind, linked, lookup));
}
