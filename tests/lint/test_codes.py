"""Holds docs/diagnostics.md to the codes in the source."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCUMENTED = re.findall(r"^\| `([a-z0-9-]+)` \|", (ROOT / "docs/diagnostics.md").read_text("utf-8"), re.M)
REPORTERS = re.compile(r"Diagnostic\(|Misuse\(|\bFaults\b")
# Other hyphenated words in the modules that report: keys, packages and the like.
NOT_CODES = re.compile(
    r"utf-8-sig|claude-code|mcp-server|\w*allowed-tools|argument-hint|user-invocable|disable-model-invocation"
    r"|scikit-\w+|google-api-python-client"
)
# These are put together from a contract field's name.
BUILT = {f"missing-{key}" for key in ("trigger", "scope", "requires")}
BUILT |= {f"invalid-{key}" for key in ("trigger", "requires", "constraints", "provides")}


def codes_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and re.fullmatch(r"[a-z]+(-[a-z0-9]+)+", str(node.value)):
            yield node.value
        elif isinstance(node, ast.Call) and re.search(
            r"Diagnostic|_Unreadable|\.(report|refuse)$", ast.unparse(node.func)
        ):
            yield from (first.value for first in node.args[:1] if isinstance(first, ast.Constant))


def test_every_code_has_one_entry_and_every_entry_a_code():
    sources = [path.read_text("utf-8") for path in (ROOT / "app/solo").rglob("*.py")]
    found = {code for source in sources if REPORTERS.search(source) for code in codes_in(source)}
    assert sorted(DOCUMENTED) == sorted({code for code in found if not NOT_CODES.fullmatch(code)} | BUILT)
