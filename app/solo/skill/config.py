"""The config.json of a model skill."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from solo.skill.jsonfile import JsonError, read_json
from solo.skill.model import Diagnostic, ModelConfig

FILE = "config.json"
MAX_BYTES = 1_000_000

_PROVIDERS = ("claude", "openai", "ollama")
_RULES: dict[str, tuple[str, Callable[[Any], object]]] = {
    "provider": ("claude, openai or ollama", lambda value: value in _PROVIDERS),
    "model": ("the name of a model", lambda value: isinstance(value, str) and value.strip()),
    "base_url": ("an http or https URL", lambda value: str(value).startswith(("http://", "https://"))),
    "max_tokens": ("a whole number above 0", lambda value: type(value) is int and value > 0),
    "temperature": ("a number from 0 to 2", lambda value: type(value) in (int, float) and 0 <= value <= 2),
}


def read_config(root: Path, files: frozenset[str]) -> tuple[ModelConfig | None, list[Diagnostic]]:
    """A config.json without `provider` is just a file, whatever else is wrong with it."""
    path = root / FILE
    if FILE not in files or not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
        return None, []
    try:
        file = read_json(path, MAX_BYTES)
    except JsonError as error:
        if error.text is None:
            return None, [Diagnostic("unreadable-config", "warning", FILE, error.line, str(error))]
        return None, [_fault(error.line, str(error), None)] if '"provider"' in error.text else []
    data = file.data
    if not isinstance(data, dict) or "provider" not in data:
        return None, []
    values = {key: data.get(key) for key in _RULES}
    faults = [
        _fault(file.line(key), f"`{key}` must be {expected}", f"it is {json.dumps(values[key])}")
        for key, (expected, valid) in _RULES.items()
        if (values[key] is not None or key in ("provider", "model")) and not valid(values[key])
    ]
    if faults:
        return None, faults
    entry = next((name for name in ("skill.py", "index.js") if name in files), None)
    return ModelConfig(**{key: data[key] for key in _RULES if key in data}, entry=entry), []


def _fault(line: int, message: str, hint: str | None) -> Diagnostic:
    return Diagnostic("invalid-config", "error", FILE, line, message, hint)
