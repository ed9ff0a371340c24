"""contrib/demo, in a lab of its own and on somebody's cluster."""

import os
import re
import signal
import subprocess
from pathlib import Path

from harness.lab import CHECKOUT, run
from harness.waiting import eventually

DEMO = CHECKOUT / "contrib/demo"


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(process / "cwd").startswith(str(folder)):
                found.append(process.name)
        except OSError:
            continue  # it has ended meanwhile
    return found


def start_demo(*arguments, **environment):
    return subprocess.Popen(
        [DEMO, *arguments],
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def read_until(demo, words):
    text = ""
    while words not in text:
        line = demo.stdout.readline()
        assert line, f"the demo ended early:\n{text}"
        text += line
    return text


def test_the_demo_logs_in_and_keeps_its_lab_on_request(tmp_path):
    kubeconfig = tmp_path / "kubeconfig"
    kubeconfig.write_text("this would fail to load")

    output = run(DEMO, "--keep", env={**os.environ, "KUBECONFIG": str(kubeconfig)}).stdout

    folder = re.search(r"lab down (\S+)", output)[1]
    try:
        assert "STAND-IN" in output
        assert re.search(r"PROPFIND \S+ on \S+: 207", output)
        assert re.search(r"handover, from create until Ready +\d+\.\d\d s", output)
        listing = run(CHECKOUT / "contrib/lab/lab", "run", folder, "kubectl", "get", "nc", "-A")
        assert " Ready " in listing.stdout
        assert kubeconfig.read_text() == "this would fail to load"
    finally:
        run(CHECKOUT / "contrib/lab/lab", "down", folder)


def test_ctrl_c_leaves_nothing_behind():
    with start_demo() as demo:
        folder = re.search(r"in (/tmp/\S+)", read_until(demo, "Filling a pool"))[1]
        assert processes_in(folder)
        # Not in the instant in which bash forks, when it may lose the signal.
        eventually(
            lambda: run("pgrep", "--session", demo.pid, "--full", "^kubectl .* wait ncp/").stdout
        )

        os.killpg(demo.pid, signal.SIGINT)

        assert "Cleaning up" in demo.stdout.read()
    assert demo.returncode == 130
    assert not Path(folder).exists()
    assert not processes_in(folder)


def test_on_a_users_cluster_it_removes_only_what_it_made(lab, world, tmp_path):
    def inventory():
        kinds = ("CustomResourceDefinition", "ClusterRole", "NextcloudPool", "Namespace")
        found = [each["metadata"] for kind in kinds for each in lab.kube.list(kind)]
        return {each["name"] for each in found if "deletionTimestamp" not in each}

    lab.stop_operator()
    config = tmp_path / "operator.yaml"
    config.write_text(lab.original_config.replace(str(lab.folder), str(tmp_path)))
    before = inventory()

    environment = {**os.environ, "KUBECONFIG": str(lab.folder / "kubeconfig")}
    output = run(DEMO, "--context", "lab", "--config", config, env=environment).stdout

    assert "started the operator on this machine" in output
    assert re.search(r"PROPFIND \S+ on \S+: 207", output)
    assert inventory() == before
