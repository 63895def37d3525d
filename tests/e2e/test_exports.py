"""Each export is read back by a parser that we did not write."""

import csv
import io
import json

import bibtexparser
import pytest
import rispy
from bibtexparser import middlewares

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
        assert (status, "warning: dropped record" in err) == (0, True)
        return out

    return run


def test_jsonl(export, scan):
    assert list(map(json.loads, export("jsonl").splitlines())) == scan()["records"]


def test_csv(export):
    journal, arxiv = csv.DictReader(io.StringIO(export("csv"), newline=""))
    assert (journal["title"], arxiv["title"]) == (f"'{FORMULA}", TEX)
    assert journal["authors"] == "de la Żuraw ŁÖ; Genes and Bees Consortium"
    assert journal["also_versions"] == "https://www.biorxiv.org/content/10.1101/1v1"


def test_ris(export):
    journal, arxiv = rispy.loads(export("ris").replace("\r\n", "\n"))
    assert (journal["type_of_reference"], journal["title"], arxiv["title"]) == (
        "JOUR",
        FORMULA,
        TEX,
    )
    assert journal["authors"] == ["de la Żuraw, Ł. Ö.", "Genes and Bees Consortium"]
    assert (journal["abstract"], journal["doi"]) == ("Line ER - two", "10.5555/a_b")
    assert journal["secondary_title"] == "Journal of Invented Results"


def test_bibtex(export):
    names = [middlewares.SeparateCoAuthors(), middlewares.SplitNameParts()]
    library = bibtexparser.parse_string(text := export("bibtex"), append_middleware=names)
    journal, arxiv = library.entries
    assert library.failed_blocks == []
    person, group = journal["author"]
    assert (person.first, person.von, person.last) == (
        [r"{\L}.", r"{\"O}."],
        ["de", "la"],
        [r"{\.Z}uraw"],
    )
    assert group.last == ["{Genes and Bees Consortium}"]
    assert journal["title"].endswith(r"5\% \& \textbraceleft{}odd \textbackslash{} \#1\_a}")
    assert arxiv["title"] == r"{Organoid $\alpha_1$ at 5\% in \textbf{3D}}"
    assert (journal["doi"], text.count("{")) == ("10.5555/a_b", text.count("}"))


def test_batch_exports_say_which_query_found_each_record(export, tmp_path):
    (watchlist := tmp_path / "watchlist.txt").write_text("organoid\n+odd\n")
    rows = csv.DictReader(io.StringIO(export("csv", "batch", watchlist)))
    assert [row["query"] for row in rows] == ["organoid", "organoid", "'+odd"]
    assert len(bibtexparser.parse_string(export("bibtex", "batch", watchlist)).entries_dict) == 3
