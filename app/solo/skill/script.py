"""What is known about one bundled script, whatever its language."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from solo.skill.interface import Parser

if TYPE_CHECKING:
    from tree_sitter import Node


class Fault(NamedTuple):
    line: int
    message: str
    certain: bool = True


class Script(NamedTuple):
    fault: Fault | None = None  # its first syntax error
    imports: Mapping[str, int] = {}  # packages it cannot run without, and their lines
    interface: Parser | None = None


def first_error(node: "Node") -> "Node | None":
    if not node.has_error:
        return None
    while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
        node = child
    return node


def fault_at(node: "Node", certain: bool) -> Fault:
    if node.is_missing and node.parent:
        return Fault(node.parent.start_point.row + 1, f"`{node.type}` is missing", certain)
    return Fault(node.start_point.row + 1, "what starts here is incomplete or out of place", certain)
