/* Counting the free Secrets of a pool's stocks. */
#include "workers/pool/pool/pool_logins.h"

#include <sys/param.h>

#include "lib/kube/selector.h"
#include "workers/pool/login_ledger.h"
#include "workers/status.h"

/* No watch tells when the other holder of a key has gone. */
#define RECOUNT_SECONDS 30.0

static const char *describe(struct arena *arena, const struct login_stock *stock,
                            const struct login_supply *supply)
{
    const char *text = text_format(
        arena,
        "%s.credentialsSelector has %ld free Secret%s left; add more with %s to the operator's "
        "namespace",
        stock->purpose, supply->free, supply->free == 1 ? "" : "s",
        selector_print(arena, login_stock_selector(stock->effective, stock->purpose)));

    return supply->unusable ? text_format(arena, "%s. %ld cannot be used: %s", text,
                                          supply->unusable, supply->flaw.text)
                            : text;
}

static bool count(struct job *job, struct pool_stock *taken, const char *purpose,
                  json_object *status, json_object *complaints)
{
    struct arena *arena = job->arena;
    long wanted = json_integer(job->object, "spec.replicas", 0);
    struct login_stock stock;

    if (!login_ledger_list(job, taken->effective, purpose, &stock))
        return false;
    struct login_supply supply = login_stock_count(&stock);
    const char *complaint = describe(arena, &stock, &supply);

    json_set(status, text_format(arena, "freeSecrets.%s", purpose),
             json_build(arena, "%ld", supply.free));
    if (supply.free < MAX(wanted, 1))
        json_append(complaints, json_string(arena, complaint));
    if (supply.unusable)
        job_again_after(job, RECOUNT_SECONDS);
    if (stock_ration(&taken->stock, (size_t)supply.free) || taken->stock.refusal)
        return true;
    error_set(&taken->refusal,
              supply.flaw.reason == REASON_LOGIN_SHARED ? REASON_LOGIN_SHARED : REASON_STOCK_EMPTY,
              "%s", complaint);
    taken->stock.refusal = &taken->refusal;
    return true;
}

bool pool_logins_ration(struct job *job, struct pool_stock *taken, json_object *status)
{
    json_object *complaints = json_build(job->arena, "[]");

    json_put(status, "freeSecrets", NULL);
    for (const char *const *purpose = STOCK_PURPOSES; *purpose; purpose++)
        if (login_stock_selector(taken->effective, *purpose) &&
            !count(job, taken, *purpose, status, complaints))
            return false;
    if (json_count(complaints) > 0)
        status_set_condition(job, status, "StockLow", "True", REASON_FEW_SECRETS_LEFT,
                             json_join(job->arena, complaints, ". "));
    else
        status_set_condition(job, status, "StockLow",
                             json_at(status, "freeSecrets") ? "False" : NULL, REASON_STOCKED,
                             "there are Secrets to replace all its spares");
    return true;
}
