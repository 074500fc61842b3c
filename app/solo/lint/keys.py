"""Finds keys that were pasted into a file. Only formats that their issuers make recognisable are known."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

from solo.skill.model import Diagnostic

# Each pattern starts with plain text, which `re` finds many times faster than an alternation.
FORMATS = {
    r"sk-(?:ant-|proj-|or-v1-|svcacct-)[\w-]{20,300}|sk-[A-Za-z0-9]{32,100}": "a model provider's key",
    r"k_live_[A-Za-z0-9]{20,120}": "a Stripe key",
    r"gh[pousr]_[A-Za-z0-9]{36,100}": "a GitHub token",
    r"github_pat_\w{40,120}": "a GitHub token",
    r"glpat-[\w-]{20,100}": "a GitLab token",
    r"xox[abprs]-\d[\w-]{20,120}": "a Slack token",
    r"hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/\w{24}": "a Slack webhook",
    r"AKIA[A-Z0-9]{16}\b": "an AWS key",
    r"AIza[\w-]{35}": "a Google key",
    r"hf_[A-Za-z0-9]{34}\b": "a Hugging Face token",
    r"npm_[A-Za-z0-9]{36}\b": "an npm token",
    r"pypi-AgE[\w-]{50,300}": "a PyPI token",
    r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\w-]+: \S+\n){1,40}[A-Za-z0-9+/]{40,80}": "a private key",
}
PATTERNS = {re.compile(pattern.encode()): kind for pattern, kind in FORMATS.items()}
MADE_UP = rb"(?i)example|sample|dummy|your|placeholder|redacted|x{6}|0{12}"


def embedded_keys(root: Path, file: str) -> list[Diagnostic]:
    """The keys in a file of any kind and size. Raises OSError if it cannot be read."""
    path = root / file
    if not path.is_file() or not path.stat().st_size:
        return []
    with path.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return list(keys_in(data, file))


def keys_in(data: bytes | mmap.mmap, file: str) -> Iterator[Diagnostic]:
    hint = "revoke it, and read it from an environment variable"
    line, counted = 1, 0
    for start, kind in sorted((match.start(), kind) for match, kind in _matches(data)):
        line += data[counted:start].count(b"\n")
        counted = start
        yield Diagnostic("embedded-key", "warning", file, line, f"this looks like {kind}", hint)


def hide_keys(text: str) -> str:
    for match, _ in _matches(text.encode(errors="replace")):
        key = match[0].decode()
        text = text.replace(key, key[:4] + "***")
    return text


def _matches(data: bytes | mmap.mmap) -> Iterator[tuple[re.Match[bytes], str]]:
    for pattern, kind in PATTERNS.items():
        for match in pattern.finditer(data):
            in_word = data[max(match.start() - 1, 0) : match.start()].isalnum() and kind != "a Stripe key"
            if not in_word and not re.search(MADE_UP, match[0]) and len(set(match[0][-16:])) > 2:
                yield match, kind
