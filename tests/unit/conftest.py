import pytest

from litcoach._sources.client import Client


@pytest.fixture
def client(runtime):
    """What a source is given, on the fast clock and with an empty cache."""
    with runtime.session() as session:
        yield Client(session)
