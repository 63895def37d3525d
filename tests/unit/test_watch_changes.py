"""Which papers are news, given what a watch has reported before."""

import pytest

from litcoach._model.paper import Paper
from litcoach._watch.changes import find_changes
from litcoach._watch.state_file import open_state


def paper(source, id, kind, title, **more):
    url = f"https://example.org/{id}"
    return Paper(source, id, title, ["Heron A"], "Text.", "2026-06-01", url, kind=kind, **more)


PREPRINT = paper("biorxiv", "10.1101/1", "preprint", "Organoids aloft")
EPRINT = paper("arxiv", "arxiv:1", "preprint", "Organoids aloft")
ARTICLE = paper("pubmed", "PMID:1", "article", "Growing guts in orbit", links=[PREPRINT.id])
UNRELATED = paper("pubmed", "PMID:2", "article", "The language of bees")._replace(
    abstract="They dance."
)
WITHDRAWN = PREPRINT._replace(withdrawn=True)
UPDATE = paper("pubmed", "PMID:3", "article", "Guts in orbit: an update", links=[ARTICLE.id])
RETRACTED = ARTICLE._replace(retracted=True)


def changes(found_works):
    return [(found.change, found.work.primary.id) for found in found_works if found.change]


@pytest.mark.parametrize(
    ("runs", "news"),
    [
        pytest.param([[PREPRINT]], [("new", PREPRINT.id)], id="new"),
        pytest.param([[WITHDRAWN]], [("new", PREPRINT.id)], id="new and withdrawn"),
        pytest.param([[PREPRINT, ARTICLE]], [("new", ARTICLE.id)], id="both versions at once"),
        pytest.param([[PREPRINT], [UNRELATED]], [("new", UNRELATED.id)], id="another paper"),
        pytest.param([[PREPRINT], [PREPRINT]], [], id="found again"),
        pytest.param([[PREPRINT], [EPRINT]], [], id="a second preprint"),
        pytest.param([[ARTICLE], [PREPRINT]], [], id="a preprint after its article"),
        pytest.param([[PREPRINT], [ARTICLE]], [("published", ARTICLE.id)], id="published"),
        pytest.param([[WITHDRAWN], [ARTICLE]], [("published", ARTICLE.id)], id="published after a withdrawal"),
        pytest.param([[PREPRINT], [ARTICLE], [ARTICLE]], [], id="published once"),
        pytest.param([[ARTICLE], [UPDATE]], [("new", UPDATE.id)], id="a review's update"),
        pytest.param([[ARTICLE], [ARTICLE, UPDATE]], [("new", UPDATE.id)], id="an update beside the review"),
        pytest.param([[ARTICLE], [UPDATE], [UPDATE]], [], id="an update once"),
        pytest.param([[ARTICLE._replace(doi="10.5555/A")], [ARTICLE._replace(id="PMID:4", doi="10.5555/a")]], [], id="a second record of an article"),
        pytest.param([[PREPRINT], [WITHDRAWN]], [("withdrawn", PREPRINT.id)], id="withdrawn"),
        pytest.param([[PREPRINT], [WITHDRAWN], [WITHDRAWN]], [], id="withdrawn once"),
        pytest.param([[PREPRINT, ARTICLE], [WITHDRAWN]], [("withdrawn", PREPRINT.id)], id="the withdrawn version leads"),
        pytest.param([[ARTICLE], [RETRACTED]], [("withdrawn", ARTICLE.id)], id="retracted"),
        pytest.param([[PREPRINT], [RETRACTED]], [("withdrawn", ARTICLE.id)], id="retracted before it was seen published"),
        pytest.param([[PREPRINT, ARTICLE], [WITHDRAWN], [RETRACTED]], [("withdrawn", ARTICLE.id)], id="retracted after a withdrawal"),
        pytest.param([[PREPRINT, ARTICLE], [RETRACTED], [WITHDRAWN]], [("withdrawn", PREPRINT.id)], id="withdrawn after a retraction"),
        pytest.param([[WITHDRAWN], [RETRACTED], [WITHDRAWN, RETRACTED]], [], id="both are told once"),
    ],
)  # fmt: skip
def test_news_of_the_last_run(tmp_path, runs, news):
    with open_state(tmp_path / "state", as_copy=True) as state:
        for papers in runs:
            found_works = find_changes(papers, state.look_alikes(papers))
            for found in found_works:
                state.remember(found.to_remember, found.number)
    assert changes(found_works) == news


@pytest.mark.parametrize(
    ("found", "to_remember"), [(PREPRINT, []), (WITHDRAWN, [WITHDRAWN]), (EPRINT, [EPRINT])]
)
def test_only_what_the_state_lacks_is_remembered(found, to_remember):
    [work] = find_changes([found], [(7, PREPRINT)])
    assert work.to_remember == to_remember
    assert work.number == 7


def test_reported_work_that_was_not_found_again_is_left_out():
    assert find_changes([], [(7, PREPRINT)]) == []


def test_versions_of_a_reported_work_stay_together_without_showing_how():
    [found] = find_changes([WITHDRAWN], [(7, PREPRINT), (7, UNRELATED)])
    assert found.work.papers == [WITHDRAWN, UNRELATED._replace(links=[])]
