"""When two papers that declare no link are the same. docs/sources.md explains each threshold."""

from collections.abc import Set

from rapidfuzz import fuzz

from litcoach._dedupe.profile import Profile
from litcoach._model.response import Rule

# Two texts are alike if their Levenshtein ratio, out of 100, is above these.
TITLE_RATIO = 92
_ABSTRACT_RATIO = 95

# These are shares of the longer list of authors.
_MIN_AUTHOR_SHARE = 0.6
_MIN_AUTHOR_SHARE_WITHOUT_ABSTRACT = 0.75

# A team that has grown keeps this much of the shorter list.
_MIN_KEPT_AUTHOR_SHARE = 0.75
_MIN_KEPT_AUTHORS = 3

# These are shares of two texts' stems, as `_overlap` measures them.
_MIN_TITLE_OVERLAP = 0.65
_MIN_ABSTRACT_OVERLAP = 0.55
_MIN_SAME_ABSTRACT_OVERLAP = 0.9

# These are shares of the shorter abstract. Two studies of one subject mostly share under 0.45.
_MIN_SHARE_OF_ONE_STUDY = 0.25
_MIN_SHARE_IF_A_WORD_IS_SWAPPED = 0.45
_MIN_WHOLE_ABSTRACT_CHARACTERS = 120  # a shorter one may be a journal's one-line summary

_MIN_SAME_ABSTRACT_STEMS = 30  # a shorter abstract proves too little without the authors
_RARE_STEM_BONUS = 3  # a rare stem counts this many more times than a common one


def rule_for(a: Profile, b: Profile, *, thorough: bool) -> Rule | None:
    """Return the rule by which two papers look like one work, or None if they do not."""
    if not (a.title and b.title):
        return None
    rule: Rule | None = None
    if a.paper.source == b.paper.source:
        if _is_posted_twice(a, b):
            rule = "title_and_author"
    elif _same_first_author(a, b) and fuzz.ratio(a.title, b.title) > TITLE_RATIO:
        rule = "title_and_author"
    elif thorough and _is_retitled(a, b):
        rule = "authors_and_content"
    if rule is None or _titles_conflict(a, b) or _are_two_studies(a, b):
        return None
    return rule


def plainly_differ(a: Profile, b: Profile) -> bool:
    """Tell whether two ids of one source are two papers, although they carry one DOI."""
    if fuzz.ratio(a.title, b.title) > TITLE_RATIO and not _titles_conflict(a, b):
        return False
    return not (_same_first_author(a, b) and _is_abstract_repeated(a, b))


def _same_first_author(a: Profile, b: Profile) -> bool:
    return not a.first_author.isdisjoint(b.first_author)


def _is_abstract_repeated(a: Profile, b: Profile) -> bool:
    """Tell whether two abstracts are all but identical. Empty ones never are."""
    if not (a.abstract and b.abstract):
        return False
    return fuzz.ratio(a.abstract, b.abstract) > _ABSTRACT_RATIO


def _is_posted_twice(a: Profile, b: Profile) -> bool:
    """Tell whether two papers of one source are the same.

    The test is strict, because one source seldom lists a paper twice, and often lists look-alikes.
    """
    return a.title == b.title and _same_first_author(a, b) and _is_abstract_repeated(a, b)


def _is_retitled(a: Profile, b: Profile) -> bool:
    """Tell whether two papers are one by their authors and content, whatever their titles."""
    if not (a.abstract and b.abstract):
        return _is_retitled_without_abstract(a, b)
    shared_authors = len(a.authors & b.authors)
    if _is_same_team(a, b, shared_authors):
        return _abstracts_agree(a, b)
    # A consortium may stand for its members in one version, and an author may change their name.
    is_related = shared_authors > 0 or a.title == b.title
    is_long = len(a.abstract_stems) >= _MIN_SAME_ABSTRACT_STEMS
    if not (is_related and is_long):
        return False
    return _overlap(a.abstract_stems, b.abstract_stems) >= _MIN_SAME_ABSTRACT_OVERLAP


def _is_retitled_without_abstract(a: Profile, b: Profile) -> bool:
    """Tell whether two papers are one by their authors and the words of their titles."""
    shared_authors = len(a.authors & b.authors)
    if a.title == b.title and shared_authors > 0:
        return True
    longer_list = max(len(a.authors), len(b.authors), 1)
    return (
        shared_authors >= _MIN_AUTHOR_SHARE_WITHOUT_ABSTRACT * longer_list
        and _same_first_author(a, b)
        and _overlap(a.title_stems, b.title_stems) >= _MIN_TITLE_OVERLAP
    )


def _is_same_team(a: Profile, b: Profile, shared_authors: int) -> bool:
    """Tell whether two lists of authors are one team's, which may have changed or grown."""
    if shared_authors == 0:
        return False
    if a.title == b.title:
        return True
    shorter_list, longer_list = sorted((len(a.authors), len(b.authors)))
    if shared_authors >= _MIN_AUTHOR_SHARE * longer_list:
        return True
    min_kept = max(_MIN_KEPT_AUTHOR_SHARE * shorter_list, _MIN_KEPT_AUTHORS)
    return shared_authors >= min_kept and _same_first_author(a, b)


def _abstracts_agree(a: Profile, b: Profile) -> bool:
    """Tell whether two abstracts share enough of their stems.

    A rewritten abstract keeps its rare words more than its common ones. So if the first authors
    agree, there is a second try in which those count more.
    """
    if _overlap(a.abstract_stems, b.abstract_stems) >= _MIN_ABSTRACT_OVERLAP:
        return True
    if not _same_first_author(a, b):
        return False
    shared = _weight(a.abstract_stems & b.abstract_stems, a.rare_stems & b.rare_stems)
    total = _weight(a.abstract_stems, a.rare_stems) + _weight(b.abstract_stems, b.rare_stems)
    return 2 * shared >= _MIN_ABSTRACT_OVERLAP * max(total, 1)


def _weight(stems: Set[str], rare_stems: Set[str]) -> int:
    """Count stems, with a bonus for those of them that are rare."""
    return len(stems) + _RARE_STEM_BONUS * len(rare_stems)


def _overlap(a: Set[str], b: Set[str]) -> float:
    """Return the Dice coefficient: 0 for sets with nothing in common, and 1 for equal ones."""
    return 2 * len(a & b) / max(len(a) + len(b), 1)


def _are_two_studies(a: Profile, b: Profile) -> bool:
    """Tell whether the titles differ, however little, and the abstracts share too little.

    One word in place of another can make another study, as "male mice" and "female mice" do.
    """
    if a.title == b.title:
        return False
    if min(len(a.abstract), len(b.abstract)) < _MIN_WHOLE_ABSTRACT_CHARACTERS:
        return False
    is_swapped = a.title_stems - b.title_stems and b.title_stems - a.title_stems
    min_share = _MIN_SHARE_IF_A_WORD_IS_SWAPPED if is_swapped else _MIN_SHARE_OF_ONE_STUDY
    shorter = min(len(a.abstract_stems), len(b.abstract_stems))
    return len(a.abstract_stems & b.abstract_stems) < min_share * shorter


def _titles_conflict(a: Profile, b: Profile) -> bool:
    """Tell whether titles differ in a number, a letter or a part, or in the notice they give."""
    if a.title == b.title:
        return a.paper.is_notice != b.paper.is_notice and a.notice != b.notice
    only_in_a = a.marks - b.marks
    only_in_b = b.marks - a.marks
    # A journal may add a year or a sample size. It does not swap one number for another.
    if only_in_a and only_in_b:
        return True
    # Nor does it add the number of a part.
    if (only_in_a and a.is_part) or (only_in_b and b.is_part):
        return True
    return a.notice != b.notice
