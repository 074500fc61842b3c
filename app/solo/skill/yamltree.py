"""YAML as people type it: scalars keep their source text, and containers know their lines."""

import re
from typing import Any

import yaml

MAX_DEPTH = 50
MAX_SIZE = 5_000_000  # characters once aliases are expanded, counting ten for each node

_TOO_DEEP = f"the YAML nests deeper than the limit of {MAX_DEPTH} levels"
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class YamlError(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.message = message
        self.line = line


class YamlLimit(YamlError):
    pass


class YamlMap(dict[str, Any]):
    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}  # of each key
        self.plain: set[str] = set()  # keys whose value is an unquoted scalar, which other readers may type
        self.blocks: set[str] = set()  # keys whose value is a | or > block, which starts on the next line
        self.duplicates: list[tuple[str, int]] = []  # the last value wins


class YamlList(list[Any]):
    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line = line
        self.lines: list[int] = []  # of each item
        self.plain: set[int] = set()  # the indexes of unquoted scalars


def read_yaml(text: str, first_line: int = 1) -> Any:
    """Returns a YamlMap, a YamlList, a str, or None for an absent value. Raises YamlError."""
    try:
        return _build(text, first_line)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # libyaml reads ahead, and may meet its own limit first
            raise YamlLimit(_TOO_DEEP, first_line) from None
        # An unclosed quote or bracket is found at the end of the text, far from its cause.
        unclosed = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
        mark = error.context_mark if unclosed else error.problem_mark
        message = " ".join(filter(None, (error.problem, error.context)))
        row = mark.line if mark else 0
        cause = _unseen(text, row)
        raise YamlError(f"{cause} ({message})" if cause else message, first_line + row) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode().count(b"\n", 0, error.position)
        raise YamlError(error.reason, line) from None


def _unseen(text: str, row: int) -> str | None:
    """A cause that looks like a space in an editor. After a key, it only trips the parser a line later."""
    lines = text.split("\n")[max(row - 1, 0) : row + 1]
    if lines and re.match(r" *\t", lines[-1]):
        return "this line is indented with a tab, and YAML takes only spaces"
    if any(re.match(r"[ -]*(?:\w+:)?[\xa0\u3000]", line) for line in lines):
        return "this line or the one above has a no-break or full-width space where YAML needs a plain one"
    return None


class _Open:
    """A container whose end has not been read yet."""

    def __init__(self, value: YamlMap | YamlList, anchor: str | None, size: int) -> None:
        self.value = value
        self.anchor = anchor
        self.size_before = size
        self.key: tuple[str, int] | None = None

    def add(self, item: Any, line: int, style: str | None = None) -> None:
        """`style` is a scalar's quote or block mark, and empty for a plain one."""
        if isinstance(self.value, YamlList):
            if style == "":
                self.value.plain.add(len(self.value))
            self.value.append(item)
            self.value.lines.append(line)
        elif self.key is None:
            if isinstance(item, YamlMap | YamlList):
                raise YamlError("found a list or a mapping where a key should be", line)
            self.key = (item or "", line)
        else:
            _put(self.value, *self.key, item, style)
            self.key = None


def _put(mapping: YamlMap, key: str, line: int, item: Any, style: str | None) -> None:
    if key == "<<" and isinstance(item, YamlMap):
        mapping.update(item | mapping)
        mapping.lines = item.lines | mapping.lines
        return
    # A merged key stands above the mapping, and may be overridden.
    if mapping.lines.get(key, 0) >= mapping.line:
        mapping.duplicates.append((key, line))
    mapping[key] = item
    mapping.lines[key] = line
    if style == "":
        mapping.plain.add(key)
    elif style in ("|", ">"):
        mapping.blocks.add(key)


def _build(text: str, first_line: int) -> Any:
    # Events, not nodes: libyaml's composer recurses in C, and the limits must act before it would.
    documents = YamlList()
    stack = [_Open(documents, None, 0)]
    anchors: dict[str | None, tuple[Any, int]] = {}
    size = 0
    for event in yaml.parse(text, _Loader):
        line = first_line + (event.start_mark.line if event.start_mark else 0)
        size += 10
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.value or event.style else None
            size += len(event.value)
            anchors[event.anchor] = (value, len(event.value))
            stack[-1].add(value, line, event.style or "")
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise YamlError(f"found an undefined alias *{event.anchor}", line)
            value, expanded = anchors[event.anchor]
            size += expanded
            stack[-1].add(value, line)
        elif isinstance(event, yaml.CollectionStartEvent):
            kind = YamlMap if isinstance(event, yaml.MappingStartEvent) else YamlList
            stack.append(_Open(kind(line), event.anchor, size))
        elif isinstance(event, yaml.CollectionEndEvent):
            done = stack.pop()
            anchors[done.anchor] = (done.value, size - done.size_before)
            stack[-1].add(done.value, done.value.line)
        if len(stack) > MAX_DEPTH + 1:
            raise YamlLimit(_TOO_DEEP, line)
        if size > MAX_SIZE:
            message = f"the YAML and its aliases expand past the limit of {MAX_SIZE:,} characters"
            raise YamlLimit(message, line)
    if len(documents) > 1:
        raise YamlError("found a second YAML document", documents.lines[1])
    return documents[0] if documents else None
