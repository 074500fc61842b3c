import subprocess

import pytest

from solo.skill.load import load_skill
from tests.conftest import SOLO

BOM = b"\xef\xbb\xbf"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b'description: Say "a": b\\c  ', b'description: "Say \\"a\\": b\\\\c"  '),
        (b"description: Fixes #42 too", b'description: "Fixes #42 too"'),
        (b"description: Tidies.\r\n  Steps: trim", b'description: "Tidies.\r\n  Steps: trim"'),
        (b"description: A\r\nargument-hint: [a] [b]", b'description: A\r\nargument-hint: "[a] [b]"'),
        (b"description: Tidies. # reword this", None),
        (b'description: "Never closed', None),
        (b"description: Not\r\nindented", None),
        (b"description: A\r\nmetadata: {a: [b}", None),
    ],
)
def test_quoting_leaves_every_other_byte(solo, make_skill, before, after):
    def file(fields):
        return b"---\r\nname: demo\r\n" + fields + b"\r\n---\r\nBody  \r\nno newline"

    root = make_skill("", {"SKILL.md": BOM + file(before)})
    done = solo("validate", root, "--fix")
    assert (root / "SKILL.md").read_bytes() == file(after or before)
    assert done.returncode == (0 if after else 1)
    assert "bom" not in {d.code for d in load_skill(root).diagnostics}


def test_the_diff_changes_nothing_and_is_the_patch_that_fix_applies(solo, make_skill, tmp_path):
    def state(name):
        script = tmp_path / name / "scripts/go.sh"
        return script.read_bytes(), script.stat().st_mode & 0o777

    for name in ("one", "two"):
        root = make_skill(
            "```bash\n./scripts/go.sh\n```", {"scripts/go.sh": b"#!/bin/sh\r\necho a\r\n"}, name
        )
        (root / "scripts/go.sh").chmod(0o644)
    solo("validate", "one", "--diff")
    assert state("one") == (b"#!/bin/sh\r\necho a\r\n", 0o644)
    subprocess.run(
        f"'{SOLO}' validate one --diff | git apply", shell=True, cwd=tmp_path, check=True, umask=0o022
    )
    assert solo("validate", "two", "--fix").returncode == 0
    assert state("one") == state("two") == (b"#!/bin/sh\necho a\n", 0o755)


def test_a_file_behind_a_link_is_left_alone(solo, make_skill, tmp_path):
    root, outside = make_skill("Text."), tmp_path / "mine.sh"
    outside.write_bytes(b"#!/bin/sh\r\n")
    (root / "go.sh").symlink_to(outside)
    assert "crlf-script" in solo("validate", root, "--fix").stdout
    assert outside.read_bytes() == b"#!/bin/sh\r\n"
