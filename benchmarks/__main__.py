"""Installs the peers, measures them and solo in turns, and prints a Markdown table. Linux only."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import loop, peers, screen, startup, steps, validate
from benchmarks.tools import Bench

ROWS = {
    "save": loop.save,
    "fix": loop.fix,
    "fix-big": loop.fix_big,
    "screen": screen.screen,
    "step": steps.step,
    "output": steps.output,
    "checkpoint": steps.checkpoint,
    "start": startup.start,
    "idle": startup.idle,
    "validate": validate.validate,
}
ISOLATED = "SOLO_BENCHMARK_ISOLATED"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--repeats", type=int, help="rounds per row, in place of each row's own number")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"no row is named {min(unknown)}")
    if ISOLATED not in os.environ:
        peers.install()
        # With only loopback, no peer can spend time on telemetry or an update check.
        isolate = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
        os.execvpe("unshare", [*isolate, *sys.orig_argv], os.environ | {ISOLATED: "1"})

    system = f"Linux {platform.release()}, Python {platform.python_version()}"
    print(f"{os.cpu_count()} cores, {system}, load average {os.getloadavg()[0]:.1f}")
    print("\n| Measure | Floor | solo | Peers | Target | Met |\n|---|---|---|---|---|---|")
    for name in args.rows or ROWS:
        with (
            tempfile.TemporaryDirectory(prefix="solo-bench-") as folder,
            Bench(Path(folder), args.repeats) as bench,
        ):
            for row in ROWS[name](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
