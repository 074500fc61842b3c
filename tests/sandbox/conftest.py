import pytest

from tests.sandbox.bench import Bench


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    yield bench
    bench.sandbox.close()


@pytest.fixture
def confined(bench):
    if not bench.sandbox.confined:
        pytest.skip(f"not confined: {bench.sandbox.why_not}")
    return bench
