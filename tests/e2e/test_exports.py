"""Each export is read back by a parser that we did not write."""

import csv
import io
import json
import re

import bibtexparser
import pytest
import rispy
from bibtexparser import middlewares

import litcoach
from tests.fake import Invented
from tests.support import DAY_FLAGS

AUTHORS = [("Łucja Ö", "de la Żuraw"), ("", "Genes and Bees Consortium")]
FORMULA = '=HYPERLINK("x"), organoid 5% & {odd \\ #1_a'
TEX = r"Organoid $\alpha_1$ at 5% in \textbf{3D}"


@pytest.fixture
def export(cli, upstream):
    upstream.add(
        Invented(
            "pubmed", FORMULA, "Line\nER  - two", authors=AUTHORS, key="91", doi="10.5555/a_b"
        ),
        Invented("biorxiv", FORMULA, authors=AUTHORS, key="10.1101/1"),
        Invented("arxiv", TEX, "An unclosed \\{ brace.", key="2606.00001"),
        Invented("medrxiv", abstract=""),
    )

    def run(output, *command):
        status, out, err = cli(*(command or ("scan", "organoid")), *DAY_FLAGS, "--format", output)
        assert status == 0
        assert "warning: dropped record" in err
        return out

    return run


def test_jsonl(export, scan):
    assert list(map(json.loads, export("jsonl").splitlines())) == scan()["records"]


def test_csv(export):
    journal, arxiv = csv.DictReader(io.StringIO(export("csv"), newline=""))
    assert journal["title"] == f"'{FORMULA}"
    assert arxiv["title"] == TEX
    assert journal["authors"] == "de la Żuraw ŁÖ; Genes and Bees Consortium"
    assert journal["also_versions"] == "https://www.biorxiv.org/content/10.1101/1v1"


def test_ris(export):
    journal, arxiv = rispy.loads(export("ris").replace("\r\n", "\n"))
    assert journal["type_of_reference"] == "JOUR"
    assert journal["title"] == FORMULA
    assert arxiv["title"] == TEX
    assert journal["authors"] == ["de la Żuraw, Ł. Ö.", "Genes and Bees Consortium"]
    assert journal["abstract"] == "Line ER - two"
    assert journal["doi"] == "10.5555/a_b"
    assert journal["secondary_title"] == "Journal of Invented Results"


def test_bibtex(export):
    names = [middlewares.SeparateCoAuthors(), middlewares.SplitNameParts()]
    text = export("bibtex")
    library = bibtexparser.parse_string(text, append_middleware=names)
    journal, arxiv = library.entries
    assert library.failed_blocks == []
    person, group = journal["author"]
    assert person.first == [r"{\L}.", r"{\"O}."]
    assert person.von == ["de", "la"]
    assert person.last == [r"{\.Z}uraw"]
    assert group.last == ["{Genes and Bees Consortium}"]
    assert journal["title"].endswith(r"5\% \& \textbraceleft{}odd \textbackslash{} \#1\_a}")
    assert arxiv["title"] == r"{Organoid $\alpha_1$ at 5\% in \textbf{3D}}"
    assert journal["doi"] == "10.5555/a_b"
    assert text.count("{") == text.count("}")


def test_batch_exports_say_which_query_found_each_record(export, tmp_path):
    watchlist = tmp_path / "watchlist.txt"
    watchlist.write_text("organoid\n+odd\n")
    rows = csv.DictReader(io.StringIO(export("csv", "batch", watchlist)))
    assert [row["query"] for row in rows] == ["organoid", "organoid", "'+odd"]
    assert len(bibtexparser.parse_string(export("bibtex", "batch", watchlist)).entries_dict) == 3


@pytest.fixture
def cite(cli, upstream):
    def run(paper):
        upstream.add(paper)
        _, ris, _ = cli("scan", "organoid", *DAY_FLAGS, "--format", "ris")
        _, bibtex, _ = cli("scan", "organoid", *DAY_FLAGS, "--format", "bibtex")
        [entry] = bibtexparser.parse_string(bibtex).entries
        [reference] = rispy.loads(ris.replace("\r\n", "\n"))
        return entry, reference

    return run


def test_article_has_its_place_in_the_journal_and_no_invented_day(cite):
    retracted = "<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList>"
    wire = {
        "issue": "<Volume>412</Volume><Issue>3</Issue>",
        "pubdate": "<Year>2026</Year>",
        "article": f"<Pagination><MedlinePgn>S737-48</MedlinePgn></Pagination>{retracted}",
    }
    entry, reference = cite(
        Invented(
            "pubmed",
            "Organoids.",
            key="91",
            authors=[("J", "Center"), ("", "Lake Survey UK")],
            wire=wire,
        )
    )
    wanted = {
        "title": "{Organoids}",
        "volume": "412",
        "number": "3",
        "pages": "S737--S748",
        "date": "2026",
        "pmid": "91",
        "note": "Retracted",
    }
    assert {name: entry[name] for name in wanted} == wanted
    assert entry["author"] == "Center, J. and {Lake Survey UK}"
    assert reference["authors"] == ["Center, J.", "Lake Survey UK"]
    assert reference["volume"] == "412"
    assert reference["start_page"] == "S737"
    assert reference["end_page"] == "S748"
    assert reference["date"] == "2026"
    assert reference["notes"] == ["Retracted"]


@pytest.mark.parametrize(
    ("source", "article", "types"),
    [
        (
            "pubmed",
            "<PublicationTypeList><PublicationType>Preprint</PublicationType></PublicationTypeList>",
            ("misc", "UNPB"),
        ),
        ("pubmed", "<Book><BookTitle>Ponds</BookTitle></Book>", ("incollection", "CHAP")),
        ("arxiv", "", ("misc", "UNPB")),
    ],
)
def test_entry_types(cite, source, article, types):
    paper = Invented(source, wire={"article": article})
    entry, reference = cite(paper)
    bibtex_type, ris_type = types
    assert entry.entry_type == bibtex_type
    assert reference["type_of_reference"] == ris_type
    assert entry["eprint" if source == "arxiv" else "pmid"] == paper.key


@pytest.mark.parametrize(
    ("name", "title", "written"),
    [
        (
            "PMID:1",
            "β at ~5 µM, 10⁻⁵ ≥ x^2",
            r"$\beta$ at $\sim$5 {\textmu}M, 10$^{-5}$ $\geq$ x\^{}2",
        ),
        ("PMID:1", "Ho\u0308g, Nguyễn, Đo, 中", r"""H{\"o}g, Nguyen, Do, [U+4E2D]"""),
        (
            "arxiv:1",
            r"Q^3 at $5%$, $α_c$ in $\mathbb{R}^2$",
            r"Q\^{}3 at $5\%$, ${\alpha}_c$ in $\mathbf{R}^2$",
        ),
        (
            "arxiv:1",
            r"\ourtool{} is 3\times \emph{better}, for $5",
            r"ourtool{} is 3$\times$ \emph{better}, for \$5",
        ),
    ],
)
def test_titles_need_no_latex_package(name, title, written):
    record = {"id": name, "source": "arxiv", "url": "https://example.org", "title": title}
    assert f"title = {{{{{written}}}}}," in litcoach.export([record], "bibtex")


@pytest.mark.parametrize("format", ["csv", "ris", "bibtex", "html", "markdown", "atom"])
@pytest.mark.parametrize(
    ("given", "meant"), [(None, []), ("gut", ["gut"]), (3, ["3"]), ([1, "gut"], ["1", "gut"])]
)
def test_callers_own_queries_key_may_hold_anything(format, given, meant):
    record = {"id": "a", "source": "pubmed", "url": "https://example.org/a"}

    def exported(queries):
        text = litcoach.export([record | {"queries": queries}], format)
        return re.sub(r"\d\d:\d\d(:\d\d)?", "", text)  # a page says when it was written

    assert exported(given) == exported(meant)


@pytest.mark.parametrize("key", ["authors", "matched_keywords", "also_versions"])
@pytest.mark.parametrize("format", ["ris", "csv", "html"])
def test_blank_cell_stands_for_an_empty_list(key, format):
    record = {"id": "a", "source": "pubmed", "url": "https://pond.example/a", "title": "Newts"}
    assert "Newts" in litcoach.export([record | {key: ""}], format)
    assert len(litcoach.dedupe([record | {key: ""}])) == 1
