"""Earlier releases of the operator, taken from git: their programs, their files, their manual."""

import fcntl
import os
import re
import shlex
import shutil
from pathlib import PurePath

import pytest
import yaml

from harness.daemon import WORKERS
from harness.lab import CHECKOUT, run

PROGRAMS = ("nextcloud-operator", *WORKERS, "kubectl-nextcloud")
QUICKLY = {**os.environ, "CFLAGS": "-O0", "MAKEFLAGS": f"--jobs={os.cpu_count()}"}


class Release:
    def __init__(self, commit):
        self.commit, self.name = commit, commit[:7]
        self.folder = CHECKOUT / ".build/releases" / self.name
        self.tree = self.folder / "tree"

    def unpack(self):
        """Provides `tree`. A tarball has no history to ask, but a clone can be given it."""
        if not (CHECKOUT / ".git").exists():
            pytest.skip(f"release {self.name} comes from git, and this tree is no clone")
        if self._git("cat-file", "-e", self.commit, check=False).returncode != 0:
            pytest.fail(
                f"this clone lacks the commit {self.commit}; run git fetch --unshallow",
                pytrace=False,
            )
        self._provide(self.tree, self._extract)
        return self

    def build(self):
        """Returns the folder that holds its programs."""
        return self._provide(self.folder / "bin", self._compile)

    @staticmethod
    def _git(*arguments, **options):
        return run("git", "-C", CHECKOUT, *arguments, **options)

    def _provide(self, folder, fill):
        """Fills a folder once, however many tests ask at a time and wherever one was cut off."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                draft = folder.with_suffix(".draft")
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
        return folder

    def _extract(self, folder):
        archive = folder / "archive.tar"
        self._git("archive", "--output", archive, self.commit)
        run("tar", "--extract", "--no-same-owner", "--file", archive, cwd=folder)
        archive.unlink()

    def _compile(self, folder):
        source = folder / "source"
        shutil.copytree(self.tree, source, symlinks=True)
        run("autoreconf", "--install", cwd=source)
        run("./configure", "--disable-dependency-tracking", cwd=source, env=QUICKLY)
        run("make", *PROGRAMS, cwd=source, env=QUICKLY)
        for program in PROGRAMS:
            (source / program).rename(folder / program)
        shutil.rmtree(source)


# A new release is one more row, and a run of test_release.py with SAVE_RECORDS=1.
RELEASES = [
    Release("11a086315106a0b054c1184dd37721097556762e"),
]


class Manual:
    """What a release told its users to write. `names` replaces words in its examples."""

    def __init__(self, release, names=None):
        self.tree, self.names = release.tree, names or {}

    def read(self, path):
        text = (self.tree / path).read_text()
        return text.replace("\\-", "-") if re.search(r"\.\d", PurePath(path).name) else text

    def _blocks(self, language):
        for page in (self.tree / "README.md", *sorted(self.tree.glob("docs/*.md"))):
            for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text()):
                for word, name in self.names.items():
                    block = re.sub(rf"\b{re.escape(word)}\b", name, block)
                yield block

    def _documents(self):
        piped = [
            text
            for block in self._blocks("sh")
            for text in re.findall(r"(?ms) apply -f - <<END\n(.*?)^END$", block)
        ]
        return [
            each for text in (*self._blocks("yaml"), *piped) for each in yaml.safe_load_all(text)
        ]

    def examples(self, what):
        """The YAML of one of our kinds, or of one of the sorts that `sort_of` tells apart."""
        found = [each for each in self._documents() if sort_of(each) == what]
        assert found, f"the manual shows no {what}"
        return found

    def plugin_commands(self):
        """The words after `kubectl nextcloud`, each command once."""
        lines = re.findall(r"(?m)^kubectl nextcloud (.*)$", "".join(self._blocks("sh")))
        return list(dict.fromkeys(tuple(shlex.split(line, comments=True)) for line in lines))

    def sample_configuration(self, with_optional_keys=False):
        text = self.read("conf/nextcloud-operator.yaml")
        return re.sub(r"(?m)^( *)#(?=[a-z])", r"\1", text) if with_optional_keys else text

    def metrics(self):
        """The names of each metric's labels. After a colon, the table goes on with values."""
        rows = re.findall(r"(?m)^\| `([a-z_]+)` \|([^|]*)\|", self.read("docs/monitoring.md"))
        return {name: set(re.findall(r"`(\w+)`", cell.partition(":")[0])) for name, cell in rows}


def sort_of(document):
    if "kind" in document:
        return document["kind"]
    marks = {
        "spec": "part of a spec",
        "source": "chart source",
        "image": "chart values",
        "applications": "configuration",
    }
    sorts = [sort for key, sort in marks.items() if key in document]
    assert sorts, f"no test knows what to do with this example: {document}"
    return sorts[0]
