"""The default, the allowed values and the format that a parameter's description states."""

import re
from dataclasses import replace

from solo.skill.markdown import plain
from solo.skill.model import Input
from solo.skill.values import refusal

_DEFAULT = (
    r"(?i)(?:\bdefaults?(?![a-z])(?: value)?(?: is| to)?|默认值?[为是]?)\s*[:：=]?\s*"
    r"""(?:[`"“'「]([^`"”'」]+)|(-?\d+(?:\.\d+)?)(?=\s|[^\x00-\x7f])"""
    r"|([^\s,;，；。()（）]+)(?=\s*(?:$|[,;，；。()（）])|(?<=\.)))"
)
_MARKED_DEFAULT = r"([\w.-]+)`?\s*[(（](?:default|默认)[)）]"
# These describe a default; they are not one.
_NO_DEFAULT = r"(?i)[-—]|none|null|n/a|empty|today|now|无|空|[今当不全所].*"
_CHOICES = (
    r"(?i)(?:\b(?:one of|either|(?:allowed|possible|valid|accepted) values(?: are)?)"
    r"|\b(?:allowed|options|choices|values|enum)(?=\s*:)|可选值|允许值|枚举值?|取值(?!范围)|可选(?=[:：]))"
    r"[为有]?\s*[:：]?\s*((?:(?!default|默认|\.\s|\.$)[^;；。()（）])+)"
)
_ITEM = r"""[`"']?[\w.+-]{0,40}[\w+][`"']?"""
_SEPARATOR = r"[,，、|/]|\bor\b|或者?"
# Without a word that announces them, a list must be set off from the prose and end with it.
_LIST = (
    rf"(?:^|[:：(（])\s*((?:{_ITEM}(?:\s*(?:{_SEPARATOR})){{1,2}}\s*)+{_ITEM})"
    r"\s*(?:$|[,;，；。()（）]|\.(?!\w))"
)
_EXAMPLES = r"(?i)e\.g|example|such as|like|etc|typical|comma|如|等|建议|逗号|YYYY"
_RANGE = r"(?a)(?<![\w.-])(-?\d+(?:\.\d+)?) ?(?:[-–~～]|to|and|到|至) ?(\d+(?:\.\d+)?)(?![\d-])"
_SHAPE = r"(?ia)\b(?:YYYY|HH(?=:))(?:[-/: T]?(?:MM|DD|HH|SS))*\b(?![:.]\w)"


def with_rules(input: Input, text: str, is_date: bool) -> Input:
    choices = _choices(text)
    if choices and not any(refusal(input, choice) for choice in choices):
        return replace(input, kind="choice", choices=choices)
    if input.kind in ("integer", "number"):
        found = re.search(_RANGE, text)
        if not found or float(found[1]) >= float(found[2]) or re.search(_EXAMPLES, text):
            return input
        low, high = (float(number) if "." in number else int(number) for number in found.groups())
        return replace(input, limits=(("minimum", low), ("maximum", high)))
    shapes = {shape.upper() for shape in re.findall(_SHAPE, text)} or ({"YYYY-MM-DD"} if is_date else set())
    # "YYYY-MM-DD or `today`" allows more than the format.
    if len(shapes) != 1 or re.search(r"\bor\b|或", text):
        return input
    if (shape := shapes.pop()) == "YYYY-MM-DD":
        return replace(input, limits=(("format", "date"),))
    pattern = re.sub(r"[YMDHS]+", lambda run: f"[0-9]{{{len(run[0])}}}", shape)
    return replace(input, limits=(("pattern", f"^{pattern}$"),))


def stated_default(description: str, cell: str, is_switch: bool) -> str | None:
    value = plain(cell).strip("\"'")
    if not value and (found := re.search(_MARKED_DEFAULT, description) or re.search(_DEFAULT, description)):
        value = found[found.lastindex or 0]
        value = value.rstrip(".") or value
    if not value or re.fullmatch(_NO_DEFAULT, value):
        return None
    words = {"yes": "true", "on": "true", "是": "true", "no": "false", "off": "false", "否": "false"}
    return words.get(value.lower(), value.lower()) if is_switch else value


def _choices(text: str) -> tuple[str, ...]:
    # A remark on one value, as in "c (Celsius) or f (Fahrenheit)", is not part of the list.
    bare = re.sub(r"(?<=[\w`])\s*[(（][^()（）,，、|/]*[)）]", "", text)
    found = re.search(_CHOICES, text if re.search(_CHOICES, bare) is None else bare)
    if not found:
        found = re.search(_LIST, bare)
        if not found or re.search(_EXAMPLES, text) or not re.search(r"[|:：`(（]", found[0].rstrip("(（")):
            return ()
    items = re.split(rf"{_SEPARATOR}|\band\b|和", found[1])
    choices = tuple(dict.fromkeys(filter(None, (item.strip(" `\"'“”[]") for item in items))))
    is_prose = any(" " in choice or "默认" in choice for choice in choices)
    return choices if len(choices) > 1 and not is_prose else ()
