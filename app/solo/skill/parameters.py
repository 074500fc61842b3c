"""A tool skill's parameter table, in English or Chinese, as inputs and as a JSON Schema."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from markdown_it.token import Token

from solo.skill.markdown import plain
from solo.skill.model import Diagnostic, Input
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
_YES = re.compile(r"yes|y|true|required|是|必[填需须选]|[✓✔✅]\W*", re.I)
_NO = re.compile(r"(?:no|n|false|optional|否|可选|选填|非必填)\b.*|[-—✗❌]?", re.I)
_DEFAULT = re.compile(
    r"""(?:\bdefaults?\b(?: value)?(?: is| to)?|默认值?[为是]?)\s*[:：=]?\s*(?:[`"“'「]([^`"”'」]+)|([^\s,;，；。()（）]+)(?=\s*(?:$|[,;.，；。()（）])|(?<=\d)))""",
    re.I,
)
_CHOICES = re.compile(
    r"(?:\bone of|\b(?:allowed|possible|valid) values(?: are)?|\b(?:allowed|options|choices|values|enum)(?=\s*:)"
    r"|可选值|允许值|枚举值?|取值(?!范围)|可选(?=[:：]))[为有]?\s*[:：]?\s*((?:(?!default|默认)[^;；。()（）])+)",
    re.I,
)
_RANGE = re.compile(
    r"(?<![\w.-])(-?\d{1,15}(?:\.\d+)?) ?(?:[-–~～]|to|and|到|至) ?(\d{1,15}(?:\.\d+)?)(?![\d-])", re.A
)
_SHAPE = re.compile(r"\b(?:YYYY|HH)(?:[-/: T]?(?:MM|DD|HH|SS))*\b", re.I | re.A)


@dataclass(frozen=True)
class Parameter:
    input: Input
    type: str  # in JSON Schema
    line: int


def read_parameters(tokens: Sequence[Token], file: str) -> tuple[list[Parameter] | None, list[Diagnostic]]:
    rows = _table(tokens)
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


def _table(tokens: Sequence[Token]) -> list[tuple[int, list[str]]]:
    """The rows of the first table under a Parameters heading, each with its line."""
    rows: list[tuple[int, list[str]]] = []
    wanted = False
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            wanted = token.tag in ("h1", "h2", "h3") and bool(
                _HEADING.fullmatch(plain(tokens[index + 1].content))
            )
        elif wanted and token.type == "tr_open" and token.map:
            rows.append((token.map[0] + 1, []))
        elif rows and token.type == "inline":
            rows[-1][1].append(token.content)
        elif rows and token.type == "table_close":
            break
    return rows


def _parameter(row: dict[str, str], line: int) -> tuple[Parameter, list[str]]:
    name, written, required = (
        plain(row["name"]).lstrip("-"),
        plain(row["type"]).lower(),
        plain(row["required"]),
    )
    description = row.get("description", "")
    head = re.split(r"\s*[(（]", written)[0]
    type = next((type for type, pattern in _TYPES.items() if re.fullmatch(pattern, head)), None)
    faults = [] if type else [f"the type of `{name}` is unknown ({written}), so it is taken as text"]
    if not (_YES.fullmatch(required) or _NO.fullmatch(required)):
        faults.append(f"whether `{name}` is required must be yes or no, so `{required}` is taken as no")
    kinds: dict[str | None, Any] = {"integer": "integer", "number": "number", "boolean": "switch"}
    kind = kinds.get(type, "file" if head in ("file", "文件") else "text")
    input = Input(name, kind, bool(_YES.fullmatch(required)), description=plain(description))
    if type not in ("array", "object", "boolean"):
        input = _with_rules(input, f"{description}; {row['type']}", head in ("date", "日期"))
    default = _default(row, kind)
    if (
        default
        and (rule := refusal(input, default))
        and not re.search(r"[^\W\d]", default * (kind != "choice"))
    ):
        faults.append(f"the default of `{name}`, {default}, is not {rule}")
    if default and not refusal(input, default):
        input = replace(input, default=default)
    return Parameter(input, type or "string", line), faults


def _with_rules(input: Input, text: str, is_date: bool) -> Input:
    choices = _choices(text)
    if choices and not any(refusal(input, choice) for choice in choices):
        return replace(input, kind="choice", choices=choices)
    if input.kind != "text":
        found = _RANGE.search(text)
        if (
            not found
            or float(found[1]) >= float(found[2])
            or re.search(r"e\.g|example|typical|如|建议", text)
        ):
            return input
        low, high = (float(number) if "." in number else int(number) for number in found.groups())
        return replace(input, limits=(("minimum", low), ("maximum", high)))
    shape = found[0].upper() if (found := _SHAPE.search(text)) else "YYYY-MM-DD" if is_date else None
    if shape == "YYYY-MM-DD":
        return replace(input, limits=(("format", "date"),))
    if shape:
        pattern = re.sub(r"[YMDHS]+", lambda run: f"[0-9]{{{len(run[0])}}}", shape)
        return replace(input, limits=(("pattern", f"^{pattern}$"),))
    return input


def _choices(text: str) -> tuple[str, ...]:
    listed = _CHOICES.search(re.sub(r"\s*[(（](?:default|默认)[)）]", "", text))
    # Without a word that announces them, only `a | b` or a list after a colon is surely all of them.
    bare = re.search(
        r"(?:^|[:：(（])\s*((?:`?[\w.+-]+`?\s*(?:[|/、]|,? or |,|或)\s*)+`?[\w.+-]+`?)\s*(?:$|[.,;，；。()（）])",
        text,
    )
    if not listed and (
        not bare
        or re.search(r"e\.g|example|such as|etc|如|等|YYYY", text)
        or not re.search(r"[|:：`]", bare[0])
    ):
        return ()
    source = re.split(r"\.(?:\s|$)", (listed or bare or [""] * 2)[1])[0]
    items = re.split(r"[,，、|/]|\bor\b|\band\b|或者?", source)
    choices = tuple(dict.fromkeys(filter(None, (item.strip(" `\"'“”[]") for item in items))))
    return choices if len(choices) > 1 and not any(" " in choice for choice in choices) else ()


def _default(row: dict[str, str], kind: str) -> str | None:
    found = _DEFAULT.search(row.get("description", ""))
    marked = re.search(r"([\w.-]+)`?\s*[(（](?:default|默认)[)）]", row.get("description", ""))
    value = plain(row.get("default", "")).strip("\"'") or (marked[1] if marked else None)
    if not value and found:
        value = found[1] or found[2].rstrip(".")
    # These describe a default; they are not one.
    if not value or re.fullmatch(r"[-—]|none|null|n/a|empty|today|now|无|空|[今当].*|不.*", value, re.I):
        return None
    if kind == "switch":
        return {"yes": "true", "是": "true", "no": "false", "否": "false"}.get(value.lower(), value.lower())
    return value
