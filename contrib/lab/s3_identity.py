#!/usr/bin/python3
"""usage: s3_identity.py FILE KEY ACTION...

Gives KEY these actions in SeaweedFS's list of identities. Without any, it also gets a secret that
nobody knows, since a running server keeps an identity that has left the list.
"""

import json
import secrets
import sys
from pathlib import Path


def main(file: Path, key: str, actions: list[str]) -> None:
    identities = [
        each for each in json.loads(file.read_text())["identities"] if each["name"] != key
    ]
    secret = f"{key}-secret" if actions else secrets.token_hex()
    credentials = [{"accessKey": key, "secretKey": secret}]
    identities.append({"name": key, "credentials": credentials, "actions": actions})
    draft = file.with_suffix(".new")
    draft.write_text(json.dumps({"identities": identities}))
    draft.chmod(0o644)
    draft.replace(file)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
