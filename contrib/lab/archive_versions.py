"""Prints "VERSION IMAGE" for the Nextcloud images in the archives that 'docker save' wrote.

Usage: archive_versions.py ARCHIVE...
"""

import json
import re
import sys
import tarfile

VERSIONED = re.compile(r".+:(\d+\.\d+\.\d+)(-apache)?")


def tags_in(archive: str) -> list[str]:
    with tarfile.open(archive) as tar:
        manifest = tar.extractfile("manifest.json")
        images = json.load(manifest) if manifest else []
    return [tag for image in images for tag in image.get("RepoTags") or []]


def qualified(image: str) -> str:
    """The name under which containerd keeps an image."""
    first, slash, _ = image.partition("/")
    if not slash:
        return f"docker.io/library/{image}"
    names_registry = "." in first or ":" in first or first == "localhost"
    return image if names_registry else f"docker.io/{image}"


def versions_in(archive: str) -> dict[str, str]:
    problem = f"lab: LAB_NEXTCLOUD_IMAGES: {archive}"
    try:
        matches = [VERSIONED.fullmatch(tag) for tag in tags_in(archive)]
    except OSError as error:
        sys.exit(f"{problem} cannot be read ({error.strerror}); check the path")
    except (KeyError, ValueError, tarfile.TarError):
        sys.exit(f"{problem} is no image archive; name a file that 'docker save' wrote")
    versions = {match[1]: qualified(match[0]) for match in matches if match}
    if not versions:
        sys.exit(f"{problem} names no version; tag the image NAME:33.0.2 or NAME:33.0.2-apache")
    return versions


def main() -> None:
    versions: dict[str, str] = {}
    for archive in sys.argv[1:]:
        versions |= versions_in(archive)
    for version, image in versions.items():
        print(version, image)


if __name__ == "__main__":
    main()
