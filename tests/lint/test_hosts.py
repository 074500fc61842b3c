import pytest

from solo.lint.check import check
from solo.skill.load import load_skill
from tests.lint.host_cases import CASES, write_case


def report_on(tmp_path, folder):
    return check(load_skill(write_case(tmp_path / ".agents/skills", folder)))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder[:24])
def test_verdicts_are_what_the_hosts_did(tmp_path, folder):
    report, expected = report_on(tmp_path, folder), CASES[folder][1]
    observed = [report.hosts[host] for host in ("claude-code", "codex", "gemini")]
    assert tuple(verdict.status for verdict in observed) == expected
    assert all(verdict.reason for verdict in observed if verdict.status != "loads")
    has_error = any(d.severity == "error" for d in report.diagnostics)
    assert has_error == (set(expected) != {"loads"})


@pytest.mark.parametrize(
    ("folder", "status"), [("clean", "loads"), ("no-frontmatter", "skipped"), ("bom", "unknown")]
)
def test_openclaw_is_unknown_where_its_docs_are_silent(tmp_path, folder, status):
    assert report_on(tmp_path, folder).hosts["openclaw"].status == status


def test_a_key_set_twice_in_a_step_is_no_concern_of_a_host(make_contract):
    root = make_contract("true")
    file = root / "SKILL.md"
    file.write_text(file.read_text().replace("  timeout: 30\n", "  timeout: 30\n  timeout: 31\n"))
    report = check(load_skill(root))
    assert [(d.code, d.severity) for d in report.diagnostics] == [("duplicate-key", "error")]
    assert {verdict.status for verdict in report.hosts.values()} == {"loads"}


def test_a_dangling_or_looping_link_is_skipped_everywhere(tmp_path):
    (tmp_path / "SKILL.md").symlink_to("SKILL.md")
    assert {verdict.status for verdict in check(load_skill(tmp_path)).hosts.values()} == {"skipped"}


def test_a_linked_file_is_no_error_where_codex_never_looks(tmp_path):
    report = check(load_skill(write_case(tmp_path / ".gemini/skills", "linked-file")))
    assert [(d.code, d.severity) for d in report.diagnostics] == [("linked-file", "warning")]
