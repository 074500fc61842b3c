"""A prompted run: a model works on a request with the skill at hand, and each of its commands is a step."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from functools import partial
from pathlib import PurePosixPath

from solo.agent.choice import Choice
from solo.agent.listing import listing, system_prompt
from solo.agent.reports import Report, log_calls, save_report, spending
from solo.agent.tools import TOOLS, Tools
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.models import wire
from solo.models.client import Model, in_background
from solo.secrets import mask
from solo.skill.model import Step

MAX_TURNS = 20
# Naming a script to one of these does not run it.
READERS = ("cat", "head", "tail", "less", "sed", "grep", "rg", "ls", "wc", "nl", "file", "chmod")


class Conversation:
    def __init__(
        self,
        runner: Runner,
        prompt: str,
        choice: Choice,
        model: Model,
        approve: Callable[[str], bool],
        listener: Callable[[Report], None] = lambda entry: None,
    ) -> None:
        """`approve` is asked about each command where there is no sandbox. `listener` gets each new entry."""
        if not prompt.strip():
            raise SoloError("The prompt is empty: say what a user would ask for.")
        self._runner, self._prompt, self._choice, self._model = runner, prompt, choice, model
        self._system = system_prompt(listing(runner.skill, choice.host))
        self._tools = Tools(runner, approve)
        self._listener = listener
        self._entries: list[Report] = []

    def run(self, max_turns: int = MAX_TURNS) -> Report:
        runner, model = self._runner, self._model
        ending, reason = "cancelled", "Stopped."
        with runner.job("ask", "asking the model"):
            runner.clear_added("agent")
            try:
                self._save("running")
                ending, reason = self._talk(max_turns)
            except SoloError as error:
                if not runner.lane.stopping:
                    ending, reason = "error", mask(str(error), runner.secrets)
            finally:
                model.stopped.set()
                report = self._save(ending, reason)
                log_calls(runner.history, runner.skill, "ask", report["prompt"][:200], model)
        return report

    def _talk(self, max_turns: int) -> tuple[str, str]:
        model, limit = self._model, self._choice.max_cost
        messages: list[wire.Json] = [{"role": "user", "content": self._prompt}]
        for _ in range(max_turns):
            if model.spent >= limit:
                return "limit", f"Stopped at the cost limit of ${limit:g}: raise it with --max-cost."
            pending = in_background(partial(model.complete, self._system, messages, [*TOOLS.values()]))
            while wait([pending], timeout=0.05).not_done:
                self._check_stop()
            reply = pending.result()
            if text := reply.text.strip().encode(errors="replace").decode():
                self._add({"kind": "say", "text": mask(text, self._runner.secrets)})
            if reply.cut_off:  # a command that was cut short must not run
                return "limit", "The model's reply was cut off at its token limit."
            if not reply.tool_calls:
                return "answered", ""
            outputs = []
            for call in reply.tool_calls:
                entry, told = self._tools.use(call)
                self._add(entry)
                outputs.append((call, told))
                self._check_stop()
            messages += [reply.message, *wire.results(model.config.provider, outputs)]
        return "limit", f"Stopped at the turn limit of {max_turns}: raise it with --max-turns."

    def _check_stop(self) -> None:
        if self._runner.lane.stopping:
            raise SoloError("Stopped.")

    def _add(self, entry: Report) -> None:
        self._entries.append(entry)
        self._listener(entry)
        self._save("running")

    def _save(self, ending: str, reason: str = "") -> Report:
        skill, secrets = self._runner.skill, self._runner.secrets

        def texts(kind: str) -> list[str]:
            return [entry["text"] for entry in self._entries if entry["kind"] == kind]

        commands = texts("command")
        documented = [step for step in skill.steps if step.line and step.kind in ("declared", "derived")]
        report = {
            "prompt": mask(self._prompt, secrets),
            "host": self._choice.host,
            "ending": ending,
            "reason": reason,
            "running": ending == "running",
            "loaded": bool(texts("load")),
            "files_read": list(dict.fromkeys(texts("read"))),
            "documented_steps": len(documented),
            "skipped_steps": [
                {"id": step.id, "key": step.key, "command": mask(step.command, secrets)}
                for step in documented
                if not was_run(step, commands)
            ],
            "transcript": list(self._entries),
            **spending(self._model),
        }
        save_report(skill.root, "ask", report)
        return report


def was_run(step: Step, commands: Sequence[str]) -> bool:
    """Whether the commands ran the step's scripts, or else its program, with the same subcommand."""
    wanted = _words(step.command)
    programs = [PurePosixPath(script).name for script in step.scripts] or wanted[:1]
    phrases = []
    for program in programs:
        after = wanted[wanted.index(program) + 1 :] if program in wanted else []
        subcommand = [word for word in after[:1] if re.fullmatch(r"[a-z][a-z_-]*", word)]
        phrases.append(" ".join(["", program, *subcommand, ""]))
    lines = [command.replace("\\\n", " ") for command in commands]
    parts = [_words(part) for line in lines for part in re.split(r"[;&|\n]", line)]
    ran = [f" {' '.join(words)} " for words in parts if not (step.scripts and words and words[0] in READERS)]
    return all(any(phrase in text for text in ran) for phrase in phrases)


def _words(command: str) -> list[str]:
    """A path counts by its last part, since the model reaches the skill's files by other paths."""
    code = re.sub(r"(?m)^\s*#.*|[\"']", "", command)
    return [word.rpartition("/")[2] for word in re.findall(r"[^\s;&|()]+", code)]
