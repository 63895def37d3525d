"""A loopback stand-in for the upstream services: invented records in the real wire formats."""

from tests.fake.papers import Invented
from tests.fake.server import Upstream

__all__ = ["Invented", "Upstream"]
