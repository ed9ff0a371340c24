"""Every pod of an instance meets Pod Security `restricted`, and a quota on limits."""

import pytest

from harness.backups import Backups, back_up, restore
from harness.confinement import confine, last_state_of_each, run_cron
from harness.history import history
from harness.instance_probes import AS_ROOT, ask, await_condition, await_new_pod
from harness.servers import S3_LOGIN
from harness.waiting import eventually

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


def await_mention(subject, condition, words):
    eventually(lambda: words in subject.condition(condition).get("message", ""))


def test_the_status_says_which_pod_a_quota_refuses(lab, world):
    quota = confine(lab.kube, world.namespace, {"limits.cpu": "500m"})
    instance = world.instance(database={"managed": True})
    await_mention(
        instance, "Ready", f"refuses the pod of {instance.name}-postgresql: exceeded quota"
    )

    instance.change(database={"postgres": {"resources": {"limits": {"cpu": "250m"}}}})
    await_mention(instance, "Ready", "refuses Nextcloud's pod: exceeded quota")
    assert "used:" not in await_condition(instance, "Ready", "False", "QuotaExceeded")

    instance.change(resources={"limits": {"cpu": "250m"}}).await_ready()
    assert "limits.cpu" in await_condition(instance, "CronHealthy", "False", "QuotaTooSmall")

    quota.patch(spec={"hard": {"limits.cpu": "750m"}})
    instance.nudge()
    await_condition(instance, "CronHealthy", "True", "CronOnTime")


def volume_that_ignores_fs_group(world):
    """Returns its class, and its folder, which the kubelet makes as root with the mode 0755."""
    name = world.name("plain")
    folder = world.lab.folder / "volumes" / name
    spec = {
        "storageClassName": name,
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": "100Gi"},
        "hostPath": {"path": str(folder), "type": "DirectoryOrCreate"},
    }
    world.create("PersistentVolume", name, spec=spec)
    return name, folder


@pytest.mark.real
def test_an_instance_that_root_has_installed_moves_once_it_can(lab, world):
    storage_class, folder = volume_that_ignores_fs_group(world)
    instance = world.instance(
        profile=Backups(world).profile.name,
        persistence={"storageClass": storage_class},
        redis={"enabled": True},
        helm=AS_ROOT,
    ).await_ready()
    instance.store_data()
    backup = back_up(instance).await_success()["snapshot"]
    assert (folder / "html/nextcloud-init-sync.lock").stat().st_uid == folder.stat().st_uid
    instance.exec("chown", "root", "/var/www/html/lib")

    # With no pods to keep, it comes back as it was.
    instance.change(replicas=0, helm=None).await_phase("Suspended")
    instance.change(replicas=1).await_ready()
    assert instance.exec("id", "-u").stdout.strip() == "0"
    await_condition(instance, "PodsOutdated", "True", "BuiltByOtherOperator")
    pods = instance.incarnation()
    confine(lab.kube, world.namespace)

    ask(instance, "update-pods")

    for condition in ("RestartPending", "PodsOutdated"):
        assert "html/lib" in await_condition(instance, condition, "True", "CannotChangeUser")
    assert instance.await_ready().incarnation() == pods

    instance.exec("chown", "www-data", "/var/www/html/lib")
    ask(instance, "update-pods")

    await_new_pod(instance, pods)
    await_condition(instance, "PodsOutdated", "False", "UpToDate")
    assert instance.exec("id", "-u").stdout.strip() == "33"
    instance.check_data()
    run_cron(instance)
    assert instance.dav("DELETE", "kept.txt")[0] == 204
    restore(instance, backup).await_success()
    instance.await_ready().check_data()
