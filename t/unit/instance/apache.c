/* Apache's workers, and the database connections that they need. */
#include "t/unit/harness.h"

#include "lib/model/instance/apache.h"

#define LIMIT(memory) "resources: {limits: {memory: " memory "}}"
#define NO_VOLUMES "{nextcloud: {extraVolumes: [], extraVolumeMounts: []}}"

TEST(workers_follow_the_memory_limit)
{
    static const struct {
        const char *spec;
        long workers, connections;
    } rows[] = {
        {"{" LIMIT("768Mi") "}", 16, 200},
        {"{" LIMIT("2Gi") "}", 32, 200},
        {"{" LIMIT("2147483648") ", replicas: 0}", 32, 200},
        {"{" LIMIT("2Gi") ", replicas: 4}", 32, 200},
        {"{" LIMIT("2Gi") ", replicas: 10}", 32, 400},
        {"{" LIMIT("2Gi") ", helm: {values: {" LIMIT("4Gi") "}}}", 64, 400},
        {"{" LIMIT("900000Ei") "}", 150, 800},
        {"{}", 150, 800},
    };

    array_each (row, rows) {
        about(row->spec);
        expect_number(apache_workers(tree(row->spec)), row->workers);
        expect_number(apache_database_connections(tree(row->spec)), row->connections);
    }
}

TEST(a_host_that_tunes_the_module_itself_keeps_its_figures)
{
    json_object *values = tree(NO_VOLUMES);

    apache_add_values(values,
                      tree("{helm: {values: {nextcloud: {extraVolumeMounts: ["
                           "{mountPath: /etc/apache2/mods-available/mpm_prefork.conf}]}}}}"));
    expect_json(values, NO_VOLUMES);

    apache_add_values(values, tree("{" LIMIT("2Gi") "}"));
    expect_mention(
        json_text(json_member(json_at(values, "podAnnotations"), "k8s.bnerd.com/apache"), ""),
        "MaxRequestWorkers 32\n");
}
