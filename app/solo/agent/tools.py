"""What a model may do in a prompted run: load the skill, read files and run commands."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from solo.agent.listing import LOAD, is_named
from solo.agent.reports import Report
from solo.engine.runner import Runner
from solo.history import output
from solo.models.wire import Tool, ToolCall
from solo.secrets import mask
from solo.skill.model import Step

READ = Tool(
    "read_file", "Reads a text file of the working folder, or of the skill as $SKILL_DIR/PATH.", "path"
)
BASH = Tool("bash", "Runs a command in a new bash shell in the working folder, with no terminal.", "command")
TOOLS = {tool.name: tool for tool in (LOAD, READ, BASH)}

SHOWN_BYTES = 30_000  # about what Claude Code shows of a command's output
FOLDERS = {
    "SKILL_DIR": "skill",
    "CLAUDE_SKILL_DIR": "skill",
    "TRAESKILL_ROOT": "skill",
    "TRAESKILL_TMP": "tmp",
    "TMPDIR": "tmp",
    "TRAESKILL_OUTPUT": "out",
}


class Refused(Exception):
    """The model is told why, and may try something else."""


class Tools:
    def __init__(self, runner: Runner, approve: Callable[[str], bool]) -> None:
        self._runner, self._approve = runner, approve
        self._files = runner.state.revision.source

    def use(self, call: ToolCall) -> tuple[Report, str]:
        """The transcript's entry, and what the model is told."""
        tool = TOOLS.get(call.name)
        value = call.arguments.get(tool.argument) if tool else None
        try:
            if tool is None:
                raise Refused(f"There is no such tool. The tools are {', '.join(TOOLS)}.")
            if not isinstance(value, str) or not value.strip() or re.search("[\0\ud800-\udfff]", value):
                raise Refused(f"{tool.name} needs `{tool.argument}`, as text.")
            entry, told = {LOAD: self._load, READ: self._read, BASH: self._bash}[tool](value)
        except Refused as refusal:
            told = str(refusal)
            entry = {"kind": "refused", "text": f"{call.name} {value or ''}".strip() + f": {told}"}
        secrets = self._runner.secrets
        text = mask(entry["text"].encode(errors="replace").decode(), secrets)
        return entry | {"text": text}, mask(told, secrets)

    def _load(self, name: str) -> tuple[Report, str]:
        skill = self._runner.skill
        if not is_named(skill, name):
            raise Refused("No skill has that name.")
        body = skill.body.replace("{baseDir}", "$SKILL_DIR").strip()
        return {"kind": "load", "text": name}, f"This skill's files are in the folder $SKILL_DIR.\n\n{body}"

    def _read(self, path: str) -> tuple[Report, str]:
        """Reads from the checkpoint, not the disk, so no path or link can lead out of the workspace."""
        entries = self._files.entries
        place = next((place for place in self._places(path) if place in entries), None)
        if place is None:
            raise Refused(
                "No such file in the working folder or the skill. Nothing outside them can be read."
            )
        entry = entries[place]
        if S_ISDIR(entry.mode):
            names = sorted(os.path.basename(each) for each in entries if os.path.dirname(each) == place)
            raise Refused(f"That is a folder. It holds: {', '.join(names[:100])}")
        if not S_ISREG(entry.mode):
            raise Refused("That is a link, and links are not followed.")
        blob = self._runner.store.blob(entry.digest)
        if b"\0" in output.read(blob, 0, SHOWN_BYTES):
            raise Refused("That is not a text file.")
        return {"kind": "read", "text": place.partition("/")[2]}, _shown(blob) or "(empty)"

    def _places(self, path: str) -> list[str]:
        if found := re.fullmatch(r"\$\{?(\w+)\}?(/.*)?", path):
            return [os.path.normpath(f"{FOLDERS.get(found[1], '')}{found[2] or ''}")]
        if os.path.isabs(path):
            return [os.path.relpath(path, self._runner.lane.workspace.root)]
        return [os.path.normpath(f"{part}/{path}") for part in ("work", "skill")]

    def _bash(self, command: str) -> tuple[Report, str]:
        runner = self._runner
        if not runner.confined and not self._approve(command):
            raise Refused("The user did not approve this command.")
        step = Step("", "", "agent", "", command, timeout=runner.options.timeout or Step.timeout)
        attempt = runner.add_step(step, "chosen by the model")
        if attempt.after:
            self._files = runner.store.load(attempt.after)
        code = attempt.exit_code
        ending = attempt.status.replace("_", " ") if code is None else f"exit code {code}"
        entry = {"kind": "command", "text": command, "step": attempt.step_id, "key": attempt.step_key}
        offline = " This command had no network." if attempt.hint_code == "network" else ""
        return entry | {"status": attempt.status}, f"{_shown(attempt.log)}\n({ending}.{offline})".lstrip("\n")


def _shown(file: Path) -> str:
    if (extra := output.length(file) - SHOWN_BYTES) <= 0:
        return output.head(file, SHOWN_BYTES)
    half = SHOWN_BYTES // 2
    return f"{output.head(file, half)}\n[{extra:,} bytes left out]\n{output.tail(file, half)}"
