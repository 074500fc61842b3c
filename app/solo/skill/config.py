"""The config.json of a model skill."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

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
    try:
        if FILE not in files or not path.is_file() or path.stat().st_size > MAX_BYTES:
            return None, []
        text = path.read_text("utf-8-sig")
        if '"provider"' not in text:
            return None, []
        data = json.loads(text)
    except json.JSONDecodeError as error:
        return None, [_fault(error.lineno, f"{FILE} is not valid JSON: {error.msg}", None)]
    except (OSError, ValueError, RecursionError) as error:
        return None, [Diagnostic("unreadable-config", "warning", FILE, None, f"{FILE} was not read: {error}")]
    if not isinstance(data, dict) or "provider" not in data:
        return None, []
    values = {key: data.get(key) for key in _RULES}
    faults = [
        _fault(_line(text, key), f"`{key}` must be {expected}", f"it is {json.dumps(values[key])}")
        for key, (expected, valid) in _RULES.items()
        if (values[key] is not None or key in ("provider", "model")) and not valid(values[key])
    ]
    if faults:
        return None, faults
    entry = next((name for name in ("skill.py", "index.js") if name in files), None)
    return ModelConfig(**{key: data[key] for key in _RULES if key in data}, entry=entry), []


def _line(text: str, key: str) -> int:
    return text.count("\n", 0, max(text.find(f'"{key}"'), 0)) + 1


def _fault(line: int, message: str, hint: str | None) -> Diagnostic:
    return Diagnostic("invalid-config", "error", FILE, line, message, hint)
