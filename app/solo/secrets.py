"""Tells which values are secrets, and hides them in text and in streams."""

import functools
import re
from collections.abc import Iterable

MASK = b"***"
# Masking a shorter or an everyday value would garble the output and protect nothing.
_SHORTEST = 6
_EVERYDAY = {"enabled", "disabled", "default", "required", "optional", "always", "bearer"}

_SECRET_NAME = (
    r"(SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|WEBHOOK|API_?KEY|TOKEN(?![A-Z]))"
    r"|(^|_)(KEYS?|PASS|PAT|AUTH|AUTHORIZATION|BEARER|COOKIE|DSN|JWT|SALT)(_|\d|$)|_PWD$"
)
_HARMLESS_NAME = (
    r"_(FILE|PATH|DIR|SOCK|NAME|TYPE|MODE|METHOD|LIMIT|COUNT|TTL|TIMEOUT|LENGTH)$"
    r"|(^|_)(ISSUE|TICKET|PROJECT|SPACE|SORT|CACHE|FOREIGN|PARTITION|OBJECT|PUBLIC)_KEYS?$"
)
_KEY_LIKE = (
    r"\b(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|AIza)[\w-]{16,}"
    r"|\bA[KS]IA[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.eyJ|PRIVATE KEY-----"
    r"|^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z0-9+]{32,}={0,2}$"
)
_URL_PASSWORD = r"://[^/\s:@]*:([^/\s]+)@"


def is_secret(name: str, value: str) -> bool:
    if _is_trivial(value):
        return False
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).upper()
    if re.search(_SECRET_NAME, name) and not re.search(_HARMLESS_NAME, name):
        return True
    return bool(re.search(_KEY_LIKE, value) or re.search(_URL_PASSWORD, value))


def mask(text: str, secrets: Iterable[str]) -> str:
    forms = [form for secret in secrets for form in _forms(secret) if form in text]
    if not forms:
        return text
    masker = Masker(forms)
    return (masker.feed(_encode(text)) + masker.flush()).decode(errors="surrogateescape")


class Masker:
    """Masks one stream. The result is the same however the stream is cut into chunks."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._forms = {_encode(form) for secret in secrets for form in _forms(secret)}
        self._held = b""
        self._masked = 0  # how much of `_held` lies under a mask that is already written

    def feed(self, chunk: bytes) -> bytes:
        """Holds back only an ending that could be the start of a secret, so prompts still show at once."""
        data = self._held + chunk
        return self._release(data, min((_unfinished(data, form) for form in self._forms), default=len(data)))

    def flush(self) -> bytes:
        return self._release(self._held, len(self._held))

    def _release(self, data: bytes, end: int) -> bytes:
        spans = []
        for form in self._forms:
            # Looking for single bytes is many times faster, and most output lacks at least one of them.
            start = data.find(form) if all(map(data.__contains__, form)) else -1
            while 0 <= start < end:
                spans.append((start, start + len(form)))
                start = data.find(form, start + 1)
        parts, done = [], self._masked
        for start, stop in sorted(spans):
            if start >= done:
                parts += [data[done:start], MASK]
            done = max(done, stop)
        parts.append(data[done:end])
        self._held, self._masked = data[end:], max(done - end, 0)
        return b"".join(parts)


def _unfinished(data: bytes, form: bytes) -> int:
    """Where the longest ending of `data` starts that more bytes could turn into `form`."""
    start = data.find(form[0], max(len(data) - len(form) + 1, 0))
    while start >= 0 and not form.startswith(data[start:]):
        start = data.find(form[0], start + 1)
    return start if start >= 0 else len(data)


@functools.lru_cache(maxsize=256)
def _forms(secret: str) -> set[str]:
    """The ways a program prints a secret by accident: whole, by line, in JSON, or a URL's password alone."""
    escaped = secret.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    forms = {secret, escaped, *secret.splitlines()}
    if "://" in secret:
        forms.update(re.findall(_URL_PASSWORD, secret))
    return {form.strip() for form in forms if not _is_trivial(form)}


def _is_trivial(value: str) -> bool:
    return len(value.strip()) < _SHORTEST or value.strip().lower() in _EVERYDAY


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
