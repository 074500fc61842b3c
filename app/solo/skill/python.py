"""Reads a bundled Python script: its syntax, its imports and its command line."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from solo.skill.interface import read_interface
from solo.skill.reading import read, until_changed
from solo.skill.script import Fault, Script

# Syntax that a later Python may accept: nested f-strings, type parameters, t-strings, `except A, B`.
NEWER = r"""\b(?:r?[ft]|[ft]r)["']|^\s*(?:type \w+|(?:async )?(?:def|class) \w+\[|except .*,)"""
# A script that edits or inspects sys.argv may take words that its parser never sees.
TOUCHES_ARGV = rb"in sys\.argv|sys\.argv(\.|\[\d\] *[=!i]| *=)"
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


@until_changed
def python_script(root: Path, file: str) -> Script:
    return read_python(read(f"{root}/{file}"))


def read_python(source: bytes) -> Script:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _read(ast.parse(source), source)
    except SyntaxError as error:
        newer = sys.version_info < (3, 14) and ("f-string" in error.msg or re.search(NEWER, error.text or ""))
        return Script(fault=Fault(error.lineno or 1, error.msg, certain=not newer))
    except (ValueError, TypeError, RecursionError, MemoryError):
        return Script()  # too deep to walk, or with values that argparse itself would refuse


def _read(tree: ast.Module, source: bytes) -> Script:
    statements = list(_statements(tree, guarded=False))
    imports: dict[str, int] = {}
    for statement, guarded in statements:
        for module in () if guarded else _modules(statement):
            if module not in sys.stdlib_module_names:
                imports.setdefault(module, statement.lineno)
    interface = None
    if b"ArgumentParser" in source and not re.search(TOUCHES_ARGV, source):
        interface = read_interface((statement for statement, _ in statements), source)
    return Script(imports=imports, interface=interface)


def _statements(node: ast.AST, guarded: bool) -> Iterator[tuple[ast.stmt, bool]]:
    """Every statement in source order, and whether it may fail or be skipped without harm."""
    if isinstance(node, ast.If):
        guarded |= getattr(getattr(node.test, "left", None), "id", "") != "__name__"
    guarded |= isinstance(node, ast.Try) and bool(node.handlers)
    for block in BLOCKS:
        for child in getattr(node, block, ()):
            if isinstance(child, ast.stmt):
                yield child, guarded
            if hasattr(child, "body") or hasattr(child, "cases"):
                yield from _statements(child, guarded)


def _modules(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name.partition(".")[0] for alias in statement.names]
    if isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
        return [statement.module.partition(".")[0]]
    return []
