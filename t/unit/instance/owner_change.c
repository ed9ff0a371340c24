/* An installed instance's pods change their user only once that is known to work. */
#include "t/unit/harness.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/pods/owner_change.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/values.h"

#define IN_VALUES(fields) "{helm: {values: {" fields "}}}"
#define RUNNING \
    "[{metadata: {labels: {app.kubernetes.io/component: app}}, status: {phase: Running}}]"

static struct owner_change_facts facts_for(struct arena *arena, const char *spec, long volume_user)
{
    struct record *record = arena_alloc(arena, sizeof *record);
    struct error error;
    json_object *effective = spec_lay_out(arena, tree(spec), NULL);
    struct values_input input = {
        .instance = {"ns", "nc"},
        .effective = effective,
        .pinned = &(struct pinned_version){"33.0.2", "nextcloud:33.0.2-apache"},
        .placement = placement_decide(arena, effective, NULL, NULL, &error),
    };

    about(spec);
    *record = (struct record){.volume_user = volume_user};
    return (struct owner_change_facts){tree("{metadata: {namespace: ns, name: nc}}"), effective,
                                       values_build(arena, &input), .record = record,
                                       .installed = true};
}

TEST(when_a_look_is_needed)
{
    static const struct {
        const char *spec;
        long volume_user;
        bool is_needed;
    } rows[] = {
        {"{}", 0, true},
        {"{}", 1000, true},
        {"{}", 33, false},
        {"{replicas: 0}", 0, false},
        {IN_VALUES("nextcloud: {podSecurityContext: {runAsUser: 33}}"), 0, false},
        {IN_VALUES("nextcloud: {securityContext: {runAsUser: 0}}"), 33, false},
        {IN_VALUES("nextcloud: {securityContext: {runAsNonRoot: false}}"), 33, false},
    };

    array_each (row, rows) {
        struct owner_change_facts facts = facts_for(arena, row->spec, row->volume_user);
        expect_number(owner_change_needs_look(&facts), row->is_needed);
        facts.installed = false;
        expect(!owner_change_needs_look(&facts));
    }
}

TEST(a_release_without_pods_proves_nothing_of_an_installed_volume)
{
    struct record record = {0};

    owner_change_follow_release(&record, facts_for(arena, "{replicas: 0}", 0).values, true);
    expect_number(record.volume_user, 0);
    owner_change_follow_release(&record, facts_for(arena, "{}", 0).values, true);
    expect_number(record.volume_user, 33);
}

TEST(only_one_without_pods_to_keep_falls_back_to_root)
{
    static const struct {
        const char *name;
        struct record record;
        const char *level;
        bool falls_back;
    } rows[] = {
        {"serving", {.released.replicas = 1}, NULL, false},
        {"suspended", {0}, "baseline", true},
        {"restoring", {.released.replicas = 1, .restore.stage = RESTORE_PINNING}, NULL, true},
        {"where root is refused", {0}, "restricted", false},
        {"last run by another user", {.volume_user = 1000}, NULL, false},
    };

    array_each (row, rows) {
        struct owner_change_facts facts = {
            .record = &row->record,
            .namespace = json_build(arena, "{metadata: {labels: {%s: %s}}}",
                                    "pod-security.kubernetes.io/enforce", row->level),
        };
        about(row->name);
        expect_number(owner_change_falls_back(&facts), row->falls_back);
    }
}

TEST(obstacles)
{
    static const struct {
        const char *spec, *namespace, *mention;
    } rows[] = {
        {"{}", "{}", NULL},
        {"{}", "{metadata: {annotations: {openshift.io/sa.scc.uid-range: 5000/10}}}",
         "assigns 5000"},
        {IN_VALUES("lifecycle: {postStartCommand: [apt]}"), "{}", "lifecycle.postStartCommand"},
        {IN_VALUES("nextcloud: {extraInitContainers: [{name: a}]}"), "{}", "extraInitContainers"},
        {IN_VALUES(
             "nextcloud: {extraSidecarContainers: [{name: a, securityContext: {runAsUser: 5}}]}"),
         "{}", NULL},
    };

    array_each (row, rows) {
        struct owner_change_facts facts = facts_for(arena, row->spec, 0);
        facts.namespace = tree(row->namespace);
        const char *obstacle = owner_change_obstacle(arena, &facts);
        if (row->mention)
            expect_mention(obstacle, row->mention);
        else
            expect_text(obstacle, NULL);
    }
}

TEST(the_job_runs_as_nextcloud_would_and_beside_it)
{
    struct owner_change_facts facts = facts_for(arena, "{}", 0);
    json_object *alone = owner_change_job(arena, &facts);

    facts.pods = json_at(tree("{pods: " RUNNING "}"), "pods");
    json_object *pod = json_at(owner_change_job(arena, &facts), "spec.template.spec");
    expect(json_equal(json_at(pod, "securityContext"),
                      json_at(facts.values, "nextcloud.podSecurityContext")));
    expect_fields(pod, "{volumes: [{persistentVolumeClaim: {claimName: nc-nextcloud}}],"
                       " containers: [{envFrom: null, volumeMounts: [{name: nextcloud-main}]}]}");
    expect(json_at(pod, "affinity.podAffinity") && !json_at(alone, "spec.template.spec.affinity"));

    json_set(facts.instance, "metadata.annotations", tree("{k8s.bnerd.com/update-pods: again}"));
    facts.pods = NULL;
    expect(!text_equal(object_annotation(alone, ANNOTATION_DIGEST),
                       object_annotation(owner_change_job(arena, &facts), ANNOTATION_DIGEST)));

    facts = facts_for(arena, "{profile: development, persistence: {enabled: false}}", 0);
    expect(!owner_change_job(arena, &facts));
}
