"""Reads the JSON files that authors write by hand, and says what is wrong with one."""

import json
from pathlib import Path
from typing import Any, NamedTuple


class JsonError(Exception):
    def __init__(self, message: str, line: int = 1, text: str | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.text = text  # None unless the fault is one of syntax


class JsonFile(NamedTuple):
    data: Any
    text: str

    def line(self, key: str) -> int:
        return self.text.count("\n", 0, max(self.text.find(f'"{key}"'), 0)) + 1


def read_json(path: Path, limit: int) -> JsonFile:
    try:
        if not path.is_file() or path.stat().st_size > limit:
            raise JsonError(f"must be a file within the limit of {limit // 10**6} MB")
        text = path.read_text("utf-8-sig")
        return JsonFile(json.loads(text), text)
    except json.JSONDecodeError as error:
        raise JsonError(f"not valid JSON: {_cause(error)}", error.lineno, error.doc) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise JsonError(f"not UTF-8 at byte {error.start}; save it as UTF-8", line) from None
    except (OSError, ValueError, RecursionError) as error:
        raise JsonError(f"cannot be read: {error}") from None


def _cause(error: json.JSONDecodeError) -> str:
    """For the usual slips, the parser only says what it expected."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "the file is empty"
    if rest.startswith(("//", "/*", "#")):
        return "comments are not allowed"
    if "trailing comma" in error.msg or (before.endswith(",") and rest.startswith(("}", "]"))):
        return "remove the comma after the last item"
    if rest.startswith("```"):
        return "remove the Markdown fence around it"
    return f"{error.msg} (column {error.colno})"
