#!/usr/bin/python3
"""Prints the field reference, docs/reference.md, from the CRDs in the file that it is given."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Schema = dict[str, Any]

INTRODUCTION = """\
# Field reference

Generated from `conf/crds.yaml` by `contrib/reference.py`. Every kind is in
`k8s.bnerd.com/v1alpha1`, and `kubectl explain` shows the same text."""


def type_of(schema: Schema) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if schema.get("x-kubernetes-int-or-string"):
        return "string or integer"
    if schema.get("type") == "array":
        return f"list of {type_of(schema['items'])}"
    if "additionalProperties" in schema:
        return f"map of {type_of(schema['additionalProperties'])}"
    return str(schema.get("type", "any"))


def children_of(schema: Schema) -> tuple[str, Schema]:
    """The fields below a schema, and what stands between its name and theirs."""
    if "items" in schema:
        return "[].", schema["items"]
    if "additionalProperties" in schema:
        return ".KEY.", schema["additionalProperties"]
    return ".", schema


def rows(prefix: str, schema: Schema, instance_spec: Schema) -> Iterator[str]:
    """Leaves out the fields that are the same as in `instance_spec`, and names them instead."""
    fields = schema.get("properties", {})
    shared = [name for name in sorted(fields) if instance_spec.get(name) == fields[name]]
    if shared:
        names = ", ".join(f"`{name}`" for name in shared)
        yield f"| `{prefix}`... | | {names}: as in a [NextcloudInstance](#nextcloudinstance). |"
    for name in sorted(fields.keys() - set(shared)):
        field = fields[name]
        required = "Required. " if name in schema.get("required", []) else ""
        text = field["description"].replace("*", r"\*")
        yield f"| `{prefix}{name}` | {type_of(field)} | {required}{text} |"
        joint, below = children_of(field)
        yield from rows(f"{prefix}{name}{joint}", below, instance_spec)


def root_of(definition: Schema) -> Schema:
    root: Schema = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    return root


def section(definition: Schema, instance_spec: Schema) -> Iterator[str]:
    names, root = definition["spec"]["names"], root_of(definition)
    scope = "Namespaced" if definition["spec"]["scope"] == "Namespaced" else "Cluster-wide"
    yield f"\n## {names['kind']}\n"
    yield f"{root['description']} {scope}; short name `{names['shortNames'][0]}`.\n"
    yield "| Field | Type | Meaning |\n|---|---|---|"
    yield from rows("", root, instance_spec)


def main(path: str) -> None:
    instance, *others = yaml.safe_load(Path(path).read_text())["items"]
    print(INTRODUCTION, *section(instance, {}), sep="\n")
    for other in others:
        print(*section(other, root_of(instance)["properties"]["spec"]["properties"]), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
