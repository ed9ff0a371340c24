"""Every pod of an instance meets Pod Security `restricted`, and a quota on limits."""

import pytest

from harness.backups import Backups, back_up, restore
from harness.confinement import confine, last_state_of_each, run_cron
from harness.history import history
from harness.servers import S3_LOGIN

pytestmark = pytest.mark.thorough

OPENSHIFT = {
    "openshift.io/sa.scc.uid-range": "50000/1000",
    "openshift.io/sa.scc.supplemental-groups": "51000/1000",
}
SCHEDULING = {
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "tolerations": [{"key": "tenants", "operator": "Exists"}],
}


@pytest.mark.real
def test_all_pods_are_admitted_run_as_the_assigned_user_and_go_where_they_are_told(lab, world):
    confine(lab.kube, world.namespace, annotations=OPENSHIFT)
    priority = world.create("PriorityClass", world.name("tenants"), value=10).name
    bucket = world.secret({**S3_LOGIN, "bucket": "objects"})
    profile = Backups(world, deleteOnCleanup=True).profile.name

    with history(lab.kube, "Pod", world.namespace) as states:
        instance = world.instance(
            profile=profile,
            database={"managed": True, "deleteOnCleanup": True},
            redis={"enabled": True, "resources": {"limits": {"memory": "64Mi"}}},
            s3={"credentialsSecret": bucket.name},
            scheduling={**SCHEDULING, "priorityClassName": priority},
        ).await_ready()
        instance.store_data()
        run_cron(instance)
        back_up(instance).await_success()
        assert instance.dav("DELETE", "kept.txt")[0] == 204
        restore(instance, skipSafetyBackup=True).await_success()
        instance.await_ready().check_data()
        ask_redis = "REDISCLI_AUTH=$REDIS_PASSWORD redis-cli config get maxmemory"
        assert str(48 << 20) in instance.exec("sh", "-c", ask_redis, component="redis").stdout
        instance.delete()
        instance.await_gone()

    pods = last_state_of_each(states)
    assert set(pods) == {"app", "cronjob", "database", "redis", "bucket-check", "backup", "erase"}
    for component, pod in pods.items():
        spec, context = pod["spec"], pod["spec"]["securityContext"]
        assert (context["runAsUser"], context["runAsGroup"]) == (50000, 51000), component
        assert spec["nodeSelector"] == SCHEDULING["nodeSelector"], component
        assert SCHEDULING["tolerations"][0] in spec["tolerations"], component
        assert spec["priorityClassName"] == priority, component
        assert "serviceAccountToken" not in str(spec.get("volumes")), component
