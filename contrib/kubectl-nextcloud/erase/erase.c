/* erase: lists a tenant's places, asks, erases what is ours, and gives a receipt. */
#include "contrib/kubectl-nextcloud/erase/erase.h"

#include "contrib/kubectl-nextcloud/confirm.h"
#include "contrib/kubectl-nextcloud/erase/buckets.h"
#include "contrib/kubectl-nextcloud/erase/inventory.h"
#include "contrib/kubectl-nextcloud/erase/journal.h"
#include "contrib/kubectl-nextcloud/erase/receipt.h"
#include "contrib/kubectl-nextcloud/erase/removal.h"
#include "contrib/kubectl-nextcloud/erase/survey.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "lib/base/text.h"
#include "lib/base/timestamp.h"

static void print_receipt(struct erasure *erasure, const char *finished_at)
{
    json_object *receipt = receipt_of(erasure->arena, erasure->journal, finished_at);

    if (!session_print_document(erasure->session, receipt))
        receipt_show(&erasure->session->out, receipt);
}

static bool check_has_found_something(struct erasure *erasure)
{
    struct session *session = erasure->session;

    if (erasure->is_resumed || place_count(erasure->places, STATE_PENDING) > 0)
        return true;
    if (json_count(erasure->places) > 0)
        receipt_show(&session->err, receipt_of(erasure->arena, erasure->journal, NULL));
    return fail(&session->error, "found nothing of %s to erase; check the name and -n%s",
                json_text(erasure->journal, "tenant"),
                json_count(erasure->stores)
                    ? ""
                    : ", or give --bucket and --secret to look for a deleted tenant's backups");
}

/* The list is dropped only after the receipt has been written. */
static int conclude(struct erasure *erasure, int exit_code)
{
    struct session *session = erasure->session;
    size_t pending = place_count(erasure->places, STATE_PENDING);
    size_t unknown = place_count(erasure->places, STATE_UNKNOWN);

    print_receipt(erasure, timestamp_format(erasure->arena, time(NULL)));
    if (!screen_flush(&session->out)) {
        error_set(&session->error, NO_REASON, "cannot write the receipt; run the command again");
        return EXIT_ERROR;
    }
    if (pending) {
        error_set(&session->error, NO_REASON,
                  "%snot all is erased yet; run the command again to go on",
                  exit_code == EXIT_TIMED_OUT ? "timed out: " : "");
        return exit_code == EXIT_TIMED_OUT ? EXIT_TIMED_OUT : EXIT_UNHEALTHY;
    }
    if (!journal_remove(erasure))
        return EXIT_ERROR;
    if (unknown)
        error_set(&session->error, NO_REASON, "not all could be checked; the receipt says why");
    return unknown ? EXIT_UNHEALTHY : EXIT_DONE;
}

static int carry_out(struct erasure *erasure)
{
    struct session *session = erasure->session;

    if (!json_at(erasure->journal, "startedAt"))
        json_put(erasure->journal, "startedAt",
                 json_string(erasure->arena, timestamp_format(erasure->arena, time(NULL))));
    if (!journal_save(erasure, false))
        return EXIT_ERROR;
    int exit_code = removal_run(erasure);
    struct error cause = session->error;

    /* It only adds the times: the list that is there leads a later run to the same end. */
    if (!journal_save(erasure, false))
        session_note(session, session->error.text);
    session->error = cause;
    if (exit_code == EXIT_INTERRUPTED)
        error_set(&session->error, NO_REASON,
                  "interrupted; run the command again to finish, and to get the receipt");
    return exit_code == EXIT_INTERRUPTED || exit_code == EXIT_ERROR ? exit_code
                                                                    : conclude(erasure, exit_code);
}

/* A person may take long to answer, and meanwhile a retained instance may have been given back. */
static bool look_again(struct erasure *erasure, const struct tenant *shown)
{
    struct tenant now;

    if (!survey_find_tenant(erasure, &now))
        return false;
    bool is_same = !now.claim || text_equal(object_uid(now.claim), object_uid(shown->claim));
    json_each (instance, now.instances)
        if (object_uid(instance) &&
            !json_find(shown->instances, "metadata.uid", object_uid(instance)))
            is_same = false;
    return is_same
               ? survey_cluster(erasure, &now)
               : fail(&erasure->session->error,
                      "nothing was erased, since %s has changed meanwhile; run the command again",
                      json_text(erasure->journal, "tenant"));
}

int erase_run(struct session *session)
{
    const char *dry_run = session_flag(session, "dry-run");
    struct erasure erasure;
    struct tenant tenant;

    if (!journal_open(session, &erasure) || !survey_find_tenant(&erasure, &tenant) ||
        !survey_cluster(&erasure, &tenant) || !buckets_search(&erasure, &tenant) ||
        !check_has_found_something(&erasure))
        return follow_is_stopped() ? EXIT_INTERRUPTED : EXIT_ERROR;
    inventory_of_forgotten(session->arena, json_text(erasure.journal, "tenant"), erasure.stores,
                           erasure.places);
    if (dry_run && !text_equal(dry_run, "none")) {
        print_receipt(&erasure, NULL);
        return EXIT_DONE;
    }
    if (!removal_rehearse(&erasure) || !journal_save(&erasure, true))
        return EXIT_ERROR;
    receipt_show(&session->err, receipt_of(session->arena, erasure.journal, NULL));
    int exit_code = confirm_by_name(session, erasure.address.name, "erased");
    if (exit_code != EXIT_DONE)
        return exit_code;
    if (!look_again(&erasure, &tenant))
        return EXIT_ERROR;
    if (!follow_is_stopped())
        return carry_out(&erasure);
    error_set(&session->error, NO_REASON, "interrupted; nothing was erased");
    return EXIT_INTERRUPTED;
}
