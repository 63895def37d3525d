"""Every way of writing an id is read as the same one, and other text as none."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litcoach._text.ids import read_id, split_ids

PREPRINT = "10.64898/2026.05.20.000007"
WRITINGS = {
    "PMID:90000001": [
        "90000001", " pmid: 90000001.", "PMID 90000001", "[PMID:90000001]", "PubMed ID: 90000001", '"PMID:90000001",',
        "https://pubmed.ncbi.nlm.nih.gov/90000001/?from=x#y", "www.ncbi.nlm.nih.gov/pubmed/90000001",
        "https://europepmc.org/article/MED/90000001", "\u200b90000001",
    ],
    "arxiv:2606.00001": [
        "2606.00001v12", "arXiv preprint arXiv:2606.00001", "arXiv:2606.00001v1 [cs.LG]", "arXiv 2606.00001", "https://arxiv.org/pdf/2606.00001v2.pdf",
        "arxiv.org/abs/2606.00001", "https://arxiv.org/html/2606.00001v1#S2", "doi:10.48550/arXiv.2606.00001",
    ],
    "arxiv:math/0309136": ["math.GT/0309136", "https://arxiv.org/abs/math/0309136v1", "10.48550/arXiv.math/0309136"],
    PREPRINT: [
        f"{PREPRINT}v2", f"https://www.biorxiv.org/content/{PREPRINT}v1.full.pdf+html", f"<https://doi.org/{PREPRINT}>",
        f"https://www.medrxiv.org/content/{PREPRINT}v3.supplementary-material?rss=1", f"biorxiv.org/cgi/content/short/{PREPRINT}",
    ],
    "10.1101/gr.1.2": ["10.1101/gr.1.2"],
    "10.5555/lake(2)": ["DOI: 10.5555/LAKE(2)", "DOI: https://doi.org/10.5555/lake(2)", "(10.5555/lake(2))", "http://dx.doi.org/10.5555%2Flake%282%29"],
    "10.5555/lake.2": [
        "https://journal.example/doi/full/10.5555/lake.2?x=1", "https://journal.example/articles/10.5555/lake.2/full",
        "https://journal.example/article?id=10.5555/lake.2&type=printable",
    ],
    None: ["", "0", "not an id", "PMC123", "2613.00001", "10.5555/a b", '10.5555/a"OR"b', "1 OR 2", "9" * 5000,
           "https://example.org/123", "10.48550/other", "https://doi.org/10.5555/a%22b"],
}  # fmt: skip


@pytest.mark.parametrize(
    ("written", "read"), [(text, read) for read, texts in WRITINGS.items() for text in texts]
)
def test_id_is_read(written, read):
    assert read_id(written) == read


@given(st.sampled_from(["10.5555/", "https://doi.org/10.5555/", PREPRINT, "arxiv:", ""]), st.text())
def test_what_is_read_cannot_leave_its_quotes(start, rest):
    read = read_id(start + rest) or ""
    assert read.isprintable()
    assert not set(read) & set(' "\\')


@pytest.mark.parametrize(
    "pieces",
    [
        ["7", "8"],
        ["PMID 90000001", "PMID: 90000002"],
        ["90000001", "PMC1"],
        ["10.5555/a", "10.5555/b"],
    ],
)
@pytest.mark.parametrize("between", [",", ", ", ";", "\t", " "])
def test_line_is_split_and_a_bad_piece_costs_only_itself(pieces, between):
    assert split_ids(between.join(pieces)) == pieces


@pytest.mark.parametrize(
    "line", ["10.5555/(SICI)1:2<3::AID>3.0.CO;2-X", "arXiv:2606.00001 [cs.LG]", "a title of 2020"]
)
def test_line_that_is_one_thing_stays_whole(line):
    assert split_ids(line) == [line]
