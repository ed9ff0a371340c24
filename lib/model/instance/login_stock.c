/* Which Secret of a stock an instance may take, and how many are left. */
#include "lib/model/instance/login_stock.h"

#include <string.h>

#include "lib/base/digest.h"
#include "lib/kube/selector.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/object_prefix.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/reference.h"

json_object *login_stock_selector(json_object *effective, const char *purpose)
{
    json_object *section = json_member(effective, purpose);
    return json_flag(section, "enabled", false) ? json_at(section, "credentialsSelector") : NULL;
}

bool login_stock_serves(json_object *secret, const char *purpose)
{
    return text_equal(purpose, "s3")
               ? json_at(secret, "data.accessKey") || json_at(secret, "data.bucket")
               : json_at(secret, "data.smtpHost") || json_at(secret, "data.fromAddress");
}

static bool is_holder(json_object *lock, json_object *instance)
{
    SCOPED_ARENA(arena);
    return text_equal(object_annotation(lock, ANNOTATION_INSTANCE), object_key(arena, instance));
}

bool login_stock_is_former(const struct stock_secret *item, struct taker taker)
{
    return is_holder(item->lock, taker.instance) && json_at(item->lock, LOCK_HAD_TENANT) &&
           !text_equal(object_name(item->secret), taker.noted);
}

/* Where the locks have been lost, the Secret's own mark and the record have to agree. */
bool login_stock_is_held(const struct stock_secret *item, struct taker taker)
{
    if (item->lock)
        return is_holder(item->lock, taker.instance) && !login_stock_is_former(item, taker);
    return object_label(item->secret, LABEL_TAKEN_BY) && is_holder(item->secret, taker.instance) &&
           text_equal(object_name(item->secret), taker.noted);
}

bool login_stock_key_is_shared(const struct key_use *key, json_object *instance)
{
    SCOPED_ARENA(arena);
    const char *own_copy =
        instance ? part_name(arena, object_key(arena, instance), PART_COPY("s3")) : NULL;

    json_each (copy, key->copies)
        if (!text_equal(json_text(copy, "key"), own_copy))
            return true;
    return key->lock && !is_holder(key->lock, instance);
}

static bool is_open_to(const struct stock_secret *item, struct taker taker)
{
    SCOPED_ARENA(arena);
    const char *bound_to = object_annotation(item->secret, ANNOTATION_BIND_TO);

    if (login_stock_is_held(item, taker))
        return true;
    return !item->lock && !object_label(item->secret, LABEL_TAKEN_BY) &&
           !object_is_terminating(item->secret) &&
           (!bound_to || text_equal(bound_to, object_key(arena, taker.instance)));
}

static bool refuse_key(const struct stock_secret *item, struct error *error)
{
    SCOPED_ARENA(arena);
    return refuse(error, REASON_LOGIN_SHARED,
                  "the Secret %s has the accessKey of another; give it a key of its own",
                  object_key(arena, item->secret));
}

bool login_stock_check(const struct login_stock *stock, const struct stock_secret *item,
                       struct taker taker, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *key = object_key(arena, item->secret), *prefix;
    json_object *reference = json_build(arena, "{field: %s}",
                                        text_format(arena, "%s.credentialsSecret", stock->purpose));
    bool is_s3 = text_equal(stock->purpose, "s3");

    if (!is_open_to(item, taker))
        return refuse(error, REASON_NAME_IN_USE,
                      "the Secret %s is another instance's, or has been a tenant's; make a new one",
                      key);
    /* Whoever may create an instance can write a selector, and so must not reach these. */
    if (item->is_named || (is_s3 && json_at(item->secret, "data.password")))
        return refuse(error, REASON_LOGIN_SHARED,
                      "the Secret %s is one that a pool or a profile names, or has the password of "
                      "backups; take it out of the stock",
                      key);
    return reference_values(arena, reference, stock->effective, item->secret, error) &&
           (!is_s3 || object_prefix_read(arena, item->secret, &prefix, error)) &&
           (!login_stock_key_is_shared(&item->key, taker.instance) || refuse_key(item, error));
}

/* The lower, the better. Among equals each instance has an order of its own, so that few collide.
 */
static const char *rank_of(struct arena *arena, const struct stock_secret *item, struct taker taker)
{
    const char *lot =
        text_format(arena, "%s %s", object_key(arena, taker.instance), object_name(item->secret));

    return text_format(arena, "%d%d%d%s", !object_annotation(item->secret, ANNOTATION_BIND_TO),
                       !item->lock, !item->key.lock, digest_text(arena, lot));
}

const struct stock_secret *login_stock_choose(const struct login_stock *stock, struct taker taker,
                                              struct error *error)
{
    SCOPED_ARENA(arena);
    const struct stock_secret *best = NULL;
    struct error is_passed_over;

    for (const struct stock_secret *item = stock->secrets; item < stock->secrets + stock->count;
         item++)
        if ((!best || strcmp(rank_of(arena, item, taker), rank_of(arena, best, taker)) < 0) &&
            login_stock_check(stock, item, taker, &is_passed_over))
            best = item;
    if (best)
        return best;

    struct login_supply supply = login_stock_count(stock);
    error_set(error, REASON_STOCK_EMPTY,
              "spec.%s.credentialsSelector finds no free Secret; add one with %s to the operator's "
              "namespace%s",
              stock->purpose,
              selector_print(arena, login_stock_selector(stock->effective, stock->purpose)),
              supply.unusable ? text_format(arena, ", or mend the %ld that cannot be used (%s)",
                                            supply.unusable, reason_name(supply.flaw.reason))
                              : "");
    return NULL;
}

bool login_stock_is_restored(json_object *note, json_object *instance)
{
    return json_at(note, "spare") && !text_equal(json_text(note, "spare"), object_uid(instance));
}

bool login_stock_is_untouched(const struct record *record, json_object *instance)
{
    json_each_member (note, record->logins)
        if (!text_equal(json_text(note.value, "spare"), object_uid(instance)))
            return false;
    return record->object;
}

struct login_supply login_stock_count(const struct login_stock *stock)
{
    SCOPED_ARENA(arena);
    json_object *keys = json_build(arena, "{}");
    struct login_supply supply = {0};

    for (const struct stock_secret *item = stock->secrets; item < stock->secrets + stock->count;
         item++) {
        const char *key = item->key.digest;
        struct error flaw;
        if (login_stock_check(stock, item, (struct taker){0}, &flaw) &&
            (!key || !json_member(keys, key) || refuse_key(item, &flaw))) {
            supply.free++;
            json_put(keys, text_or(key, ""), json_boolean(arena, true));
        } else if (flaw.reason != REASON_NAME_IN_USE && supply.unusable++ == 0) {
            supply.flaw = flaw;
        }
    }
    return supply;
}
