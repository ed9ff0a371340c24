"""The start: what is wrong ends it with one line, and what may heal is said once and retried."""

import base64
import shutil

import pytest

from harness.lab import CHECKOUT, run
from harness.proxy import Request
from harness.waiting import eventually

PLUGIN_V1 = "client.authentication.k8s.io/v1"
BROKEN_PEM = base64.b64encode(b"-----BEGIN CERTIFICATE-----\nAAAA\n").decode()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("log: {}\nworker: {}", ":2: unknown key worker; did you mean workers?"),
        ("timers:\n  drfit: 1s", ":2: unknown key timers.drfit; did you mean timers.drift?"),
        ("drain: 1s", ":1: unknown key drain; did you mean timers.drain?"),
        ("timers:\n  drift: soon", ":2: timers.drift cannot take this value; give a duration"),
        ("workers:\n  pool-worker: 0", ":2: workers.pool-worker cannot take this value; give a"),
        ("workers:\n  helm-worker: {min: 3, max: 2}", "has min above max; raise max"),
        ("timers: 5", ":1: timers is a section; indent its keys below it"),
        ("timers:\n\tdrift: 1s", ":2: a tab cannot indent YAML; use spaces"),
        ("log: {}\nlog: {}", ':2: the key "log" appears twice; remove one'),
        ("log: {level: info\n", "; correct the YAML there"),
        ("log: {}\n\n# caf\xe9 cr\xe8me\n", ":3: invalid trailing UTF-8 octet; save it as UTF-8"),
        (
            "workers:\n  helm-worker: 10000",
            ":2: workers.helm-worker cannot take this value; give a",
        ),
        ("http:\n  listen: 9090", ":2: http.listen cannot take this value; give an address such"),
        ("\nprograms: {helm: /absent}", ":2: cannot find the program /absent; install Helm"),
        ("- log", ':1: expected lines of the form "key: value"'),
    ],
)
def test_a_wrong_configuration_is_named_with_its_line(daemon, text, words):
    daemon.config_file.write_text(text, encoding="latin-1")
    line = daemon.refusal()
    assert f"{daemon.config_file}:" in line
    assert words in line


def test_the_sample_configuration_starts(daemon):
    shutil.copy(CHECKOUT / "conf/nextcloud-operator.yaml", daemon.config_file)
    daemon.environment["TMPDIR"] = daemon.folder
    daemon.start()
    daemon.stop()
    assert not daemon.complaints()


@pytest.mark.parametrize("name", ["config_file", "kubeconfig"])
def test_a_missing_file_is_named(daemon, name):
    path = getattr(daemon, name)
    path.unlink()
    assert f"cannot read {path}: No such file or directory; check the path" in daemon.refusal()


def test_without_any_kubeconfig_it_asks_for_one(daemon):
    daemon.arguments = ["--config", daemon.config_file]
    assert f"no kubeconfig at {daemon.folder}/.kube/config; pass --kubeconfig" in daemon.refusal()


@pytest.mark.parametrize("argument", ["--confg", "--context", "-vx", "start"])
def test_a_wrong_argument_is_named(daemon, argument):
    daemon.arguments.append(argument)
    assert f"argument {argument} is unknown or incomplete; see --help" in daemon.refusal(status=2)


def test_an_unknown_context_lists_the_known_ones(daemon):
    daemon.arguments += ["--context", "prod"]
    assert 'there is no context "prod"; use one of: lab' in daemon.refusal()


@pytest.mark.parametrize(
    ("user", "words"),
    [
        ({}, "has no login; give a token"),
        ({"token": "wrong"}, "answered 401: Unauthorized; renew the operator's token"),
        ({"token": "two\nlines"}, "holds spaces or line breaks; copy it again"),
        ({"tokenFile": "absent"}, "/absent: No such file or directory; check the path"),
        ({"token": "t", "as": "admin"}, "as is not supported; use a token"),
        ({"auth-provider": {"name": "gcp"}}, "auth-provider is not supported; use a token"),
        ({"client-certificate": "c"}, "only one of client-certificate and client-key; give both"),
        (
            {"client-certificate-data": BROKEN_PEM, "client-key-data": BROKEN_PEM},
            "; correct it in the kubeconfig",
        ),
        ({"exec": {"command": "helm", "apiVersion": "v1alpha1"}}, "set exec.apiVersion to"),
        (
            {"exec": {"command": "aws", "apiVersion": PLUGIN_V1, "installHint": "Get\nit."}},
            "the exec plugin aws was not found; Get it.",
        ),
        (
            {"exec": {"command": "helm", "apiVersion": PLUGIN_V1, "interactiveMode": "Always"}},
            "needs a terminal, and a daemon has none; set exec.interactiveMode",
        ),
    ],
)
def test_a_wrong_user_ends_the_start(daemon, user, words):
    daemon.log_in(user)
    assert words in daemon.refusal()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("echo Your session >&2; echo expired >&2; exit 3", "3 (Your session expired); run it by"),
        ("echo Welcome", f"printed no ExecCredential of {PLUGIN_V1}; correct exec.apiVersion"),
        (
            f"""echo '{{"kind": "ExecCredential", "apiVersion": "{PLUGIN_V1}"}}'""",
            "neither a token",
        ),
        ("kill -9 $$", "was killed by signal 9 (Killed); run it by hand"),
    ],
)
def test_a_failing_exec_plugin_ends_the_start(daemon, body, words):
    plugin = daemon.script("plugin", body)
    daemon.log_in({"exec": {"command": plugin, "apiVersion": PLUGIN_V1}})
    line = daemon.refusal()
    assert plugin in line
    assert words in line


def test_an_exec_plugin_that_cannot_be_executed_says_why(daemon):
    plugin = daemon.script("plugin", "")
    (daemon.folder / "plugin").write_text("built for another machine")
    daemon.log_in({"exec": {"command": plugin, "apiVersion": PLUGIN_V1}})
    assert "Exec format error" in daemon.refusal()


@pytest.mark.parametrize(
    ("cluster", "words"),
    [
        ({"server": "http://127.0.0.1:6443"}, "server is not an https:// URL; set it"),
        ({"server": "https://127.0.0.1:port"}, "server is not an https:// URL; set it"),
        ({"server": "https://127.0.0.1:66443"}, "server is not an https:// URL; set it"),
        ({"proxy-url": "htp://127.0.0.1:1"}, "proxy-url is not an http://, https:// or socks5://"),
        ({"tls-server-name": "not a name"}, "tls-server-name is not a host name; correct it"),
        ({"tls-server-name": "other.test"}, "; correct the kubeconfig's certificate-authority or"),
        ({"certificate-authority": None}, "cannot verify the certificate of the API server"),
        ({"certificate-authority": "/dev/null"}, "/dev/null holds no PEM; check the path"),
        ({"certificate-authority-data": BROKEN_PEM}, "has both certificate-authority and"),
        ({"insecure-skip-tls-verify": True}, "and insecure-skip-tls-verify; remove the latter"),
    ],
)
def test_a_wrong_cluster_ends_the_start(daemon, cluster, words):
    daemon.log_in(cluster=cluster)
    assert words in daemon.refusal()


def test_a_server_of_another_authority_never_gets_the_token(daemon, proxy):
    new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key"]
    run("openssl", "req", "-x509", *new_key, "-subj", "/CN=lab-ca", "-out", "ca", cwd=daemon.folder)
    daemon.log_in(cluster={"certificate-authority": "ca"}, via=proxy)
    assert f"cannot verify the certificate of the API server {proxy.url}" in daemon.refusal()
    assert not proxy.seen()


def test_a_missing_helm_ends_the_start(daemon):
    (daemon.folder / "bin/helm").unlink()
    assert "cannot find the program helm; install Helm 3.19 or 4 on PATH" in daemon.refusal()


def test_a_cache_that_others_can_write_ends_the_start(daemon):
    (daemon.folder / "cache").mkdir()
    (daemon.folder / "cache").chmod(0o777)
    assert "only this user can write; set cacheDirectory" in daemon.refusal()


def test_an_unreachable_api_server_is_said_once_and_retried(daemon, closed_proxy, daemon_world):
    daemon.log_in(via=closed_proxy)
    daemon.launch()
    daemon.await_line("cannot reach")
    closed_proxy.on("", Request.hang_up)
    closed_proxy.open()
    eventually(lambda: len(closed_proxy.seen("/nextcloudpools")) >= 2)
    assert not daemon.log.lines("is ready")

    closed_proxy.rules.clear()

    daemon_world.pool(0).await_ready()
    (line,) = daemon.complaints()
    assert f"cannot reach the API server {closed_proxy.url}" in line


def test_a_missing_crd_is_said_once_and_retried(vacant_lab, daemon, daemon_world):
    definition = vacant_lab.kube.at("CustomResourceDefinition", "nextcloudpools.k8s.bnerd.com")
    definition.delete()
    try:
        eventually(lambda: not definition.get())
        audit = vacant_lab.audit()
        daemon.launch()
        eventually(lambda: len(audit.requests("/nextcloudpools")) >= 3)
        assert not daemon.log.lines("is ready")
    finally:
        vacant_lab.kubectl("apply", "--server-side", "--filename", CHECKOUT / "conf/crds.yaml")
        eventually(lambda: definition.condition("Established").get("status") == "True")

    daemon.await_line("the operator is ready")
    daemon_world.pool(0).await_ready()
    (line,) = daemon.log.lines("CRD")
    assert "the CRD for nextcloudpools is missing; apply conf/crds.yaml" in line


def test_a_server_that_is_no_api_server_is_not_taken_for_a_missing_crd(daemon, proxy):
    proxy.on("^GET .*/pods", lambda request: request.answer(404, "no such page"))
    daemon.launch()
    assert "cannot watch pods: the API server answered 404" in daemon.await_line("Retrying")


def test_missing_rights_are_said_once_with_their_cure(vacant_lab, daemon, proxy):
    path = "/api/v1/namespaces/default/serviceaccounts/default/token"
    daemon.log_in(
        {"token": vacant_lab.kube.request("POST", path, {})["status"]["token"]}, via=proxy
    )
    daemon.launch()
    eventually(lambda: len(proxy.seen("/nextcloudpools")) >= 3)
    (line,) = daemon.complaints()
    assert "is forbidden" in line
    assert "; apply conf/rbac.yaml" in line
