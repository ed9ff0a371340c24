"""Whether the files of an instance and their rows in its managed PostgreSQL agree."""

from harness import servers
from harness.busy_user import check_same
from harness.volume_faults import Volume

FILES = """
    SELECT {key}, size FROM oc_filecache JOIN oc_storages ON storage = numeric_id
    WHERE mimetype <> (SELECT id FROM oc_mimetypes WHERE mimetype = 'httpd/unix-directory')"""


def sizes_in(lines):
    return {key: int(size) for key, size in (line.rsplit("|", 1) for line in lines.splitlines())}


def rows(instance, query):
    psql = ["psql", "-At", "-U", "nextcloud", "-c", query]
    return sizes_in(instance.exec(*psql, component="database").stdout)


def check_volume_agrees(instance, user):
    """Of one user's home, with its versions and its trash. Gives the number of files."""
    home = Volume(instance).root / "data" / user
    files = {str(p.relative_to(home)): p.stat().st_size for p in home.rglob("*") if p.is_file()}
    query = f"{FILES.format(key='path')} AND id = 'home::{user}'"
    check_same("rows of files", rows(instance, query), files)
    return len(files)


def check_bucket_agrees(instance, bucket="objects"):
    """Gives the number of objects. Previews are no files, and have no such rows from 33 on."""
    prefix = f":s3:{bucket}/{instance.key}"
    listing = ["lsf", "--format=ps", "--separator=|", "--exclude=urn:oid:preview:*", prefix]
    objects = sizes_in(servers.rclone(instance.lab, *listing))
    check_same("rows of objects", rows(instance, FILES.format(key="'urn:oid:' || fileid")), objects)
    return len(objects)
