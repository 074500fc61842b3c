import io
import os

from solo.engine.cleanup import prune_shared, prune_skill
from solo.engine.uploads import keep
from tests.engine.reading import statuses


def test_pruning_drops_old_files_and_keeps_the_run_to_replay(make_contract, open_skill):
    root = make_contract("head -c 300000 /dev/urandom > noise; echo made", "test -s noise")
    earlier = open_skill(root)
    for _ in range(5):
        earlier.run("test")
    oldest = list(earlier.history.attempts(root))[-2]
    earlier.close()
    del earlier

    runner = open_skill(root)
    runner.run("test")
    assert runner.store.size() > 1_500_000
    prune_skill(runner.history, runner.store, root, list(runner.state.results.values()), budget=700_000)
    assert runner.store.size() < 700_000
    assert not oldest.log.exists()
    assert runner.history.attempt(oldest.id).preview == "made\n"
    runner.replay("2", "test")
    assert statuses(runner) == "passed passed"


def test_only_what_nothing_needs_any_more_is_dropped(make_skill, open_skill):
    used, unused = keep(io.BytesIO(b"used")), keep(io.BytesIO(b"unused"))
    gone, kept = (
        open_skill(make_skill("```bash\nls\n```", name=name), stdin=used) for name in ("gone", "kept")
    )
    for runner in (gone, kept):
        runner.run("test")
        runner.close()
    gone.root.rename(gone.root.with_name("elsewhere"))
    for path in (used, unused, gone.folder / "pruned", kept.folder / "pruned"):
        os.utime(path, (0, 0))
    prune_shared(open_skill(kept.root).history)
    assert [path.exists() for path in (used, unused, gone.folder, kept.folder)] == [True, False, False, True]
