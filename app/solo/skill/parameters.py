"""A tool skill's parameter table, in English or Chinese, as inputs and as a JSON Schema."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from markdown_it.token import Token

from solo.skill.markdown import parse_blocks, plain
from solo.skill.model import Diagnostic, Input
from solo.skill.remarks import stated_default, with_rules
from solo.skill.values import refusal

_HEADING = re.compile(
    r"\W*(?:\d+\W+)?(?:(?:input )?parameters|inputs|(?:输入)?参数(?:说明|列表)?)\s*(?:[(（/].*)?", re.I
)
_COLUMNS = {
    "name": r"name|param(?:eter)?(?: name)?|argument|参数名?称?|名称",
    "type": r"type|(?:参数|数据)?类型",
    "required": r"required\??|(?:是否)?必[填需须选]",
    "default": r"default(?: value)?|默认值?",
    "description": r"description|notes?|说明|描述",
}
_TYPES = {
    "string": r"str(?:ing)?|text|enum|date|path|file|url|字符串|文本|枚举|日期|文件|路径",
    "integer": r"int(?:eger)?|整数|整型",
    "number": r"number|float|double|decimal|数字|数值|浮点数?|小数",
    "boolean": r"bool(?:ean)?|flag|布尔[值型]?",
    "array": r"(?:array|list|数组|列表).*|\w+\[\]",
    "object": r"object|dict|json|对象",
}
_YES = r"(?i)yes|y|true|required|是|必[填需须选]|[✓✔✅]\W*"
_NO = r"(?i)(?:no|n|false|optional|否|可选|选填|非必填)\b.*|[-—✗❌]?"


@dataclass(frozen=True)
class Parameter:
    input: Input
    type: str  # in JSON Schema
    line: int


def read_parameters(
    tokens: Sequence[Token], lines: list[str], file: str
) -> tuple[list[Parameter] | None, list[Diagnostic]]:
    rows = _table(tokens, lines)
    columns = {
        key: index
        for index, cell in enumerate(rows[0][1] if rows else ())
        for key, pattern in _COLUMNS.items()
        if re.fullmatch(pattern, plain(cell), re.I)
    }
    if not columns.keys() >= {"name", "type", "required"}:
        return None, []
    parameters: dict[str, Parameter] = {}
    diagnostics = []
    for line, cells in rows[1:]:
        row = {key: cells[index][:2000] for key, index in columns.items()}
        parameter, faults = _parameter(row, line)
        if parameter.input.name in parameters:
            faults = [f"`{parameter.input.name}` is listed twice"]
        elif re.fullmatch(r"\w[\w.-]*", parameter.input.name):
            parameters[parameter.input.name] = parameter
        else:
            faults = [f"`{row['name']}` is not one parameter's name, so the row is left out"]
        diagnostics += [Diagnostic("invalid-parameter", "warning", file, line, fault) for fault in faults]
    return list(parameters.values()), diagnostics


def as_schema(parameters: Sequence[Parameter]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {parameter.input.name: dict(_keywords(parameter)) for parameter in parameters},
        "required": [parameter.input.name for parameter in parameters if parameter.input.required],
        "additionalProperties": False,
    }


def _keywords(parameter: Parameter) -> Iterator[tuple[str, Any]]:
    input = parameter.input
    convert: Any = {"integer": int, "number": float, "boolean": "true".__eq__}.get(parameter.type, str)
    yield "type", parameter.type
    if input.description:
        yield "description", input.description
    if input.choices:
        yield "enum", [convert(choice) for choice in input.choices]
    if input.default is not None and parameter.type not in ("array", "object"):
        yield "default", convert(input.default)
    yield from input.limits


def _table(tokens: Sequence[Token], lines: list[str]) -> list[tuple[int, list[str]]]:
    """The rows of the first table under the first Parameters heading, each with its line."""
    headings = [(a.map[0], b.content) for a, b in pairwise(tokens) if a.type == "heading_open" and a.map]
    sections = pairwise([*headings, (len(lines), "")])
    start, end = next(((a, b) for (a, title), (b, _) in sections if _HEADING.fullmatch(plain(title))), (0, 0))
    rows: list[tuple[int, list[str]]] = []
    for token in parse_blocks("\n".join(lines[start:end]), start + 1, tables=True) if end else ():
        if token.type == "tr_open" and token.map:
            rows.append((token.map[0] + 1, []))
        elif rows and token.type == "inline":
            rows[-1][1].append(token.content)
        elif token.type == "table_close":
            break
    return rows


def _parameter(row: dict[str, str], line: int) -> tuple[Parameter, list[str]]:
    name = plain(row["name"]).lstrip("-")
    written, required = plain(row["type"]).lower(), plain(row["required"])
    description = row.get("description", "")
    head = re.split(r"\s*[(（]", written)[0]
    type = next((type for type, pattern in _TYPES.items() if re.fullmatch(pattern, head)), None)
    faults = [] if type else [f"the type of `{name}` is unknown ({written}), so it is taken as text"]
    if not (re.fullmatch(_YES, required) or re.fullmatch(_NO, required)):
        faults.append(f"whether `{name}` is required must be yes or no, so `{required}` is taken as no")
    kinds: dict[str | None, Any] = {"integer": "integer", "number": "number", "boolean": "switch"}
    kind = kinds.get(type, "file" if head in ("file", "文件") else "text")
    input = Input(name, kind, bool(re.fullmatch(_YES, required)), description=plain(description))
    if type not in ("array", "object", "boolean"):
        input = with_rules(input, f"{description}; {row['type']}", head in ("date", "日期"))
    default = stated_default(description, row.get("default", ""), kind == "switch")
    if default and not (rule := refusal(input, default)):
        input = replace(input, default=default)
    # Other words, such as "auto" for a number, describe a default and are not one.
    elif default and (input.choices or default[0].isdigit()):
        faults.append(f"the default of `{name}`, {default}, is not {rule}")
    return Parameter(input, type or "string", line), faults
