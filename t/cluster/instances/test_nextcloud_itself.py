"""What backups rely on in Nextcloud itself. Run on the real one, it keeps the stand-in honest."""

import json

import pytest

from harness.broken_upgrade import BREAK_UPGRADE, COMPLAINT
from harness.volume_faults import Volume
from harness.waiting import eventually

pytestmark = [pytest.mark.real, pytest.mark.thorough]

S3 = {"endpoint": "http://10.200.0.1:8333", "accessKey": "lab", "secretKey": "lab-secret"}


def test_in_a_bucket_only_the_database_knows_a_files_name(lab, world):
    lab.add("s3")
    secret = world.secret({**S3, "bucket": "objects"})
    instance = world.instance(database={"managed": True}, s3={"credentialsSecret": secret.name})
    config = instance.await_ready().config()

    def query(sql):
        words = ("psql", "-At", "-U", "nextcloud", "-c", sql)
        return instance.exec(*words, component="database").stdout.strip()

    def ask_bucket(method, file_id):
        url = f"{S3['endpoint']}/objects/{config['objectstore']['arguments']['objectPrefix']}"
        signed = ("--aws-sigv4", "aws:amz:us-east-1:s3", "--user", "lab:lab-secret")
        unsigned_body = ("--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD")
        url = url.replace("urn:oid:", "urn%3Aoid%3A") + file_id
        return lab.run("curl", "--fail", *signed, *unsigned_body, "-X", method, url).stdout

    assert config["dbuser"] == "oc_admin"
    assert query("select tableowner from pg_tables where tablename = 'oc_users'") == "oc_admin"
    assert "object::store:amazon::objects" in query("select id from oc_storages").split()

    assert instance.dav("MKCOL", "folder")[0] == 201
    assert instance.dav("PUT", "folder/a.txt", body="one")[0] == 201
    file_id = query("select fileid from oc_filecache where path = 'files/folder/a.txt'")
    assert ask_bucket("GET", file_id) == "one"
    assert instance.dav("PUT", "folder/a.txt", body="two")[0] == 204
    assert ask_bucket("GET", file_id) == "two"
    assert not list(Volume(instance).root.glob("data/**/a.txt"))

    ask_bucket("DELETE", file_id)
    instance.occ("files:scan", "--all")
    assert instance.dav("GET", "folder/a.txt")[0] == 503
    assert "a.txt" in instance.dav("PROPFIND", "folder")[1]


def test_a_scan_a_pause_by_file_and_an_upgrade_that_fails(world):
    instance = world.instance().await_ready()
    instance.store_data()
    root = Volume(instance).root
    (kept,) = root.glob("data/*/files/kept.txt")

    def listed():
        listing = instance.dav("PROPFIND")[1]
        return [name for name in ("kept.txt", "found.txt") if name in listing]

    kept.rename(kept.with_name("found.txt"))
    assert listed() == ["kept.txt"]
    instance.occ("files:scan", "--all")
    assert listed() == ["found.txt"]

    pause = root / "config/zz.config.php"
    pause.write_text("<?php $CONFIG = ['maintenance' => true];")
    pause.chmod(0o644)
    eventually(lambda: instance.dav("GET", "found.txt")[0] == 503)
    assert json.loads(instance.http("GET", "/status.php")[1])["maintenance"]
    assert "Updated data-fingerprint" in instance.occ("maintenance:data-fingerprint")
    assert "'maintenance' => true" in (root / "config/config.php").read_text()
    pause.unlink()
    instance.occ("maintenance:mode", "--off")

    script = f"{BREAK_UPGRADE}\nphp /var/www/html/occ upgrade"
    upgrade = instance.exec("sh", "-c", script, check=False)
    assert (upgrade.returncode, COMPLAINT in upgrade.stdout) == (5, True)
    assert "'maintenance' => true" in (root / "config/config.php").read_text()
