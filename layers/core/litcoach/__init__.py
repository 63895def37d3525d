"""Search bioRxiv, medRxiv, PubMed and arXiv at once.

A paper that matches is returned, or the response says what is missing and why.
"""

from litcoach._scan.records import dedupe
from litcoach._scan.scanner import scan
from litcoach._version import __version__

__all__ = ["__version__", "dedupe", "scan"]
