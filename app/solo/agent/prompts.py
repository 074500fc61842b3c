"""Reads the prompts that an author keeps beside a skill."""

from pathlib import Path
from typing import Any, NamedTuple

from solo.errors import SoloError
from solo.skill.jsonfile import JsonError, read_json
from solo.skill.model import Skill

QUERY_FILES = ("eval_queries.json", "evals/eval_queries.json")
MAX_BYTES = 5_000_000


class Query(NamedTuple):
    query: str
    should_trigger: bool


def read_queries(skill: Skill, file: Path | None = None) -> tuple[str, list[Query]]:
    """Where the queries come from, and the queries."""
    file = file or next((skill.root / name for name in QUERY_FILES if (skill.root / name).exists()), None)
    if file:
        return file.name, [_query(file, number, row) for number, row in enumerate(_rows(file, None), 1)]
    listed = skill.frontmatter.get("trigger")
    phrases = [each for each in (listed if isinstance(listed, list) else [listed]) if _is_text(each)]
    if not phrases:
        raise SoloError(
            f"{skill.name} has no prompts to try. Write eval_queries.json beside {skill.file}, like "
            '[{"query": "Tidy this CSV", "should_trigger": true}]'
        )
    return "the trigger list", [Query(str(phrase), True) for phrase in phrases]


def read_evals(skill: Skill) -> list[str]:
    """The prompts of evals/evals.json, each followed by where its files are."""
    file = skill.root / "evals/evals.json"
    prompts = []
    for number, row in enumerate(_rows(file, "evals") if file.exists() else [], 1):
        if not isinstance(row, dict) or not _is_text(row.get("prompt")):
            raise SoloError(f'{file}: entry {number} needs a "prompt" with text in it.')
        names = row.get("files") or []
        files = [f"Attached: $SKILL_DIR/{name}" for name in (names if isinstance(names, list) else [names])]
        prompts.append("\n".join([row["prompt"], *files]))
    return prompts


def _query(file: Path, number: int, row: object) -> Query:
    if not isinstance(row, dict) or not _is_text(row.get("query")):
        raise SoloError(f'{file}: entry {number} needs a "query" with text in it.')
    if not isinstance(row.get("should_trigger"), bool):
        raise SoloError(f'{file}: entry {number} needs "should_trigger": true or false, without quotes.')
    return Query(row["query"], row["should_trigger"])


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _rows(file: Path, key: str | None) -> list[Any]:
    try:
        data = read_json(file, MAX_BYTES).data
    except JsonError as error:
        raise SoloError(f"{file}:{error.line}: {error}.") from error
    rows = data.get(key) if key and isinstance(data, dict) else data
    if not isinstance(rows, list) or not (rows or key):
        wanted = f"an `{key}` array" if key else "an array with at least one entry"
        raise SoloError(f"{file} must hold {wanted}.")
    return rows
