#!/usr/bin/env python3
"""Turn the fragments in changes/ into release notes."""

import argparse
import sys
from pathlib import Path

KINDS = ("added", "changed", "fixed", "removed")


def read(path):
    return path.read_text(encoding="utf-8-sig").strip()


def fragments():
    found = sorted(Path("changes").glob("*.md"))
    if not found:
        sys.exit("ERROR: changes/ holds no fragments")
    for path in found:
        if not path.stem.endswith(tuple(f".{kind}" for kind in KINDS)):
            sys.exit(f"ERROR: {path} must be named NAME.KIND.md, where KIND is one of {', '.join(KINDS)}")
        if not read(path):
            sys.exit(f"ERROR: {path} is empty")
    return found


def render(paths):
    sections = [f"## {read(Path('VERSION'))}"]
    for kind in KINDS:
        items = ["- " + " ".join(read(path).split()) for path in paths if path.stem.endswith(f".{kind}")]
        if items:
            sections += [f"### {kind.title()}", "\n".join(items)]
    return "\n\n".join(sections) + "\n"


def archive(paths):
    changelog = Path("CHANGELOG.md")
    old = read(changelog) if changelog.exists() else "# Changelog"
    head, heading, releases = f"\n{old}".partition("\n## ")
    text = f"{head.strip()}\n\n{render(paths)}{heading}{releases}"
    changelog.write_text(text.strip() + "\n", encoding="utf-8")
    for path in paths:
        path.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("check", help="check the fragments' names and contents")
    actions.add_parser("write", help="write the notes to a file").add_argument("file", type=Path)
    actions.add_parser("archive", help="move the fragments into CHANGELOG.md")
    args = parser.parse_args()

    paths = fragments()
    if args.action == "write":
        args.file.write_text(render(paths), encoding="utf-8")
        print(f"INFO: wrote {args.file.name}")
    elif args.action == "archive":
        archive(paths)
        print(f"INFO: moved {len(paths)} fragments into CHANGELOG.md")
    else:
        print(f"INFO: {len(paths)} fragments are in order")


if __name__ == "__main__":
    main()
