"""A skill's latest trigger report and prompted run. On disk, so the panel shows the command line's too."""

import json
import os
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from solo.history.database import History
from solo.home import skill_folder
from solo.models import prices
from solo.skill.model import Skill

if TYPE_CHECKING:
    from solo.models.client import Model

FORMAT = 1
Report = dict[str, Any]
Kind = Literal["triggers", "ask"]


def spending(model: "Model | None") -> Report:
    calls = list(model.calls) if model else []
    return {
        "model": model and model.config.model,
        "calls": len(calls),
        "input_tokens": prices.total(call.input_tokens for call in calls),
        "output_tokens": prices.total(call.output_tokens for call in calls),
        "cost": prices.total(call.cost for call in calls),
    }


def spent(report: Report) -> str:
    counts = report["input_tokens"], report["output_tokens"]
    tokens = "unknown" if None in counts else "{:,} in and {:,} out".format(*counts)
    cost = prices.dollars(report["cost"])
    return f"{report['model']}: calls {report['calls']}, tokens {tokens}, cost {cost}"


def winners(row: Report) -> str:
    """The skills that one prompt's runs picked, and how many runs gave no answer."""
    counted = [(each["skill"] or "none", each["runs"]) for each in row["winners"]]
    counted += [("error", len(row["errors"]))] * bool(row["errors"])
    return ", ".join(f"{name} ×{runs}" if len(counted) > 1 else name for name, runs in counted)


def log_calls(history: History, skill: Skill, kind: Kind, text: str, model: "Model") -> None:
    history.note(skill.name, kind, text, [call.usage for call in model.calls])


def save_report(root: Path, kind: Kind, report: Report) -> None:
    folder = skill_folder(root)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="ascii", dir=folder, delete=False) as file:
        json.dump({"format": FORMAT, "at": time.time(), **report}, file)
    os.replace(file.name, folder / f"{kind}.json")


def load_report(root: Path, kind: Kind) -> Report | None:
    try:
        report: Report = json.loads((skill_folder(root) / f"{kind}.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return report if report.get("format") == FORMAT else None
