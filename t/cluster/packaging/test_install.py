"""`make install` and `make distcheck`, and what they install, with the source gone."""

import os
import re
import shlex
import shutil
import tarfile
from types import SimpleNamespace

import yaml

from harness.daemon import WORKERS
from harness.lab import CHECKOUT, run

QUICKLY = {**os.environ, "CFLAGS": "-O0", "MAKEFLAGS": f"--jobs={os.cpu_count()}"}


def clone_this_tree(folder):
    """As it is now, committed or not, and also if it came from a tarball."""
    git = ["git", "--git-dir", folder / "origin", "--work-tree", CHECKOUT]
    run(*git, "init")
    run(*git, "add", "--all")
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "All")
    run("git", "clone", folder / "origin", folder / "clone")
    return folder / "clone"


def files_below(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def install_twice(folder):
    """Gives the prefixes of an install from a clone and of one from its tarball."""
    source, build, prefix = clone_this_tree(folder), folder / "build", folder / "prefix"
    tracked = run("git", "ls-files", cwd=source).stdout.split()
    build.mkdir()
    run("autoreconf", "--install", cwd=source)
    run(source / "configure", f"--prefix={prefix}", cwd=build, env=QUICKLY)
    run("make", "install", cwd=build, env=QUICKLY)

    # That variable names a target for distcheck's own build, which so need not be done again.
    keep = f"AM_DISTCHECK_DVI_TARGET=install DESTDIR={folder}/staged"
    run("make", "distcheck", keep, cwd=build, env=QUICKLY)
    (tarball,) = build.glob("*.tar.gz")
    with tarfile.open(tarball) as archive:
        assert set(tracked) <= {name.partition("/")[2] for name in archive.getnames()}

    run("make", "install", f"DESTDIR={folder}/undone", cwd=build)
    run("make", "uninstall", f"DESTDIR={folder}/undone", cwd=build)
    assert not files_below(folder / "undone")
    assert not run("git", "status", "--porcelain", cwd=source).stdout

    shutil.rmtree(source)
    shutil.rmtree(build)
    (moved,) = folder.glob("staged/**/_inst")
    assert files_below(moved) == files_below(prefix)
    return prefix, moved


def read_unit(prefix):
    path = prefix / "lib/systemd/system/nextcloud-operator.service"
    lines = re.findall(r"(?m)^(\w+)=(.*)$", path.read_text())
    return SimpleNamespace(path=path, all=lambda key: [v for k, v in lines if k == key])


def check_unit(prefix, tmp_path):
    unit = read_unit(prefix)
    pages = {**os.environ, "MANPATH": str(prefix / "share/man")}
    verified = run("systemd-analyze", "verify", "--recursive-errors=no", unit.path, env=pages)
    assert "nextcloud-operator" not in verified.stderr  # an unknown key is only a warning
    assert not unit.all("ProcSubset")  # it would hide the boot id, which names the lease's holder
    run("systemd-analyze", "security", "--offline=true", "--threshold=15", unit.path)

    (tmp_path / "root/etc").mkdir(parents=True)
    run("systemd-sysusers", "--root", tmp_path / "root", *prefix.glob("lib/sysusers.d/*"))
    assert (tmp_path / "root/etc/passwd").read_text().split(":")[:1] == unit.all("User")


def keys_of(section, prefix=""):
    for key, value in section.items():
        if isinstance(value, dict) and not prefix.endswith(".instanceNamespace."):  # free maps
            yield from keys_of(value, f"{prefix}{key}.")
        else:
            yield re.sub(r"^workers\.[^.]+", "workers.WORKER", prefix + key)


def check_manual(prefix):
    def page(section, name):
        environment = {**os.environ, "MANPATH": str(prefix / "share/man"), "MANWIDTH": "200"}
        shown = run("man", "--warnings=w", "--no-hyphenation", section, name, env=environment)
        assert not shown.stderr
        assert not re.search(r"@\w+@", shown.stdout)
        return shown.stdout

    usage = run(prefix / "bin/nextcloud-operator", "--help").stdout
    options = set(re.findall(r"(?m)^ +(--[-\w]+)", usage))
    assert set(re.findall(r"(?m)^ {7}(--[-\w]+)", page(8, "nextcloud-operator"))) == options

    sample = (prefix / "share/nextcloud-operator/nextcloud-operator.yaml").read_text()
    keys = set(keys_of(yaml.safe_load(re.sub(r"(?m)^( *)#(?=[a-z])", r"\1", sample))))
    described = page(5, "nextcloud-operator.yaml").partition("\nKEYS\n")[2].partition("\nEXAMPLE")
    assert set(re.findall(r"(?m)^ {7}([a-z][.\w]+)(?: \(.*\))?$", described[0])) == keys


def hand_over(world, daemon, prefix):
    for worker in WORKERS:
        for pid in daemon.workers(worker):
            assert os.readlink(f"/proc/{pid}/exe").startswith(f"{prefix}/libexec/")
    pool, host = world.pool(1).await_ready(), world.host()
    claim = world.claim(pool, ingress={"host": host}).await_ready()
    assert claim.instance().dav("PROPFIND", login=claim.login(), host=host)[0] == 207


def start_as_the_unit_does(daemon, prefix):
    """Gives a function that reloads it so too, and tells whether that succeeded."""
    unit, etc = read_unit(prefix), prefix / "etc/nextcloud-operator"
    etc.mkdir(parents=True)
    (etc / "operator.yaml").symlink_to(daemon.config_file)
    (etc / "kubeconfig").symlink_to(daemon.kubeconfig)
    daemon.program, *daemon.arguments = shlex.split(*unit.all("ExecStart"))
    daemon.start()

    def reload():
        lines = [
            each.replace("$MAINPID", str(daemon.process.pid)) for each in unit.all("ExecReload")
        ]
        return all(
            run(*shlex.split(line), check=False, env=daemon.environment).returncode == 0
            for line in lines
        )

    return reload


# One test, so that the two builds are made once however the tests are shared out.
def test_installed_from_a_clone_and_from_its_tarball_it_hands_over(daemon_world, daemon, tmp_path):
    from_clone, from_tarball = install_twice(tmp_path)
    check_unit(from_clone, tmp_path)
    check_manual(from_clone)

    reload = start_as_the_unit_does(daemon, from_clone)
    hand_over(daemon_world, daemon, from_clone)
    daemon.configure(timers={"drift": "never"})
    assert not reload()
    daemon.configure(timers={"drift": "1m"})
    assert reload()
    daemon.await_line("reloaded the configuration")
    daemon.stop()

    daemon.program = from_tarball / "bin/nextcloud-operator"
    daemon.start()
    hand_over(daemon_world, daemon, from_tarball)
