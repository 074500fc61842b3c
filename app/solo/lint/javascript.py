"""Reads a bundled JavaScript file: its syntax and its imports."""

import functools
import re

import tree_sitter_javascript
from tree_sitter import Language, Parser

from solo.skill.script import Script, fault_at, first_error

IMPORT = re.compile(
    r"""^(?:(?:import|export)\b[^'";]{0,500}\bfrom |import |(?:const|let|var)\b[^'";]{0,500}\brequire\()"""
    r"""['"](@[\w.-]+/[\w.-]+|\w[\w.-]*)['"/]""",
    re.M,
)
BUILT_IN = """assert async_hooks buffer child_process cluster console constants crypto dgram dns events
fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
diagnostics_channel stream string_decoder timers tls tty url util v8 vm wasi worker_threads zlib bun"""


def read_javascript(source: bytes) -> Script:
    text = source.decode(errors="replace")
    imports = {
        match[1]: text.count("\n", 0, match.end()) + 1
        for match in IMPORT.finditer(text)
        if match[1] not in BUILT_IN.split()
    }
    error = first_error(Parser(_language()).parse(source).root_node)
    return Script(error and fault_at(error, certain=True), imports)


@functools.cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())
