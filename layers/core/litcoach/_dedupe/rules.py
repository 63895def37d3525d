"""When two papers that declare no link are the same. docs/dedupe.md explains each threshold."""

from collections.abc import Set

from rapidfuzz import fuzz

from litcoach._dedupe.profile import Profile
from litcoach._model.response import Rule

TITLE_RATIO = 92
_REPEATED_ABSTRACT_RATIO = 95
_SHARED_AUTHORS = 0.6
_KEPT_AUTHORS = 0.75
_SHARED_ABSTRACT = 0.55
_RARE_BONUS = 3
_SAME_ABSTRACT = 0.9
_FEWEST_WORDS_OF_PROOF = 30
_SHARED_AUTHORS_WITHOUT_ABSTRACT = 0.75
_SHARED_TITLE = 0.65


def rule_for(a: Profile, b: Profile, *, thorough: bool) -> Rule | None:
    if not (a.title and b.title):
        return None
    if a.paper.source == b.paper.source:
        return "title_and_author" if _posted_twice(a, b) and not _conflict(a, b) else None
    if _same_first_author(a, b) and fuzz.ratio(a.title, b.title) > TITLE_RATIO:
        return None if _conflict(a, b) else "title_and_author"
    return "authors_and_content" if thorough and _retitled(a, b) and not _conflict(a, b) else None


def plainly_differ(a: Profile, b: Profile) -> bool:
    """Whether two ids of one source are two papers, although they carry one DOI."""
    are_titles_alike = fuzz.ratio(a.title, b.title) > TITLE_RATIO and not _conflict(a, b)
    are_abstracts_alike = fuzz.ratio(a.abstract, b.abstract) > _REPEATED_ABSTRACT_RATIO
    return not are_titles_alike and not (
        a.abstract and are_abstracts_alike and _same_first_author(a, b)
    )


def _same_first_author(a: Profile, b: Profile) -> bool:
    return not a.first_author.isdisjoint(b.first_author)


def _posted_twice(a: Profile, b: Profile) -> bool:
    """One source seldom lists a paper twice, and often lists look-alikes."""
    return (
        a.title == b.title
        and _same_first_author(a, b)
        and bool(a.abstract and b.abstract)
        and fuzz.ratio(a.abstract, b.abstract) > _REPEATED_ABSTRACT_RATIO
    )


def _retitled(a: Profile, b: Profile) -> bool:
    shared = len(a.authors & b.authors)
    fewer, more = sorted((len(a.authors), len(b.authors)))
    is_reauthored = a.title == b.title and shared > 0
    if not (a.abstract and b.abstract):
        return is_reauthored or (
            shared >= _SHARED_AUTHORS_WITHOUT_ABSTRACT * max(more, 1)
            and _same_first_author(a, b)
            and _overlap(a.title_stems, b.title_stems) >= _SHARED_TITLE
        )
    has_grown = shared >= max(_KEPT_AUTHORS * fewer, 3) and _same_first_author(a, b)
    if is_reauthored or has_grown or shared >= _SHARED_AUTHORS * max(more, 1):
        return _abstracts_agree(a, b)
    # A consortium may stand for its members in one version, and an author may change their name.
    is_related = shared > 0 or a.title == b.title
    is_long = len(a.abstract_stems) >= _FEWEST_WORDS_OF_PROOF
    return is_related and is_long and _overlap(a.abstract_stems, b.abstract_stems) >= _SAME_ABSTRACT


def _abstracts_agree(a: Profile, b: Profile) -> bool:
    """A rewritten abstract keeps its rare words more than its common ones, so they count more."""
    if _overlap(a.abstract_stems, b.abstract_stems) >= _SHARED_ABSTRACT:
        return True
    rare_shared = len(a.rare_stems & b.rare_stems)
    shared = len(a.abstract_stems & b.abstract_stems) + _RARE_BONUS * rare_shared
    weight = sum(len(one.abstract_stems) + _RARE_BONUS * len(one.rare_stems) for one in (a, b))
    return _same_first_author(a, b) and 2 * shared >= _SHARED_ABSTRACT * max(weight, 1)


def _overlap(a: Set[str], b: Set[str]) -> float:
    return 2 * len(a & b) / max(len(a) + len(b), 1)


def _conflict(a: Profile, b: Profile) -> bool:
    if a.title == b.title:
        return a.paper.is_notice != b.paper.is_notice and a.notice != b.notice
    only_in_a, only_in_b = a.marks - b.marks, b.marks - a.marks
    # A journal may add a year or a sample size. It does not swap one number for another.
    if (only_in_a and (only_in_b or a.is_part)) or (only_in_b and b.is_part):
        return True
    return a.notice != b.notice
