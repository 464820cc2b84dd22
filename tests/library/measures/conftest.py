import pytest


@pytest.fixture
def one_thread():
    """These tests use every core, as the product does."""
