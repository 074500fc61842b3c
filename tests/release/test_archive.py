import io
import os
import shutil
import zipfile

import pytest

from solo.errors import SoloError
from solo.release.archive import Refused, pack

RUN = "```sh\n./scripts/go.sh\n```"
SCRIPT = {"scripts/go.sh": "#!/bin/sh\necho go\n"}
KEY = "ghp_" + "aB3dE5gH7jK9" * 3


def test_the_same_files_give_the_same_bytes(make_skill, tmp_path):
    root = make_skill(RUN, SCRIPT | {"说明.md": "text"})
    copy = shutil.copytree(root, tmp_path / "other/demo")
    os.utime(copy / "SKILL.md", (1, 1))
    (copy / "scripts/go.sh").chmod(0o700)
    assert pack(root).data == pack(copy).data
    entries = zipfile.ZipFile(io.BytesIO(pack(root).data)).infolist()
    assert [(each.filename, each.external_attr >> 16 & 0o777) for each in entries] == [
        ("demo/SKILL.md", 0o644),
        ("demo/scripts/go.sh", 0o755),
        ("demo/说明.md", 0o644),
    ]


def test_private_and_ignored_files_are_left_out(make_skill, tmp_path):
    out = [
        ".env",
        "a/.env.local",
        "evals/e.json",
        "a/node_modules/x",
        "a/b.log",
        "a/local",
        "draft.md",
        "x.bak",
    ]
    kept = [".env.example", "a/evals/e.json", "keep.log", "local"]
    rules = {".gitignore": "*.log\n!keep.log\n!.env\n", "a/.gitignore": "/local", ".skillignore": "draft.md"}
    root = make_skill("Prose.", dict.fromkeys(out + kept, "") | rules)
    (tmp_path / ".git").mkdir()
    (tmp_path / ".gitignore").write_text("*.bak\r\n", "utf-8-sig")
    assert set(pack(root).files) == {"SKILL.md", *kept, *rules}


def test_a_link_is_packed_only_as_a_copy_of_a_packed_file(make_skill, tmp_path):
    root = make_skill("Prose.", {"a/file": "text", ".env": "A=1"})
    (root / "b").symlink_to("a")
    assert pack(root).files == ("SKILL.md", "a/file", "b/file")
    (tmp_path / "outside").write_text("private")
    for target in (".env", "../outside", "missing", "link", "."):
        (root / "link").symlink_to(target)
        with pytest.raises(SoloError, match="links to"):
            pack(root)
        (root / "link").unlink()


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (SCRIPT | {"assets/blob.bin": b"\xff\n" + KEY.encode()}, "embedded-key"),
        (SCRIPT | {".gitignore": "scripts/"}, "left-out"),
    ],
)
def test_refusals(make_skill, files, code):
    with pytest.raises(Refused) as refusal:
        pack(make_skill(RUN, files))
    assert [each.code for each in refusal.value.diagnostics] == [code]


def test_the_command_writes_nothing_for_a_skill_with_errors(make_skill, solo, tmp_path):
    done = solo("pack", make_skill("---\nname: demo\n---\n", {"key.txt": KEY}))
    assert done.returncode == 1
    assert "description" in done.stderr and "key.txt:1" in done.stderr and KEY not in done.stderr
    assert not (tmp_path / "demo.skill").exists()


def test_packing_inside_the_skill_does_not_pack_the_archive(make_skill, solo):
    root = make_skill("Prose.")
    assert solo("pack", cwd=root).returncode == 0
    assert (root / "demo.skill").read_bytes() == pack(root).data
