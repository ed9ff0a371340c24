"""Past a limit comes a refusal that names it, and nobody else notices."""

import gzip
import io
import json
import re
import secrets
import tarfile
from pathlib import Path

import pytest

from harness.catalogue import CHART, Catalogue, Repository, install_each
from harness.chart_servers import Web, WebHandler
from harness.commands import command
from harness.kube import ApiError
from harness.lab import merged, run
from harness.sampling import EVERYTHING
from harness.waiting import eventually
from harness.world import INSTANCE_LABEL

MIB = 1 << 20
TOO_DEEP, TOO_MANY = "is nested more than 256 deep", "has more than 200,000 values"


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


def many_maps(maps):
    """Three bytes each on the wire, and nearly a kilobyte each once they are parsed."""
    return {"a": [{}] * maps}


def peak_memory(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


@pytest.fixture
def one_catalogue(lab, world, tmp_path):
    """With Helm 4 alone."""
    made = Catalogue(lab, world, tmp_path)
    yield made
    lab.start_operator()
    made.clear()


def test_fault_an_object_past_a_limit_is_refused_and_its_kind_still_watched(
    lab, world, one_catalogue
):
    log, catalogue = lab.log(), one_catalogue
    instance = world.instance(replicas=0, helm={"values": {"podAnnotations": {"a": "kept"}}})
    instance.await_phase("Suspended")
    release = instance.status()["helmRelease"]
    deep, wide = {"helm": {"values": nested(600)}}, {"settings": {"system": many_maps(25_000)}}
    instance.change(**deep)
    refused = [
        (instance, f"spec.helm.values {TOO_DEEP}"),
        (world.claim(**wide), f"spec.settings.system {TOO_MANY}"),
        (world.instance(profile=world.profile(deep).name), f"spec.helm.values {TOO_DEEP}"),
        (world.pool(1, wide), f"spec.settings.system {TOO_MANY}"),
        (world.instance(settings={"system": {"a": "x" * MIB}}), "larger than 512 KiB"),
    ]
    order = command(instance, "status", [nested(600)])
    apps = [
        catalogue.install(catalogue.define(), values=nested(600)),
        catalogue.install(catalogue.define(defaultValues=many_maps(25_000))),
    ]

    for each, words in refused:
        assert words in each.await_failure("TooLarge")
    order.await_end("Failed", "TooLarge")
    apps[0].await_failure(f"spec.values {TOO_DEEP}")
    apps[1].await_failure(f"spec.defaultValues {TOO_MANY}")
    assert instance.status()["helmRelease"] == release

    lab.stop_operator()
    lab.start_operator()  # which has to list them all
    instance.change(helm={"values": {"a": None}}, settings={"system": nested(256)})
    instance.await_phase("Suspended")
    assert instance.get()["spec"]["helm"] == {"values": {"podAnnotations": {"a": "kept"}}}
    assert not log.lines("cannot watch") and not log.lines("killing")


def test_fault_layers_that_are_only_too_large_together_are_refused(lab, world):
    lab.configure({"nextcloud": {"tenants": {"allow": ["helm"]}}})
    pool = world.pool(0, {"helm": {"values": {"pools": many_maps(11_000)}}}).await_ready()

    claim = world.claim(pool, helm={"values": {"own": many_maps(11_000)}})

    assert f"spec.helm.values {TOO_MANY}" in claim.await_failure("TooLarge")


def settings_of(count, name_bytes, value_bytes, prefix="k"):
    """Random, so that nothing on their way can compress them."""
    apps = {}
    for n in range(count):
        key = f"{prefix}{n}".ljust(name_bytes, "_")
        apps.setdefault(f"app{n // 128}", {})[key] = secrets.token_urlsafe(value_bytes)[
            :value_bytes
        ]
    return {"settings": {"apps": apps}}


def test_fault_what_could_not_be_stored_is_refused_before_anything_is_made(lab, world):
    audit = lab.audit()
    half = settings_of(20, 8, 15_000)
    refused = [
        (world.pool(1, settings_of(18, 8, 16_000)), "spec.template is larger than 250 KiB"),
        (world.claim(**settings_of(8000, 64, 1)), "larger than 512 KiB"),
        (world.claim(**settings_of(4000, 64, 1)), "names .* larger than 192 KiB"),
        (
            world.claim(profile=world.profile(half).name, **settings_of(20, 8, 15_000, "own")),
            "larger than 512 KiB",
        ),
    ]

    for each, words in refused:
        assert re.search(words, each.await_failure("TooLarge"))
    assert not [each for each in audit.writes() if each["objectRef"]["resource"] == "namespaces"]


def test_fault_a_spec_from_before_the_limits_runs_on_and_cannot_grow(lab, world):
    claim = world.claim(replicas=0)
    claim.await_phase("Suspended")
    instance, large = claim.instance(), settings_of(34, 8, 16_000)

    claim.change(**large).await_failure("TooLarge")
    assert "settings" not in instance.get()["spec"]
    world.instance(replicas=0, **large).await_failure("TooLarge")

    # As an operator with higher limits has left it.
    lab.stop_operator()
    instance.change(**large)
    record = instance.part("ConfigMap", "record")
    setup = {**json.loads(record.get()["data"]["setup"]), **large}
    record.patch(data={"setup": json.dumps(setup)})
    lab.start_operator()

    claim.await_phase("Suspended")
    claim.change(resources={"limits": {"cpu": "3"}}).await_phase("Suspended")
    claim.change(**settings_of(35, 8, 16_000)).await_failure("TooLarge")


@pytest.mark.full_run_only
def test_fault_a_spec_at_all_its_limits_is_stored(world):
    noise = [{"name": f"NOISE_{n}", "value": secrets.token_urlsafe(12_000)} for n in range(15)]
    pool = world.pool(0, {"helm": {"values": {"nextcloud": {"extraEnv": noise}}}})
    before, after = (settings_of(2700, 64, 33, prefix)["settings"] for prefix in "ab")
    claim = world.claim(pool, settings=before).await_ready()

    # While they change, the record has the names of both.
    gone = {app: dict.fromkeys(keys) for app, keys in before["apps"].items()}
    claim.change(settings=merged({"apps": gone}, after)).await_ready()


@pytest.mark.full_run_only
def test_fault_large_objects_that_name_a_pool_or_a_claim_stop_neither(lab, world):
    log, pool = lab.log(), world.pool(0, {"replicas": 0}).await_ready()
    metadata = {
        "labels": {"k8s.bnerd.com/pool": pool.name, "assigned": "false"},
        "annotations": {"k8s.bnerd.com/claim": f"{world.namespace}/files"},
    }
    for _ in range(34):
        world.instance(metadata=metadata, profile="none", **settings_of(64, 8, 16_000))

    pool.change(replicas=1)

    eventually(lambda: log.lines("killing") or pool.status().get("unassigned") == 1)
    assert not log.lines("killing")
    claim = world.claim(pool, name="files")
    claim.await_phase("Suspended")
    assert not log.lines("killing")


def test_fault_many_large_objects_are_listed_in_bounded_memory(lab, world, figure):
    lab.stop_operator()
    # The API server spells each "<" with six bytes, so that 25 of these make a page of 150 MB.
    for n in range(25 if EVERYTHING else 7):
        labels = {"labels": {INSTANCE_LABEL: "none"}}
        world.create(
            "ConfigMap", f"large-{n}", world.namespace, metadata=labels, data={"a": "<" * 10**6}
        )
    # Parsed all at once, these would take 15 MB each.
    for n in range(45 if EVERYTHING else 1):
        spec = {"helm": {"values": many_maps(19_000)}}
        world.create("NextcloudProfile", world.name(f"wide-{n}"), spec={"defaults": spec})

    audit = lab.audit()

    lab.start_operator(ASAN_OPTIONS="quarantine_size_mb=8")

    asked = [each["requestURI"] for each in audit.requests("/api/v1/configmaps?limit=")]
    pages = [int(re.search(r"limit=(\d+)", each)[1]) for each in asked]
    assert min(pages) < 7 < pages[0], "a page that is too large is asked for again in parts"
    peak = peak_memory(lab.operator_pid)
    figure(f"limits: the supervisor's peak while it listed large objects was {peak // MIB} MiB")
    assert peak < (400 if EVERYTHING else 160) * MIB
    world.instance(replicas=0).await_phase("Suspended")
    lab.stop_operator()  # the next test gets the usual options


def test_fault_too_many_apps_or_commands_are_refused_at_apply(world):
    def apps(count):
        return {"custom": {f"app{n}": {} for n in range(count)}}

    instance = world.instance(replicas=0, apps=apps(128))
    command(instance, *["status"] * 64).await_pending("WaitingForInstance")
    with pytest.raises(ApiError, match=r"spec.apps.custom.*at most 128"):
        world.instance(apps=apps(129))
    with pytest.raises(ApiError, match=r"spec.commands.*at most 64"):
        command(instance, *["status"] * 65)
    too_long = command(instance, "status " + "a " * 500_000)
    too_long.await_end("Failed", "InvalidCommand")
    assert "longer than 16 KiB" in too_long.condition("Complete")["message"]


def test_fault_no_character_keeps_a_result_from_being_written(world):
    odd = "\x80 \x85 \u2028 \uffff"
    instance = world.instance(settings={"apps": {"files": {"odd": odd}}}).await_ready()
    # The status has the first 1024 bytes of a command, which here end within a letter.
    long = ["config:app:set", "files", "long", "--value=x" + "€" * 400]

    results = command(instance, "config:app:get files odd", long).await_end("Succeeded")

    assert results[0]["stdoutSnippet"].endswith(f"{odd}\n")
    assert results[1]["command"].startswith("config:app:set files long '--value=x€")


def serve_chart_with_ballast(catalogue, megabytes, compression, ending=b""):
    server = catalogue.serve(versions=["1.0.0"])
    archive = server.folder / "demo-1.0.0.tgz"
    with tarfile.open(archive, "w:gz", compresslevel=compression) as tar:
        tar.add(CHART, "demo")
        for n in range(megabytes):
            entry = tarfile.TarInfo(f"demo/ballast/{n}")
            entry.size = MIB
            tar.addfile(entry, io.BytesIO(bytes(MIB)))
    archive.write_bytes(archive.read_bytes() + ending)
    return catalogue.source(server)


def test_fault_a_chart_too_large_is_refused_packed_or_unpacked(one_catalogue):
    catalogue = one_catalogue
    packed, unpacked, disguised = install_each(
        catalogue,
        serve_chart_with_ballast(catalogue, 33, compression=0),
        serve_chart_with_ballast(catalogue, 101, compression=1),
        serve_chart_with_ballast(catalogue, 101, compression=1, ending=gzip.compress(b"")),
    )

    packed.await_no_source("archive is larger than 32 MiB")
    unpacked.await_no_source("larger than 100 MiB once unpacked")
    assert re.search("unable to load chart|decompressed chart", disguised.await_failure("helm"))


def commit_copies(repository, content, levels):
    """Gives a branch with 10 ** levels copies of a file, in a repository of a few kilobytes."""

    def git(*arguments, given):
        return run("git", "-C", repository.folder, *arguments, input=given).stdout.strip()

    entry = f"100644 blob {git('hash-object', '-w', '--stdin', given=content)}"
    for _ in range(levels):
        tree = git("mktree", given="".join(f"{entry}\t{n}\n" for n in range(10)))
        entry = f"040000 tree {tree}"
    repository.git("branch", f"b{levels}", repository.git("commit-tree", "-m", "Copies", tree))
    return repository.source(ref={"branch": f"b{levels}"})


def test_fault_a_repository_too_large_is_never_checked_out(one_catalogue):
    repository = Repository(one_catalogue.repository)
    cases = [("x" * 2 * MIB, 3, "more than 1 GiB"), ("x", 5, "more than 100,000 files")]
    if EVERYTHING:
        cases.append(("x", 9, "cannot count the repository's files"))
    sources = [commit_copies(repository, content, levels) for content, levels, _ in cases]

    for app, (*_, words) in zip(install_each(one_catalogue, *sources), cases, strict=True):
        app.await_no_source(words)


if EVERYTHING:

    def test_fault_a_download_without_end_runs_out_of_its_own_memory(one_catalogue, monkeypatch):
        def pour(handler):
            handler.send_response(200)
            handler.end_headers()
            for _ in range(8 << 10):
                handler.wfile.write(bytes(MIB))

        monkeypatch.setattr(WebHandler, "do_GET", pour)
        server = one_catalogue.keep(Web(one_catalogue.folder / "endless"))
        app = one_catalogue.install(one_catalogue.define(one_catalogue.source(server)))

        app.await_no_source("helm pull needs more than 4 GiB")
        app.delete()
        eventually(lambda: not app.get())
