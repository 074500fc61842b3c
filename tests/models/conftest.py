import pytest

from tests.models.standin import StandIn


@pytest.fixture
def api():
    with StandIn() as server:
        yield server
