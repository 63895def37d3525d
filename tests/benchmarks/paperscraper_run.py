"""paperscraper's way through the same job. It runs in an environment of its own.

It prints two lists: the seconds to the end of each query, and how many records each found.
"""

import json
import sys
import tempfile
import time

started = time.monotonic()

import arxiv  # noqa: E402
import pymed_paperscraper.api  # noqa: E402
from paperscraper.arxiv import get_arxiv_papers_api  # noqa: E402
from paperscraper.pubmed import get_pubmed_papers  # noqa: E402
from paperscraper.xrxiv.xrxiv_api import XRXivApi  # noqa: E402
from paperscraper.xrxiv.xrxiv_query import XRXivQuery  # noqa: E402

url, queries = sys.argv[1], json.loads(sys.argv[2])
pymed_paperscraper.api.BASE_URL = url
arxiv.Client.query_url_format = url + "/arxiv?{}"

with tempfile.TemporaryDirectory() as folder:
    dumps = []
    for server in ("biorxiv", "medrxiv"):
        # Its own defaults: api.biorxiv.org, and eight workers over 30-day windows.
        api = XRXivApi(server, "2013-01-01", api_base_url=f"{url}/biorxiv-host", window_days=30)
        path = f"{folder}/{server}.jsonl"
        api.dump_papers(path, "2026-06-01", "2026-06-07", max_workers=8, show_progress=False)
        dumps.append(XRXivQuery(path))
    seconds = []
    found = []
    for terms in queries:
        pubmed = " OR ".join(f'"{term}"[tiab:~0]' for term in terms)
        count = len(get_pubmed_papers(f"({pubmed}) AND 2026/06/01:2026/06/07[crdt]"))
        either = " OR ".join(f'all:"{term}"' for term in terms)
        window = "submittedDate:[202606010000 TO 202606072359]"
        count += len(get_arxiv_papers_api(f"({either}) AND {window}", verbose=False))
        count += sum(len(dump.search_keywords([terms])) for dump in dumps)
        found.append(count)
        seconds.append(time.monotonic() - started)
print(json.dumps([seconds, found]))
