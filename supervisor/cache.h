/*
 * The watched objects as compact JSON text, indexed by key and by link. What it returns is
 * borrowed until its next change.
 */
#pragma once

#include "lib/model/api/link.h"

struct cached {
    char *key;
    time_t created;
    long version; /* its resourceVersion; 0 if that is no number, as it need not be */
    enum kind kind : 16;
    bool is_doubted : 1;
    unsigned bucket_count;
    struct bucket *buckets[]; /* one for each target that it links to */
};

/* The objects of one kind that link to one target, oldest first. */
struct linked {
    struct cached *const *entries;
    size_t count;
};

struct cache *cache_new(void);
void cache_free(struct cache *cache);

/* Stores a compact object, or removes the key's if that is NULL. Returns what was there before. */
json_object *cache_replace(struct arena *arena, struct cache *cache, enum kind kind,
                           const char *key, json_object *object);

const struct cached *cache_find(const struct cache *cache, enum kind kind, const char *key);

/* Both take NULL. */
const char *cache_entry_text(struct arena *arena, const struct cached *entry);
json_object *cache_entry_object(struct arena *arena, const struct cached *entry);

size_t cache_count(const struct cache *cache, enum kind kind);

enum availability cache_availability(const struct cache *cache, enum kind kind);
void cache_set_availability(struct cache *cache, enum kind kind, enum availability availability);

enum link cache_bucket_link(const struct bucket *bucket);
const char *cache_bucket_target(const struct bucket *bucket);

struct linked cache_linked(const struct cache *cache, enum kind kind, enum link link,
                           const char *target);

/* The first target of such a link, or NULL. */
const char *cache_link_target(const struct cache *cache, enum kind kind, const char *key,
                              enum link link);
bool cache_has_link(const struct cache *cache, enum kind kind, const char *key, enum link link);

/* An array of strings. */
json_object *cache_keys(struct arena *arena, const struct cache *cache, enum kind kind);

/*
 * To find what a list lacks: doubt all of a kind, confirm or replace each that the list has, and
 * ask for the keys of those that are still doubted.
 */
void cache_doubt_all(struct cache *cache, enum kind kind);
void cache_confirm(struct cache *cache, enum kind kind, const char *key);
json_object *cache_doubted_keys(struct arena *arena, const struct cache *cache, enum kind kind);

/* The payload of FOUND for a worker's LOOKUP, within the budget of intake.h; NULL if malformed. */
const char *cache_answer(struct arena *arena, const struct cache *cache, json_object *lookup);
