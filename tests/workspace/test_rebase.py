import pytest

from solo.workspace.rebase import Conflict, rebase
from tests.workspace.trees import sh


@pytest.fixture
def after(store, sources, workspace, root):
    """Runs a step, makes an edit, and leaves the workspace as a replay of the next step would find it."""

    def run(step, edit):
        old = sources.scan()
        sh(workspace.work, step)
        made = workspace.checkpoint()
        sh(root, edit)
        workspace.restore(rebase(store, made, old, sources.scan(fresh=True)))
        return workspace.work

    return run


@pytest.mark.parametrize(
    ("step", "edit", "check"),
    [
        ("mv data moved", "echo new >scripts/go.sh", "grep one moved/in.txt; grep new scripts/go.sh"),
        ("echo >made", "echo two >data/in.txt", "grep two ../skill/data/in.txt; test ! made -nt data/in.txt"),
        ("touch data/in.txt", "echo two >data/in.txt", "grep two data/in.txt"),
        ("true", "touch data/x~; rm -r data", "test ! -e data"),
        ("echo >data/made", "rm -r data", "test -e data/made; test ! -e data/in.txt"),
        ("mkdir new; echo >new/a", "mkdir new; echo >new/b", "ls new/a new/b"),
        ("mkdir .git; echo step >.git/HEAD", "mkdir .git; echo user >.git/HEAD", "grep step .git/HEAD"),
        ("true", "rm data/in.txt; mkdir data/in.txt; echo >data/in.txt/a", "ls data/in.txt/a"),
    ],
)
def test_edits_and_results_both_survive(after, step, edit, check):
    sh(after(step, edit), check)


@pytest.mark.parametrize(
    ("step", "edit", "path"),
    [
        ("echo step >>data/in.txt", "echo user >data/in.txt", "data/in.txt"),
        ("mv data/in.txt out.txt", "echo user >data/in.txt", "data/in.txt"),
        ("echo step >>data/in.txt", "rm data/in.txt", "data/in.txt"),
        ("echo step >new", "echo user >new", "new"),
        ("rm -r data; ln -s scripts data", "echo >data/new", "data/new"),
        ("echo >data/made", "rm -r data; echo >data", "data"),
    ],
)
def test_an_edit_of_what_a_step_changed_needs_a_full_run(after, step, edit, path):
    with pytest.raises(Conflict, match="full run") as raised:
        after(step, edit)
    assert raised.value.paths == [path]
