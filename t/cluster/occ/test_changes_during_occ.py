"""A spec that changes while the configure job is in a call."""

import pytest

from harness.instance_probes import applied, ask, set_applied
from harness.volume_faults import Volume
from harness.waiting import eventually


@pytest.mark.thorough
def test_the_version_that_a_run_has_noted_outlasts_a_change_of_the_spec(world):
    instance = world.instance().await_ready()
    volume, before = Volume(instance), applied(instance)
    # So that the next run takes the version from the instance, as one after an upgrade does.
    set_applied(instance, {k: v for k, v in before.items() if k not in ("installed", "version")})
    mark = volume.hold("files:cleanup")
    ask(instance, "run-maintenance")
    volume.await_mark(mark)

    instance.change(settings={"apps": {"theming": {"slogan": "Meanwhile"}}})
    volume.mend()

    eventually(lambda: "requests" in applied(instance))
    instance.await_ready()
    assert applied(instance)["version"] == before["version"]
    assert instance.occ("config:app:get", "theming", "slogan") == "Meanwhile"
