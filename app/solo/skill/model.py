"""A skill as read from disk. Every format becomes this one frozen model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from solo.skill.template import Template

Severity = Literal["error", "warning", "note"]
Readiness = Literal["ready", "needs_input", "needs_file", "needs_tool", "manual"]
# `agent` is a command that a model chose, and `mcp` a call of an MCP tool that the user added.
# `prompt` sends the body to a model, and `tool` calls the MCP tool that a tool skill stands for.
StepKind = Literal["pre", "declared", "post", "derived", "prompt", "tool", "agent", "mcp"]


@dataclass(frozen=True)
class Diagnostic:
    code: str
    severity: Severity
    file: str  # relative to the skill folder
    line: int | None
    message: str
    hint: str | None = None
    mark: str | None = None  # the text on that line to underline


@dataclass(frozen=True)
class Input:
    name: str  # what --set takes
    kind: Literal["text", "choice", "switch", "file", "integer", "number"] = "text"
    required: bool = True
    default: str | None = None
    choices: tuple[str, ...] = ()
    description: str = ""
    # Keywords of JSON Schema that a value must also meet: format, pattern, minimum and maximum.
    limits: tuple[tuple[str, Any], ...] = ()


class Code(NamedTuple):
    """A code block or an inline code span of the body."""

    text: str
    line: int  # of the first line of `text`
    language: str | None  # "" for an untagged block, None for an inline span
    heading: str = ""
    lead: str = ""  # the prose just before it
    numbered: bool = False  # it stands in an item of a numbered list of instructions
    bad: bool = False  # it is labelled as what not to do
    tail: str = ""  # the prose just after an inline span


class Call(NamedTuple):
    """One simple command of a step, wherever it stands: in a pipeline, a loop or a substitution."""

    argv: tuple[str, ...]  # without quotes, redirections and leading assignments; placeholders as written
    line: int
    target: int | None = None  # the index in argv of the file that it executes, if it executes one
    script: str | None = None  # that file relative to the skill folder, if the skill ships it
    dynamic: frozenset[int] = frozenset()  # the indexes of words that hold a placeholder or an expansion


@dataclass(frozen=True)
class Step:
    id: str  # a position: "1", "pre-1", "post-1"
    key: str  # survives edits: history and inputs refer to it
    kind: StepKind
    title: str
    command: str  # as the author wrote it
    line: int | None = None
    end_line: int | None = None
    working_dir: str = "."
    timeout: int = 120
    # `skip` forgives a failure. `continue` goes on, but the run has failed.
    on_failure: Literal["abort", "skip", "continue"] = "continue"
    retries: int = 0
    expected_exit_code: int = 0
    variant: bool = False  # starts from the same checkpoint as the step before it
    scripts: tuple[str, ...] = ()  # the bundled scripts it executes, relative to the skill folder
    manual: str | None = None  # why it is never run unasked
    expected_output: str | None = None  # from a transcript or a labelled block
    calls: tuple[Call, ...] = ()
    syntax_error: int | None = None  # the first line that the shell parser could not read
    template: "Template | None" = field(default=None, repr=False)  # None: the command runs as written


@dataclass(frozen=True)
class Requirement:
    text: str  # as written
    kind: Literal["tool", "env", "ssh-key", "network", "os", "ram"]
    names: tuple[str, ...] = ()  # programs, variables or systems; any one of them meets it
    operator: str | None = None
    value: str | None = None  # a version, or bytes of RAM
    line: int | None = None


@dataclass(frozen=True)
class ModelConfig:
    provider: Literal["claude", "openai", "ollama"]
    model: str
    base_url: str | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    entry: str | None = None  # skill.py or index.js


@dataclass(frozen=True)
class Skill:
    root: Path
    file: str  # "SKILL.md", in the case found on disk
    name: str
    description: str = ""
    text: str = ""  # the whole file, without BOM and with \n line ends
    body: str = ""  # what follows the frontmatter
    body_line: int = 1
    frontmatter: Mapping[str, Any] = field(default_factory=dict)  # scalars keep their source text
    key_lines: Mapping[str, int] = field(default_factory=dict)  # the line of each top-level key
    files: frozenset[str] = frozenset()  # what the skill ships, relative to root
    contract: bool = False
    scope: tuple[str, ...] | None = None
    requirements: tuple[Requirement, ...] = ()
    steps: tuple[Step, ...] = ()  # pre-checks, steps, post-checks
    parameters: Mapping[str, Any] | None = None  # a tool skill's JSON Schema
    model: ModelConfig | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    broken: bool = False  # the steps cannot be known or trusted, so nothing may run
    entry: str | None = None  # the script that a tool skill runs
    code: tuple[Code, ...] = field(default=(), repr=False)
    links: tuple[tuple[str, int], ...] = ()  # link and image targets outside code, with their lines
    frontmatter_line: int | None = None  # the line of the opening ---, if there is frontmatter

    @property
    def version(self) -> str | None:
        nested = self.frontmatter.get("metadata")
        version = self.frontmatter.get("version") or (isinstance(nested, Mapping) and nested.get("version"))
        return version if isinstance(version, str) else None
