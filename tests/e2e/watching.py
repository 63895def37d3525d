"""What the tests of the watch share, beside the fixtures of conftest.py."""

from datetime import timedelta

from tests.fake.papers import MONDAY


def day(number):
    """Return a day of June 2026. The numbers run on into the later months."""
    return MONDAY + timedelta(number - 1)


def changes(report):
    return {paper["id"]: paper["change"] for paper in report["papers"]}
