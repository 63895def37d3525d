"""What some addresses have accepted while another's refusal keeps the state from moving on."""

from collections.abc import Iterable

from litcoach._model.warning import ScanWarning
from litcoach._output.digest import DigestPaper
from litcoach._watch.reports import COME_AGAIN, WatchReport

DELIVERED = "delivered"  # Each of these subjects in the state starts so.


def note_delivery(report: WatchReport, addresses: Iterable[str]) -> None:
    """Record that some addresses have had all of a report. Saving a run forgets that again."""
    digest = report.digest
    once_only = [warning for warning in digest.warnings if warning.code not in COME_AGAIN]
    with report.state.transaction():
        for address in addresses:
            subjects = [_of_paper(paper, address) for paper in (*digest.papers, *digest.incomplete)]
            subjects += [_of_warning(warning, address) for warning in once_only]
            report.state.mark_told(subjects)


def not_yet_delivered(report: WatchReport, address: str) -> WatchReport:
    """Return a report without the papers and the warnings that an address has had."""
    has_had = report.state.has_told
    digest = report.digest
    rest = digest._replace(
        papers=[paper for paper in digest.papers if not has_had(_of_paper(paper, address))],
        incomplete=[paper for paper in digest.incomplete if not has_had(_of_paper(paper, address))],
        warnings=[each for each in digest.warnings if not has_had(_of_warning(each, address))],
    )
    return report._replace(digest=rest)


def _of_paper(paper: DigestPaper, address: str) -> str:
    is_whole = bool(paper["abstract"] and paper["authors"])  # A completed one is sent again.
    return f"{DELIVERED} {address} {paper['change']} {paper['id']} {is_whole}"


def _of_warning(warning: ScanWarning, address: str) -> str:
    return f"{DELIVERED} {address} {warning.text}"
