import pytest

from solo.workspace.slot import Workspace
from solo.workspace.sources import Sources
from solo.workspace.store import Store


@pytest.fixture
def store(solo_home):
    return Store(solo_home / "store")


@pytest.fixture
def root(make_skill):
    return make_skill("Text.", {"data/in.txt": "one\n", "scripts/go.sh": "#!/bin/sh\n"})


@pytest.fixture
def sources(store, root):
    return Sources(store, root)


@pytest.fixture
def workspace(store, solo_home, sources):
    workspace = Workspace(store, solo_home / "slots")
    workspace.restore(sources.scan())
    yield workspace
    workspace.close()
