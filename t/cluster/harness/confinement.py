"""Namespaces that admit only confined pods, and what such pods must look like."""

from harness.waiting import eventually

RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}
AMPLE = {"limits.cpu": "16", "limits.memory": "16Gi", "requests.cpu": "2", "requests.memory": "2Gi"}


def confine(kube, namespace, hard=AMPLE, annotations=None):
    """Returns the quota, once it is in force."""
    kube.at("Namespace", namespace).patch(
        metadata={"labels": RESTRICTED, "annotations": annotations or {}}
    )
    quota = kube.create("ResourceQuota", "limits", namespace, spec={"hard": hard})
    eventually(lambda: quota.status().get("used"))
    return quota


def run_cron(instance, name="once"):
    """Runs its CronJob now, and checks that cron.php has done its work."""
    instance.occ("config:app:set", "core", "lastcron", "--value=1")
    cron = f"--from=cronjob/{instance.name}-cron"
    instance.lab.kubectl("create", "job", name, "-n", instance.namespace, cron)
    eventually(lambda: instance.kube.at("Job", name, instance.namespace).status().get("succeeded"))
    assert instance.occ("config:app:get", "core", "lastcron") != "1"


def last_state_of_each(states):
    """The pods that a history has seen, by their components."""
    pods = {name: pod for state in states for name, pod in state.items()}
    return {pod["metadata"]["labels"]["app.kubernetes.io/component"]: pod for pod in pods.values()}
