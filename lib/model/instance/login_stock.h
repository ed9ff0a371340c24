/*
 * A stock of logins: the Secrets in the operator's namespace that a credentialsSelector selects.
 * Who has which is in locks, one on each Secret's name and one on each S3 key. They name their
 * holder and no UID, so they survive a restore of the cluster, and a Secret that is made again. The
 * locks of a Secret that a tenant has had stay for good.
 */
#pragma once

#include "lib/base/text.h"
#include "lib/model/instance/record.h"

#define STOCK_PURPOSES TEXTS("s3", "mail")

#define LOCK_LOGIN "login" /* their type */

/* In the data of the lock on a Secret's name. */
#define LOCK_HAD_TENANT "data.hadTenant"

/* What is known of an S3 key. All is NULL for mail, and where tenants may share. */
struct key_use {
    const char *digest;
    json_object *lock;
    json_object *copies; /* {key} of some of the instances' copies that hold it */
};

struct stock_secret {
    json_object *secret, *lock;
    struct key_use key;
    bool is_named; /* a pool or a profile names it, for all its instances */
};

struct login_stock {
    const char *purpose;
    json_object *effective;
    struct stock_secret *secrets;
    size_t count;
};

/* The instance that asks, with the name that its record notes. All is NULL for anybody. */
struct taker {
    json_object *instance;
    const char *noted;
};

/* The spec's selector for this purpose, if that is switched on. */
json_object *login_stock_selector(json_object *effective, const char *purpose);

/* Whether the Secret looks meant for this purpose. */
bool login_stock_serves(json_object *secret, const char *purpose);

/* Whether the taker has it already. */
bool login_stock_is_held(const struct stock_secret *item, struct taker taker);

/* Whether it was the taker's, or its namesake's, and is not what the record notes. */
bool login_stock_is_former(const struct stock_secret *item, struct taker taker);

/* Whether any other instance has the key, or has had it with a tenant. */
bool login_stock_key_is_shared(const struct key_use *key, json_object *instance);

/* Refuses a Secret that the taker may not take. REASON_NAME_IN_USE says that it is another's. */
bool login_stock_check(const struct login_stock *stock, const struct stock_secret *item,
                       struct taker taker, struct error *error);

/* NULL, with a refusal, if none is left. */
const struct stock_secret *login_stock_choose(const struct login_stock *stock, struct taker taker,
                                              struct error *error);

/*
 * Whether the record's note for one purpose is of a spare with another UID. That has come back from
 * a backup of the cluster, and a tenant may have had it, its key and its prefix in the meantime.
 */
bool login_stock_is_restored(json_object *note, json_object *instance);

/* Whether a spare's record proves that nobody else has known its Secrets. */
bool login_stock_is_untouched(const struct record *record, json_object *instance);

struct login_supply {
    long free, unusable;
    struct error flaw; /* of the first that is unusable */
};

struct login_supply login_stock_count(const struct login_stock *stock);
