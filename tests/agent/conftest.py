from tests.models.conftest import api

__all__ = ["api"]
