"""What a Python script accepts on its command line, read from its argparse calls without running it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

NO_VALUE = {"store_true", "store_false", "store_const", "append_const", "count", "help", "version"}
WORD = re.compile(r"[\w.]+")
NOT_KNOWABLE = {"prefix_chars", "fromfile_prefix_chars"}


class Argument(NamedTuple):
    names: tuple[str, ...]  # its flags, or a positional's name
    least: int = 1  # how many values it takes
    most: int | None = 1
    required: bool = False
    choices: tuple[str, ...] = ()
    type: str | None = None
    help: str = ""

    @property
    def is_flag(self) -> bool:
        return self.names[0].startswith("-")

    @property
    def name(self) -> str:
        return max(self.names, key=len)


@dataclass(eq=False)
class Parser:
    arguments: list[Argument] = field(default_factory=list)
    commands: dict[str, "Parser"] = field(default_factory=dict)
    abbreviates: bool = True
    open: bool = False  # it may accept more than was found
    open_commands: bool = False

    @property
    def flags(self) -> dict[str, Argument]:
        return {name: argument for argument in self.arguments if argument.is_flag for name in argument.names}

    @property
    def positionals(self) -> list[Argument]:
        return [argument for argument in self.arguments if not argument.is_flag]


def read_interface(statements: Iterable[ast.stmt], source: bytes) -> Parser | None:
    """The script's parser, from its statements in source order. None where it cannot be known."""
    reader = _Reader(source.splitlines())
    for statement in statements:
        reader.read(statement)
    return reader.result()


class _Reader:
    def __init__(self, lines: list[bytes]) -> None:
        self.lines = lines
        self.names: dict[str, Parser] = {}  # a group or a set of subparsers stands for its parser
        self.roots: list[Parser] = []
        self.every: list[Parser] = []
        # Arguments that a helper function or a loop adds: any parser may have them.
        self.shared = Parser()
        self.functions: set[str] = set()
        self.given_away: list[tuple[str, Parser]] = []
        self.parsed = False

    def read(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.FunctionDef):
            self.functions.add(statement.name)
            for parameter in statement.args.args:
                self.names.pop(parameter.arg, None)
        elif isinstance(statement, ast.For):
            for target in ast.walk(statement.target):
                self.names.pop(_name(target), None)
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return) and statement.value:
            parser = self.evaluate(statement.value) if self.may_matter(statement) else None
            targets = [statement.target] if isinstance(statement, ast.AnnAssign) else []
            for target in getattr(statement, "targets", targets):
                self.names.pop(_name(target), None)
                if parser and _name(target):
                    self.names[_name(target)] = parser

    def may_matter(self, statement: ast.stmt) -> bool:
        """A look at the text spares walking most of a script."""
        text = b" ".join(self.lines[statement.lineno - 1 : statement.end_lineno]).decode(errors="replace")
        if "add_" in text or "parse_" in text or "ArgumentParser" in text:
            return True
        return bool(self.names) and not self.names.keys().isdisjoint(WORD.findall(text))

    def evaluate(self, node: ast.AST) -> Parser | None:
        if not isinstance(node, ast.Call):
            for child in ast.iter_child_nodes(node):
                self.evaluate(child)
            return self.names.get(_name(node))
        method = _name(node.func).rpartition(".")[2] or getattr(node.func, "attr", "")
        owner = self.evaluate(node.func.value) if isinstance(node.func, ast.Attribute) else None
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        if method == "ArgumentParser":
            self.roots.append(parser := self.new_parser(options))
            return parser
        if method == "add_parser":
            return self.add_command(owner, node, options)
        if method in ("add_subparsers", "add_argument_group", "add_mutually_exclusive_group"):
            return owner
        if method == "add_argument":
            _add_argument(owner or self.shared, node, options)
        elif method.startswith("parse_") and method.endswith("_args"):
            self.parsed = True
            self.shared.open |= "known" in method or not _plain_parse(node)
        else:
            given = map(self.evaluate, [*node.args, *options.values()])
            self.given_away += [(method, parser) for parser in given if parser]
        return None

    def new_parser(self, options: dict[str | None, ast.expr]) -> Parser:
        parser = Parser(abbreviates=_literal(options.get("allow_abbrev")) is not False)
        parser.open = bool(options.keys() & {None, *NOT_KNOWABLE})
        parser.arguments.append(Argument(("-h", "--help"), 0, 0))
        if parents := options.get("parents"):
            for parent in map(self.evaluate, getattr(parents, "elts", [parents])):
                parser.open |= parent is None or parent.open
                parser.arguments += parent.arguments if parent else []
                self.roots = [root for root in self.roots if root is not parent]
        self.every.append(parser)
        return parser

    def add_command(
        self, owner: Parser | None, call: ast.Call, options: dict[str | None, ast.expr]
    ) -> Parser:
        parser = self.new_parser(options)
        aliases = _literal(options["aliases"]) if "aliases" in options else []
        name = _literal(call.args[0] if call.args else options.get("name"))
        if owner and isinstance(name, str) and isinstance(aliases, list | tuple):
            owner.commands |= dict.fromkeys([name, *aliases], parser)
        else:
            (owner or self.shared).open_commands = True
        return parser

    def result(self) -> Parser | None:
        if len(self.roots) != 1 or not self.parsed or self.shared.open:
            return None
        if any(function not in self.functions for function, _ in self.given_away):
            return None  # code in another file adds to it
        for parser in self.every:
            parser.open_commands |= self.shared.open_commands
            parser.arguments[:0] = [
                Argument(a.names, a.least, a.most, help=a.help) for a in self.shared.flags.values()
            ]
            parser.open |= bool(self.shared.positionals)
        return self.roots[0]


def _add_argument(parser: Parser, call: ast.Call, options: dict[str | None, ast.expr]) -> None:
    names = [name for name in map(_literal, call.args) if isinstance(name, str) and name]
    counts = {None: (1, 1), "?": (0, 1), "*": (0, None), "+": (1, None)}
    nargs, action = _literal(options.get("nargs")), _literal(options.get("action"))
    known_count = isinstance(nargs, int) or "nargs" not in options or nargs in ("?", "*", "+")
    if not names or len(names) < len(call.args) or None in options or not known_count:
        parser.open = True
        return
    least, most = (nargs, nargs) if isinstance(nargs, int) else counts[str(nargs) if nargs else None]
    if "action" in options and _name(options["action"]).endswith("BooleanOptionalAction"):
        names += [f"--no-{name[2:]}" for name in names if name.startswith("--")]
        least = most = 0
    elif isinstance(action, str) and action in NO_VALUE:
        least = most = 0
    elif "action" in options and action is None:
        least, most = 0, None
    kind = _name(options["type"]) if "type" in options else "str"
    choices = _literal(options.get("choices"))
    # Any other type may change the value before it is compared with the choices.
    listed = choices if isinstance(choices, list | tuple | set) and kind in ("str", "int") else ()
    required = _literal(options.get("required")) is True if names[0].startswith("-") else least > 0
    help = _literal(options.get("help"))
    parser.arguments.append(
        Argument(tuple(names), least, most, required, tuple(map(str, listed)), kind, str(help or ""))
    )


def _plain_parse(call: ast.Call) -> bool:
    """Whether the parser gets the command line as it is, and not a list that the script has edited."""
    given = ast.unparse(call.args[0]) if call.args else "argv"
    return "argv" in given or given in ("args", "None")


def _name(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _literal(node: ast.expr | None) -> object:
    try:
        return node and ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
