"""Types and checks values by a tool's input schema, and compares that with a skill's table."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from solo.errors import SoloError

Schema = Mapping[str, Any]


def types(schema: object) -> set[str]:
    """Empty when the schema does not say."""
    if not isinstance(schema, Mapping):
        return set()
    named = schema.get("type", [])
    options = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    return {*([named] if isinstance(named, str) else named)}.union(*map(types, options)) - {"null"}


def arguments(flags: Sequence[str], schema: Schema) -> dict[str, Any]:
    """A value is text where the tool takes text, and JSON otherwise. A bare `--name` is true."""
    values: dict[str, Any] = {}
    name = ""
    for word in flags:
        if word.startswith("--"):
            name, equals, text = word[2:].partition("=")
            values[name] = text if equals else True
        else:
            values[name] = word
    for name, text in values.items():
        if text is not True and "string" not in types(schema.get("properties", {}).get(name)):
            with suppress(ValueError):
                values[name] = json.loads(text)
    return values


def check(values: Mapping[str, Any], schema: Schema) -> None:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    known = schema.get("properties", {})
    # An empty registry, so that a `$ref` in the schema is never fetched.
    validator = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    problems = [": ".join([*map(str, error.path), error.message]) for error in validator.iter_errors(values)]
    if known and "additionalProperties" not in schema:
        takes = ", ".join(known)
        problems += [f"it has no parameter {name} (it takes {takes})" for name in values if name not in known]
    if problems:
        raise SoloError("the values do not fit the tool: " + "; ".join(problems))


def disagreements(table: Schema, tool: Schema) -> Iterator[str]:
    ours, theirs = table.get("properties", {}), tool.get("properties", {})
    for name in tool.get("required", ()):
        if name not in ours:
            yield f"the tool requires {name}, which the table lacks"
        elif name not in table.get("required", ()) and "default" not in ours[name]:
            yield f"the tool requires {name}, which the table calls optional"
    for name, row in ours.items():
        if name not in theirs:
            yield f"the table has {name}, which the tool lacks (it takes {', '.join(theirs) or 'nothing'})"
            continue
        given, wanted = types(row), types(theirs[name])
        allowed = theirs[name].get("enum")
        if given and wanted and not given <= wanted | ({"integer"} if "number" in wanted else set()):
            here, there = (" or ".join(sorted(names)) for names in (given, wanted))
            yield f"{name} is {here} in the table, but {there} in the tool"
        elif allowed and (extra := [str(value) for value in row.get("enum", ()) if value not in allowed]):
            yield f"the table allows {', '.join(extra)} for {name}, which the tool does not"
