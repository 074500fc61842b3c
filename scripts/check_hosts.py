"""Checks solo's host verdicts against the real Claude Code, Codex and Gemini CLI. Linux only.

The hosts are installed from npm, then run with a throwaway HOME and a dummy key in a network namespace that
has only loopback. Claude Code talks to a local stand-in for its API, which records the request.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from solo.lint.check import check
from solo.lint.hosts import HOSTS
from solo.skill.load import load_skill
from tests.lint.host_cases import CASES, write_case

PACKAGES = {
    "claude-code": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "gemini": "@google/gemini-cli",
}
ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "dummy",
    "OPENAI_API_KEY": "dummy",
    "GEMINI_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_TELEMETRY": "1",
    "GEMINI_TELEMETRY_ENABLED": "false",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    # So many skills would overflow the listing's budget, which is not what is checked here.
    "SLASH_COMMAND_TOOL_CHAR_BUDGET": "100000",
}


def run(program: Path, project: Path, *args: str, **variables: str) -> str:
    home = tempfile.mkdtemp(dir=project.parent)
    env = ENVIRONMENT | variables | {"HOME": home, "PATH": os.environ["PATH"]}
    done = subprocess.run([program, *args], cwd=project, env=env, input=b"", capture_output=True, timeout=180)
    return done.stdout.decode(errors="replace")


def strings(data: object) -> str:
    if isinstance(data, dict):
        data = list(data.values())
    return "\n".join(map(strings, data)) if isinstance(data, list) else str(data)


def claude_listing(programs: Path, project: Path) -> dict[str, str]:
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_error(400)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        run(
            programs / "claude",
            project,
            "-p",
            "hi",
            ANTHROPIC_BASE_URL=f"http://127.0.0.1:{server.server_port}",
        )
        server.shutdown()
    return dict(re.findall(r"^- ([^\s:]+)(?: \(.*?\))?: (.*)", strings(requests), re.M))


def codex_listing(programs: Path, project: Path) -> dict[str, str]:
    settings = ["-c", "analytics.enabled=false", "-c", "features.omit_skill_descriptions=false"]
    prompt = strings(json.loads(run(programs / "codex", project, *settings, "debug", "prompt-input", "hi")))
    rows = re.findall(r"^- [^\s:]+: (.*) \(file: .*?([^/]+)/SKILL\.md\)", prompt, re.M)
    return {folder: description for description, folder in rows}


def gemini_listing(programs: Path, project: Path) -> dict[str, str]:
    output = run(programs / "gemini", project, "skills", "list")
    rows = re.findall(r"Description: (.*)\n\s*Location: .*?([^/]+)/SKILL\.md", output)
    return {folder: description for description, folder in rows}


def observed(description: str | None) -> str:
    if description is None:
        return "skipped"
    whole = re.fullmatch(r"\W*Alpha[^\ufffd]*omega\W*", description)
    return "loads" if whole else "degraded"


def compare(prefix: Path) -> int:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    listings = {"claude-code": claude_listing, "codex": codex_listing, "gemini": gemini_listing}
    wrong = 0
    for host, listing in listings.items():
        version = json.loads((prefix / "node_modules" / PACKAGES[host] / "package.json").read_text())[
            "version"
        ]
        print(f"{host} {version} (rules recorded on {HOSTS[host].version})")
        with tempfile.TemporaryDirectory() as scratch:
            project = Path(scratch, "project")
            skills = project / (".claude" if host == "claude-code" else ".agents") / "skills"
            roots = [write_case(skills, folder) for folder in CASES]
            shown = listing(prefix / "node_modules/.bin", project)
            for root in roots:
                ours, description = check(load_skill(root)).hosts[host].status, shown.get(root.name)
                if ours != observed(description):
                    wrong += 1
                    print(f"  {root.name}: solo says {ours}, but the host shows {description!r:.80}")
    total = len(CASES) * len(listings)
    print(f"{total - wrong} of {total} verdicts agree")
    return int(wrong > 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "prefix", type=Path, help="the folder to install the hosts in; reused if they are there"
    )
    parser.add_argument(
        "--latest", action="store_true", help="install the newest hosts, not the recorded ones"
    )
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    prefix = args.prefix.resolve()
    if args.isolated:
        return compare(prefix)
    if args.latest or not (prefix / "node_modules").exists():
        wanted = [
            f"{name}@{'latest' if args.latest else HOSTS[host].version}" for host, name in PACKAGES.items()
        ]
        subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--prefix", prefix, *wanted], check=True)
    return subprocess.call(
        ["unshare", "--map-root-user", "--net", sys.executable, __file__, prefix, "--isolated"]
    )


if __name__ == "__main__":
    sys.exit(main())
