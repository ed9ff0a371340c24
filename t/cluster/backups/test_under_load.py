"""A backup that is taken while a user works holds all that they had stored before the pause."""

import pytest

from harness import file_cache, servers
from harness.backups import Backups, await_idle, back_up, restore, snapshots
from harness.busy_user import NO_RATE_LIMIT, BusyUser


@pytest.mark.real
@pytest.mark.thorough
@pytest.mark.sampled("a restore")
@pytest.mark.parametrize("storage", ["volume", "s3"])
def test_all_that_was_stored_before_the_pause_comes_back(world, storage):
    spec = {"database": {"managed": True}, "settings": NO_RATE_LIMIT}
    if storage == "s3":
        spec["s3"] = {"credentialsSecret": world.secret(servers.bucket_login(world.lab)).name}
    instance = world.instance(profile=Backups(world).profile.name, **spec).await_ready()
    user = BusyUser(instance)

    with user.working() as ledger:
        backup = back_up(instance).await_success()

    await_idle(instance)
    assert [each["exact"] for each in snapshots(instance)] == [True]
    assert user.holdings != ledger.before_pause()

    restore(instance, backup["snapshot"]).await_success()

    instance.await_ready()
    user.check_restored(ledger.before_pause())
    if storage == "s3":
        assert file_cache.check_bucket_agrees(instance)
    else:
        assert file_cache.check_volume_agrees(instance, user.name)
