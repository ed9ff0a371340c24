/* list: the fleet, in a few requests however large it is. */
#include "contrib/kubectl-nextcloud/list.h"

#include "contrib/kubectl-nextcloud/last_backup.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "contrib/kubectl-nextcloud/summary.h"
#include "contrib/kubectl-nextcloud/table.h"
#include "lib/model/api/names.h"

#define UNCLAIMED LABEL_ASSIGNED " notin (" ASSIGNED_YES "," ASSIGNED_NO ")"

/* Sets `*namespace_r` to where it looked, which is NULL for everywhere. */
static json_object *find_claims(struct session *session, const char **namespace_r)
{
    json_object *all = json_at(session->options.flags, "all-namespaces");
    const char *labels = session_flag(session, "selector");
    bool is_unchosen =
        !session_flag(session, "namespace") && text_equal(session->namespace, "default");

    *namespace_r = NULL;
    if (json_flag(all, "", is_unchosen)) {
        json_object *claims = session_list(session, KIND_CLAIM, NULL, labels);
        if (claims || all || !session_was_refused(session))
            return claims;
    }
    *namespace_r = session->namespace;
    return session_list(session, KIND_CLAIM, session->namespace, labels);
}

/* By key. NULL on failure. */
static json_object *find_partners(struct session *session, const char *namespace)
{
    struct arena *arena = session->arena;
    const char *labels = namespace ? text_format(arena, LABEL_TENANT "=%s", namespace)
                                   : LABEL_ASSIGNED "=" ASSIGNED_YES;
    json_object *instances = session_list(session, KIND_INSTANCE, NULL, labels);
    json_object *by_key = instances ? json_build(arena, "{}") : NULL;

    json_each (instance, instances)
        json_put(by_key, object_key(arena, instance), instance);
    return by_key;
}

static json_object *find_unclaimed(struct session *session, const char *namespace)
{
    const char *labels = session_flag(session, "selector");

    return session_list(session, KIND_INSTANCE, namespace,
                        labels ? text_format(session->arena, "%s," UNCLAIMED, labels) : UNCLAIMED);
}

static void add_item(struct session *session, json_object *items, json_object *summary)
{
    const char *pool = session_flag(session, "pool");

    if (!pool || text_equal(pool, json_text(summary, "pool")))
        json_append(items, summary);
}

static void add_row(struct table *table, json_object *item, bool is_wide)
{
    struct arena *arena = table->arena;
    const char *phase = json_text(item, "phase"), *apps = json_text(item, "appHealth");
    const char *instance = json_text(item, "instance.name");
    const struct cell cells[] = {
        {json_text(item, "namespace")},
        {summary_name(arena, item)},
        {phase, summary_tone(phase)},
        {json_text(item, "url")},
        {json_text(item, "version")},
        {json_text(item, "pool")},
        {apps, text_matches(apps, " healthy$") ? TONE_GOOD : TONE_BAD},
        last_backup_cell(arena, json_at(item, "backups"), time(NULL)),
        {screen_age(arena, json_text(item, "created"), time(NULL))},
        {instance ? key_join(arena, json_text(item, "instance.namespace"), instance) : NULL},
        {json_text(item, "waitingFor")},
    };

    table_add_cells(table, cells, COUNT_OF(cells) - (is_wide ? 0 : 2));
}

static void print_items(struct session *session, json_object *items)
{
    const char *format = session_flag(session, "output");
    bool is_wide = text_equal(format, "wide");
    struct table table = table_new(session->arena);

    if (text_equal(format, "name")) {
        json_each (item, items)
            screen_line(&session->out, TONE_PLAIN, "%s", summary_name(session->arena, item));
        return;
    }
    if (json_count(items) > 0 && !json_flag(session->options.flags, "no-headers", false))
        table_add_headings(&table,
                           TEXTS("TENANT", "NAME", "PHASE", "URL", "VERSION", "POOL", "APPS",
                                 "BACKUP", "AGE", is_wide ? "INSTANCE" : NULL, "WAITING FOR"));
    json_each (item, items)
        add_row(&table, item, is_wide);
    table_print(&table, &session->out, "");
}

int list_run(struct session *session)
{
    struct arena *arena = session->arena;
    const char *namespace;
    json_object *claims = find_claims(session, &namespace), *items = json_build(arena, "[]");
    bool lacks_pools = false;

    if (!claims)
        return EXIT_ERROR;
    json_object *partners = find_partners(session, namespace);
    if (!partners && !session_was_refused(session))
        return EXIT_ERROR;
    json_object *unclaimed = find_unclaimed(session, namespace);
    if (!unclaimed && !session_was_refused(session))
        return EXIT_ERROR;

    json_each (claim, claims) {
        struct address at = subject_instance_address(claim);
        json_object *instance =
            at.name ? json_member(partners, key_join(arena, at.namespace, at.name)) : NULL;
        json_object *summary = summary_of(arena, claim, instance);
        lacks_pools |= !partners && !json_at(summary, "pool");
        add_item(session, items, summary);
    }
    json_each (instance, unclaimed)
        add_item(session, items, summary_of(arena, instance, instance));

    if (session_print_document(session, json_build(arena, "{items: %p}", items)))
        return EXIT_DONE;
    print_items(session, items);
    if (json_count(items) == 0)
        session_note(session,
                     namespace
                         ? text_format(arena, "No Nextclouds found in the namespace %s.", namespace)
                         : "No Nextclouds found.");
    if (lacks_pools)
        session_note(session, "Not every pool is known, because you may not list instances.");
    return EXIT_DONE;
}
