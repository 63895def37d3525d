"""A paper's citation as COinS, by which Zotero's connector picks papers from a page.

See https://www.zotero.org/support/dev/exposing_metadata/coins
"""

from urllib.parse import quote, urlencode

from litcoach._output.citation import citation_of
from litcoach._output.entries import Entry

_MAX_AUTHORS = 100


def coins_of(entry: Entry) -> str:
    """Return the text for the title of a paper's COinS span."""
    paper = entry.paper
    citation = citation_of({**paper, "title": entry.title})
    fields = [
        ("ctx_ver", "Z39.88-2004"),
        ("rft_val_fmt", "info:ofi/fmt:kev:mtx:journal"),
        ("rft.genre", "preprint" if citation.kind == "preprint" else "article"),
        ("rft_id", f"info:doi/{paper['doi']}" if paper["doi"] else ""),
        ("rft_id", f"info:pmid/{citation.pmid}" if citation.pmid else ""),
        ("rft_id", paper["url"] if paper["url"].startswith(("https://", "http://")) else ""),
        ("rft.atitle", citation.title),
        ("rft.jtitle", citation.venue),
        ("rft.date", "-".join(citation.date)),
        ("rft.volume", citation.volume),
        ("rft.issue", citation.issue),
        ("rft.pages", "-".join(citation.pages)),
    ]
    for author in citation.authors[:_MAX_AUTHORS]:
        if author.initials:
            fields.append(("rft.au", f"{author.surname}, {author.initials}"))
        else:
            fields.append(("rft.aucorp", author.surname))
    given = [(name, value) for name, value in fields if value]
    return urlencode(given, quote_via=quote, safe="/:,", errors="replace")
