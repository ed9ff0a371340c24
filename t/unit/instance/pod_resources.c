/* Requests never exceed limits, and a quota is read as the API server reads it. */
#include "t/unit/harness.h"

#include "lib/model/instance/pods/pod_resources.h"

#define DEFAULTS "{requests: {cpu: 25m, memory: 256Mi}, limits: {cpu: '1', memory: 1Gi}}"

TEST(a_default_gives_way)
{
    static const struct example rows[] = {
        {NULL, DEFAULTS},
        {"{requests: {memory: 4Gi}}",
         "{requests: {cpu: 25m, memory: 4Gi}, limits: {cpu: '1', memory: 4Gi}}"},
        {"{requests: {cpu: 2}}", "{limits: {cpu: 2}}"},
        {"{limits: {memory: 128Mi}}", "{requests: {memory: 128Mi}, limits: {memory: 128Mi}}"},
        {"{limits: {memory: 2Gi}}", "{requests: {memory: 256Mi}, limits: {memory: 2Gi}}"},
        {"{requests: {ephemeral-storage: 1Gi}}", "{limits: {ephemeral-storage: null}}"},
    };

    array_each (row, rows) {
        about(text_or(row->given, "nothing"));
        expect_fields(pod_resources_complete(arena, tree(DEFAULTS), tree(row->given)),
                      row->expected);
    }
}

TEST(what_a_quota_has_no_room_for)
{
    static const struct example rows[] = {
        {"{spec: {hard: {limits.cpu: '4'}}, status: {used: {limits.cpu: '3'}}}", NULL},
        {"{spec: {hard: {limits.cpu: '4'}}, status: {used: {limits.cpu: 3001m}}}", "limits.cpu"},
        {"{spec: {hard: {limits.cpu: 1300m}}, status: {used: {limits.cpu: 300m}}}", NULL},
        {"{spec: {hard: {memory: 300Mi}}, status: {used: {memory: 100Mi}}}", "memory"},
        {"{spec: {hard: {pods: '2'}}, status: {used: {pods: '2'}}}", "pods"},
        {"{spec: {hard: {requests.storage: 1Gi}}, status: {used: {requests.storage: 2Gi}}}", NULL},
        {"{spec: {hard: {pods: '0'}, scopes: [BestEffort]}}", NULL},
    };

    array_each (row, rows) {
        about(row->given);
        expect_text(pod_resources_find_shortage(tree(DEFAULTS), tree(row->given)), row->expected);
    }
}
