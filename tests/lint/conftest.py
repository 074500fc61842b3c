import pytest

from solo.lint.check import check
from solo.skill.load import load_skill


@pytest.fixture
def lint(make_skill):
    """Checks a skill, given as its folder or as `make_skill` takes it. Returns its errors and warnings."""

    def run(body, files=None, name="demo"):
        root = make_skill(body, files, name) if isinstance(body, str) else body
        return [d for d in check(load_skill(root)).diagnostics if d.severity != "note"]

    return run
