"""Profiles, the layers of a spec, and the pinned version."""

import re

import pytest

from harness.waiting import eventually


def size_of(instance, part):
    volume = instance.part("PersistentVolumeClaim", part).get()
    return volume and volume["spec"]["resources"]["requests"]["storage"]


@pytest.fixture
def version_map(lab):
    handle = lab.kube.at("NextcloudVersionMap", "default")
    spec = handle.get()["spec"]
    yield handle
    handle.delete()
    lab.kube.create(handle.kind, handle.name, spec=spec)


@pytest.mark.thorough
def test_the_built_in_profiles(world):
    expected = {
        "production": (["500m", "512Mi", "2", "2Gi"], "20Gi", True),
        "testing": (["250m", "256Mi", "1", "1Gi"], "10Gi", True),
        "development": (["50m", "128Mi", "1", "768Mi"], "2Gi", False),
    }
    # As a base, since the lab's profiles of these names shrink the requests.
    made = {
        base: world.instance(
            profile=world.create("NextcloudProfile", world.name(base), spec={"base": base}).name,
            replicas=0,
        )
        for base in expected
    }
    unnamed = world.instance(profile=None, replicas=0)

    for base, instance in made.items():
        instance.await_phase("Suspended")
        resources = instance.container()["resources"]
        figures = [
            resources[bound][what] for bound in ("requests", "limits") for what in ("cpu", "memory")
        ]
        has_database = bool(instance.part("StatefulSet", "postgresql").get())
        assert (figures, size_of(instance, "nextcloud"), has_database) == expected[base]
    unnamed.await_phase("Suspended")
    assert unnamed.container()["resources"] == {
        "requests": {"cpu": "5m", "memory": "16Mi"},
        "limits": {"cpu": "2", "memory": "2Gi"},
    }


def test_four_layers_lie_over_each_other_beside_the_operators_own_values(lab, world):
    def variable(name):
        return {"extraEnv": [{"name": name, "value": "set"}]}

    profile = world.profile(
        {
            "resources": {"requests": {"cpu": "6m", "memory": "17Mi"}, "limits": {"cpu": "2"}},
            "helm": {"values": {"nextcloud": variable("FROM_PROFILE")}},
        }
    )
    hook = {"before-starting": "touch /tmp/hook-ran\n"}
    instance = world.instance(
        profile=profile.name,
        resources={"requests": {"memory": "18Mi"}, "limits": {"cpu": "3"}},
        redis={"enabled": True},
        helm={
            "values": {
                "resources": {"limits": {"cpu": "4"}},
                "nextcloud": {**variable("FROM_SPEC"), "hooks": hook},
            }
        },
    ).await_ready()

    container = instance.container()
    assert container["resources"] == {
        "requests": {"cpu": "6m", "memory": "18Mi"},
        "limits": {"cpu": "4", "memory": "768Mi"},
    }
    variables = {each["name"] for each in container["env"]}
    assert {"FROM_SPEC", "REDIS_HOST"} <= variables and "FROM_PROFILE" not in variables
    instance.exec("test", "-f", "/tmp/hook-ran")

    assert container["image"] == lab.images[33]
    probe = container["startupProbe"]
    assert probe["periodSeconds"] * probe["failureThreshold"] >= 3600
    volumes = instance.pods()[0]["spec"]["volumes"]
    assert {"claimName": f"{instance.name}-nextcloud"} in [
        each.get("persistentVolumeClaim") for each in volumes
    ]
    lab.kubectl(
        "create", "job", "once", "-n", world.namespace, f"--from=cronjob/{instance.name}-cron"
    )
    eventually(lambda: lab.kube.at("Job", "once", world.namespace).status().get("succeeded"))


def test_a_version_is_resolved_once_and_then_pinned(lab, world, version_map):
    minor_of_33 = lab.versions[33].rpartition(".")[0]
    wanted = {None: 33, 32: 32, minor_of_33: 33, lab.versions[32]: 32, "latest": 34}
    made = {version: world.instance(version=version, replicas=0) for version in wanted}
    for version, instance in made.items():
        instance.await_phase("Suspended")
        assert instance.container()["image"] == lab.images[wanted[version]]

    newer = {"32.99.0": {"image": "lab.test/absent:32"}}
    version_map.patch(spec={"aliases": {"stable": lab.versions[34]}, "versions": newer})

    later = world.instance(replicas=0)
    later.await_phase("Suspended")
    assert later.container()["image"] == lab.images[34]
    for version in (None, 32):
        made[version].nudge().await_phase("Suspended")
        assert made[version].container()["image"] == lab.images[wanted[version]]

    assert "spec.version" in made["latest"].change(version=33).await_phase("Failed")["message"]
    assert made["latest"].container()["image"] == lab.images[34]


@pytest.mark.thorough
def test_without_a_map_the_built_in_one_has_the_official_images(world, version_map):
    version_map.delete()

    made = {major: world.instance(version=major, replicas=0) for major in (32, 33, 34)}

    for major, instance in made.items():
        instance.await_phase("Suspended")
        assert re.fullmatch(
            rf"docker.io/library/nextcloud:{major}\.\d+\.\d+-apache", instance.container()["image"]
        )


def test_a_volume_grows_and_more_replicas_share_one(world):
    instance = world.instance(replicas=2, redis={"enabled": True}, database={"managed": True})
    instance.await_ready()
    pods = instance.incarnation()
    assert len(pods) == 2
    volume = instance.part("PersistentVolumeClaim", "nextcloud")
    assert volume.get()["spec"]["accessModes"] == ["ReadWriteMany"]

    instance.change(
        persistence={"size": "3Gi"}, database={"postgres": {"storage": {"size": "4Gi"}}}
    ).await_ready()

    assert (size_of(instance, "nextcloud"), size_of(instance, "postgresql")) == ("3Gi", "4Gi")
    assert instance.incarnation() == pods


def test_without_persistence_each_new_pod_is_set_up_again(world):
    host, registry = world.host(), world.secret({".dockerconfigjson": "{}"})
    admin = world.secret({"username": "ada", "password": "long enough"})
    instance = world.instance(
        persistence={"enabled": False},
        ingress={"host": host},
        admin={"credentialsSecret": admin.name},
        image={"pullSecrets": [registry.name]},
    ).await_ready()
    (pull_secret,) = instance.pods()[0]["spec"]["imagePullSecrets"]
    assert (
        world.kube.at("Secret", pull_secret["name"], world.namespace).get()["type"]
        == "kubernetes.io/dockerconfigjson"
    )
    assert not world.kube.list("PersistentVolumeClaim", world.namespace)
    checked = instance.status()["achieved"]["pod"]

    instance.delete_pod()

    eventually(lambda: instance.status()["achieved"].get("pod") not in (None, checked))
    assert instance.await_ready().dav("PROPFIND", login=admin.secret_data(), host=host)[0] == 207
