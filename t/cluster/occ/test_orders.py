"""What a tenant orders beside a host: branding, groups and a quota."""

import json

import pytest

from harness.images import SVG, contents, png, stored_image
from harness.instance_probes import occ_calls
from harness.kube import ApiError
from harness.real import MAJORS, REAL
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

pytestmark = pytest.mark.thorough

ODD = 'Zoë\'s "Café" $HOME ?> \\n 100% `id`'
RED, BLUE = png(200, 0, 0), png(0, 0, 200)


def image(key, config_map="brand"):
    return {"configMap": config_map, "key": key}


def values_of(instance, app):
    return json.loads(instance.occ("config:list", app, "--private"))["apps"][app]


def display_name(instance, group):
    return json.loads(instance.occ("group:info", "--output=json", "--", group))["displayName"]


def quota_of(instance):
    user = instance.login()["username"]
    return json.loads(instance.occ("user:info", "--output=json", user))["quota"]


def name_in_browsers(instance, host):
    headers = {"OCS-APIRequest": "true", "Accept": "application/json"}
    answer = instance.http("GET", "/ocs/v2.php/cloud/capabilities", host, headers=headers)[1]
    return json.loads(answer)["ocs"]["data"]["capabilities"]["theming"]["name"]


@pytest.mark.real
@pytest.mark.parametrize("major", MAJORS if REAL else [33])
def test_an_order_arrives_changes_and_goes_without_a_restart(lab, world, major):
    logo = f"\ufeff<!-- ours -->\r\n{SVG.format(1)}"
    files = contents(logo=logo, icon=RED, sky=BLUE)
    brand = world.kube.create("ConfigMap", "brand", world.namespace, **files)
    pool = world.pool(1, {"version": lab.versions[major]}).await_ready()
    (instance,) = pool.spares()
    pods, audit, host, alias = instance.incarnation(), lab.audit(), world.host(), world.host()
    links = {key: f"https://example.com/{key}?a=$1&b" for key in ("url", "imprintUrl")}
    pictures = {"logo": image("logo"), "favicon": image("icon"), "background": image("sky")}

    claim = world.claim(
        pool,
        ingress={"host": host, "aliases": [alias]},
        theming={"name": ODD, "slogan": ODD, "primaryColor": "#a0b", **links, **pictures},
        groups=[{"id": "staff", "displayName": ODD}, {"id": f"--{ODD}"}],
        quota={"perUser": "5Gi"},
    ).await_ready()

    assert claim.instance().key == instance.key
    assert len(audit.execs(instance.name)) == 1
    pool.change(replicas=0)
    theming = values_of(instance, "theming")
    ordered = {"name": ODD, "slogan": ODD, "primary_color": "#a0b", **links}
    assert {key: theming[key] for key in ordered} == ordered
    assert (stored_image(instance, "favicon"), stored_image(instance, "background")) == (RED, BLUE)
    assert [display_name(instance, each) for each in ("staff", f"--{ODD}")] == [ODD, f"--{ODD}"]
    assert quota_of(instance) == "5 GB"

    def serves_logo(number):
        answer = instance.http("GET", "/index.php/apps/theming/image/logo?useSvg=1", alias)
        return answer[0] == 200 and answer[1].endswith(SVG.format(number))

    eventually(lambda: serves_logo(1))
    instance.occ("theming:config", "privacyUrl", "https://example.com/by-hand")
    instance.occ("theming:config", "slogan", "by hand")
    before = values_of(instance, "theming")
    brand.patch(**contents(logo=SVG.format(2)))
    eventually(lambda: serves_logo(2))
    theming = values_of(claim.await_ready().instance(), "theming")
    assert int(theming["cachebuster"]) > int(before["cachebuster"])
    assert theming["slogan"] == "by hand"

    if REAL:  # whose web server keeps settings in memory that occ cannot reach
        for name in ("First", "Second"):
            claim.change(theming={"name": name}).await_ready()
            assert name_in_browsers(instance, host) == name

    claim.change(
        theming={"name": None, "background": None, "favicon": image("sky")},
        groups=[{"id": "staff", "displayName": "Staff"}],
        quota={"perUser": "none"},
    ).await_ready()
    assert "background_color" in before
    assert not {"name", "backgroundMime", "background_color"} & set(values_of(instance, "theming"))
    assert (stored_image(instance, "favicon"), stored_image(instance, "background")) == (BLUE, None)
    assert [display_name(instance, each) for each in ("staff", f"--{ODD}")] == ["Staff", f"--{ODD}"]
    assert quota_of(instance) == "none"

    instance.occ("theming:config", "background_color", "#123456")
    admin = {"credentialsSecret": world.secret({"username": "ada", "password": ODD}).name}
    audit = lab.audit()
    claim.change(theming={"background": image("icon")}, admin=admin).await_ready()
    assert len(audit.execs(instance.name)) == 1 and stored_image(instance, "background") == RED
    claim.change(theming=None, groups=None, quota=None).await_ready()
    theming = values_of(instance, "theming")
    assert not {*ordered, "logoMime", "faviconMime", "backgroundMime"} & set(theming)
    assert theming["privacyUrl"] == "https://example.com/by-hand"
    assert theming["background_color"] == "#123456"
    assert "default_quota" not in values_of(instance, "files")
    eventually(lambda: not instance.part("Secret", "image-logo").get())
    assert instance.incarnation() == pods


@pytest.mark.debug_log
@pytest.mark.stand_in("a real image may take an SVG as its favicon")
def test_a_spare_has_its_pools_order_and_a_tenant_reads_only_their_own_images(lab, world):
    name = world.name("brand")
    files = contents(logo=RED, private=BLUE)
    hosts = world.create("ConfigMap", name, OPERATOR_NAMESPACE, **files)
    profile = world.profile(
        {"groups": [{"id": "all"}], "theming": {"favicon": image("logo", name)}}
    )
    template = {"profile": profile.name, "theming": {"name": "Host", "logo": image("logo", name)}}
    pool = world.pool(1, {**template, "groups": [{"id": "staff"}]}).await_ready()
    (instance,) = pool.spares()
    assert (stored_image(instance, "logo"), stored_image(instance, "favicon")) == (RED, RED)
    audit = lab.audit()

    claim = world.claim(pool, ingress={"host": world.host()}).await_ready()

    assert not {"theming", "groups"} & set(occ_calls(audit, instance))
    pool.change(replicas=0)
    assert {"all", "staff"} < set(json.loads(instance.occ("group:list", "--output=json")))
    hosts.patch(**contents(logo=png(0, 200, 0)))
    eventually(lambda: stored_image(instance, "logo") == png(0, 200, 0))

    claim.change(theming={"logo": image("private", name)})
    assert f"{world.namespace}/{name}" in claim.await_failure("ConfigMapNotFound")
    claim.change(quota={"perUser": "1Gi"}).await_failure("ConfigMapNotFound")
    assert (quota_of(instance), stored_image(instance, "logo")) == ("1 GB", png(0, 200, 0))
    own = world.kube.create("ConfigMap", name, world.namespace, **contents(private="a text"))
    assert 'spec.theming.logo names the key "private"' in claim.await_failure("ImageInvalid")
    own.patch(**contents(private=SVG.format(1)))
    claim.await_ready()
    assert stored_image(instance, "logo") == SVG.format(1).encode()

    claim.change(theming={"favicon": image("private", name)})
    assert "spec.theming.favicon is image/svg" in claim.await_failure("ImageInvalid")
    assert stored_image(instance, "favicon") == png(0, 200, 0)
    claim.change(theming=None).await_ready()
    assert stored_image(instance, "logo") == png(0, 200, 0)


def test_the_schema_refuses_a_bad_order_by_name(world):
    for field, spec in (
        ("primaryColor", {"theming": {"primaryColor": "red"}}),
        ("backgroundColor", {"theming": {"backgroundColor": "#12345"}}),
        ("imprintUrl", {"theming": {"imprintUrl": "javascript:alert(1)"}}),
        ("privacyUrl", {"theming": {"privacyUrl": 'https://example.com/"onclick'}}),
        ("logo.key", {"theming": {"logo": {"configMap": "brand"}}}),
        ("logo.configMap", {"theming": {"logo": image("logo", "other/brand")}}),
        ("perUser", {"quota": {"perUser": "5"}}),
        ("perUser", {"quota": {"perUser": "-1 GB"}}),
        ("groups", {"groups": [{"id": "a"}, {"id": "a", "displayName": "A"}]}),
        ("groups", {"groups": [{"id": ""}]}),
    ):
        with pytest.raises(ApiError, match=field):
            world.claim(**spec)
