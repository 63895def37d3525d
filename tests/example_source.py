from datetime import timedelta

from litcoach._io.parsing import list_at, parse_json, text_at
from litcoach._io.settings import Address
from litcoach._io.transport import Service
from litcoach._model.days import at_hour
from litcoach._model.paper import Paper
from litcoach._sources.feed import Download, Feed, coverage_of, read_days
from litcoach._sources.hits import Candidate, HitCollector
from litcoach._sources.source import Source

ADDRESS = Address("pondrxiv", "https://pondrxiv.example/days")


def feed(client):
    url = client.url(ADDRESS)
    service = Service(url, limit_key=url, accept="application/json", max_bytes=2**20, timeout=30)

    def download(day):
        rows = list_at(client.fetch(service, f"/{day}", parse_json), "papers")
        return Download(len(rows), [Candidate.of(paper(row, day)) for row in rows])

    return Feed("pondrxiv", [url], download)


def paper(row, day):
    doi, title, author, abstract = (text_at(row, key) for key in ("doi", "title", "by", "text"))
    return Paper("pondrxiv", doi, title, [author], abstract, str(day), f"https://doi.org/{doi}")


def find(queries, options, client):
    collector = HitCollector(queries, client)
    outcomes = []
    for page, outcome in read_days(feed(client), client.days(options), client):
        collector.add(page)
        outcomes.append(outcome)
    coverage = coverage_of(outcomes, "every paper, by day")
    return [coverage.result(collector.hits_of(query)) for query in queries]


PONDRXIV = Source(
    name="pondrxiv",
    label="pondRxiv",
    precedence=15,
    kind="preprint",
    addresses=(ADDRESS,),
    find=find,
    settled_at=lambda options, day: at_hour(day + timedelta(1)),
    feed=feed,
)
