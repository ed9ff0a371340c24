"""Turns the stand-in chart's values.yaml into a schema that refuses every other key.

Usage: values_schema.py <values.yaml >values.schema.json
"""

import json
import sys

import yaml

# Maps that have a default, yet go to Kubernetes with whatever else a user puts in them.
PASSED_ON = {".dnsConfig", ".nextcloud.strategy"}


def schema_of(default: object, path: str = "") -> dict[str, object]:
    if not isinstance(default, dict) or not default or path in PASSED_ON:
        return {}
    return {
        "type": "object",
        "additionalProperties": False,
        "properties": {key: schema_of(value, f"{path}.{key}") for key, value in default.items()},
    }


if __name__ == "__main__":
    json.dump(schema_of(yaml.safe_load(sys.stdin)), sys.stdout, indent=2)
