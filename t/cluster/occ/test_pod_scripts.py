"""What the operator runs in a Nextcloud's pod: with whose rights, and what it leaves behind."""

import pytest

from harness import servers
from harness.instance_probes import AS_ROOT, applied, as_web_user, await_new_pod, set_applied
from harness.volume_faults import Volume
from harness.waiting import eventually

pytestmark = pytest.mark.real

LOCK = "/var/www/html/config/.operator-lock"
MARK = "/var/www/html/config/.operator-tenant"


@pytest.mark.real
def test_links_in_the_config_folder_gain_nothing_and_files_left_by_root_still_work(world):
    claim = world.claim(profile=world.profile({"helm": AS_ROOT}).name).await_ready()
    instance = claim.instance()
    mark = instance.exec("cat", MARK).stdout

    def exists(path):
        return instance.exec("test", "-e", path, check=False).returncode == 0

    as_web_user(instance, "ln", "-sf", "/etc/through-the-mark", MARK)
    claim.nudge().await_ready()
    assert not exists("/etc/through-the-mark")
    assert instance.exec("cat", MARK).stdout == mark

    as_web_user(instance, "ln", "-sf", "/etc/through-the-lock", LOCK)
    claim.nudge()
    eventually(lambda: "Permission denied" in instance.condition("Configured")["message"])
    assert not exists("/etc/through-the-lock")

    as_root = f"chown root: {MARK}; chmod 644 {MARK}; install -m 666 /dev/null {LOCK}.new"
    instance.exec("sh", "-ec", f"{as_root}; mv {LOCK}.new {LOCK}")
    claim.nudge().await_ready()
    assert instance.exec("stat", "-c", "%U", LOCK, MARK).stdout.split() == ["root", "root"]


@pytest.mark.thorough
def test_our_maintenance_mode_stays_ours_until_it_is_off(world):
    instance = world.instance().await_ready()
    volume = Volume(instance)

    instance.occ("maintenance:mode", "--on")
    set_applied(instance, {**applied(instance), "ownsMaintenanceMode": True})
    failed = volume.before("--off", "if ($first) exit(1);")
    instance.nudge()
    volume.await_mark(failed)

    instance.await_ready()
    assert instance.dav("PROPFIND")[0] == 207
    assert "ownsMaintenanceMode" not in applied(instance)


@pytest.mark.real
@pytest.mark.thorough
def test_a_redis_that_is_gone_can_be_switched_off(world):
    instance = world.instance(redis={"enabled": True}).await_ready()
    instance.store_data()

    instance.change(replicas=0).await_phase("Suspended")
    instance.change(redis={"enabled": False}).await_phase("Suspended")
    instance.change(replicas=1).await_ready().check_data()
    assert "redis" not in instance.config()

    redis = servers.redis(world, "secret").await_ready()
    login = world.secret({"host": redis.host, "port": "6380", "password": "secret"})
    instance.change(redis={"enabled": True, "credentialsSecret": login.name}).await_ready()
    instance.change(settings={"system": {"default_phone_region": "DE"}}).await_ready()
    assert redis.host in instance.exec("cat", "/var/www/html/config/config.php").stdout

    pods = instance.incarnation()
    redis.pod.delete()
    eventually(lambda: redis.pod.get() is None)
    await_new_pod(instance.change(redis=None), pods)
    instance.check_data()
    assert not {"redis", "memcache.distributed", "memcache.locking"} & set(instance.config())
