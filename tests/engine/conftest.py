import pytest

from solo.engine.options import Options
from solo.engine.runner import Runner


@pytest.fixture
def open_skill():
    runners = []

    def open(root, run=None, **options):
        runners.append(Runner(root, Options(**options), run=run))
        return runners[-1]

    yield open
    for runner in runners:
        runner.close()
