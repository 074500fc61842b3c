"""Why a command must not run unasked, where only the text around it or its spelling shows that."""

import re
import sys

from solo.skill.blocks import Chunk
from solo.skill.model import Code

_SCRIPT = r"(?:\S+ )?\S+\.(?:sh|py|[mc]?js)\b"
_SHORT = r"[^\s|<]+(?: (?:[^\s|<]+|\"[^\"]*\")){0,2}$"
# What a script or a tool does inside is unknown, but its label may tell: (reason, label, command).
_LABELLED = [
    (
        "it installs software",
        r"(?:auto-?)?install (?:\w+ )?(?:dep|package|requirement|tool)|安装依赖",
        _SCRIPT,
    ),
    (
        "it installs software",
        r"\W*(?:un)?install",
        r"(?:\S+ )?\S*(?:setup|bootstrap|teardown)[\w-]*\.(?:sh|py|[mc]?js)\b",
    ),
    (
        "it changes a login",
        r"[\W\d]*(?:authenticat|authoriz|log ?in\b|sign ?in\b|登录)",
        r"\S+ (?:\S+ )?(?:setup|configure|init)$",
    ),
    (
        "it starts a server or keeps running",
        r"[\W\d]*(?:start|launch)(?: [\w-]+){0,3} (?:server|gateway|daemon)\b(?!, then)|启动.{0,8}服务",
        _SHORT,
    ),
    (
        "it asks questions",
        r"interactive(?:$| \(|[:,] )"
        r"|.*(?<!non-)\binteractive(?: (?:mode|setup|wizard|session|repl|prompts?)\b|ly\W*$)",
        _SHORT,
    ),
    ("it opens a window or an editor", r"opens? (?:\w+ ){0,4}(?:\$editor|editor|browser)\b|.*\(opens ", ""),
]
_ONLY_LOOKS = r"^(?:ls|pwd|cat|echo|which|grep)\b| --(?:help|version)$"
_MACOS = (
    r"""(?:sips|pbcopy|pbpaste|mdfind|xcodebuild|xcrun|plutil|screencapture)(?:\s|$)|["']?/Applications/"""
)
_WINDOWS = (
    r"[\w.]+\\\w+[\\.]\w|set \w+=|(?:setx|irm|iwr|(?:Get|Set|New|Invoke)-[A-Z]\w+|\S+\.(?:bat|cmd)) "
    r"|(?!pwsh).{0,200}(?:\$env:| %[A-Z]{3,}%|%[A-Z]{3,}%\\)"
)


def labelled_reason(code: Code, chunk: Chunk) -> str | None:
    if code.bad or chunk.bad:
        return "it is labelled as a bad example"
    # A heading speaks for a command only if no other stands beside it.
    heading = code.heading if code.text.strip() == chunk.text else ""
    label = code.lead[-60:] if code.language is None else chunk.title or heading
    if label and not re.search(_ONLY_LOOKS, chunk.text[:500]):
        for reason, says, command in _LABELLED:
            if re.match(says, label[:200], re.I) and re.match(command, chunk.text[:500]):
                return reason
    if sys.platform != "darwin" and re.match(_MACOS, chunk.text):
        return "it is written for macOS"
    return "it is written for Windows" if re.match(_WINDOWS, chunk.text) else None
