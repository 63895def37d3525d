"""What the rules compare of a paper, each part worked out only if a rule asks for it."""

import re
from functools import cached_property, lru_cache

from litcoach._model.paper import Paper
from litcoach._query.variants import lexicon
from litcoach._text.folding import folded_words
from litcoach._text.names import PARTICLES, is_group, split_name
from litcoach._text.plain import without_markup
from litcoach._text.standing import TITLE_LABEL

# Each kind of notice, by how its folded title starts or ends.
_NOTICES = {
    "reply": r"^(?:authors? |in )?(?:reply|response to|rebuttal)\b|\b(?:reply|authors? response)$",
    "correction": r"^(?:\w+ )?(?:correction|corrigendum|erratum|addendum)\b"
    r"|\b(?:correction|corrigendum|erratum)$",
    "retraction": r"^(?:notice of |editorial )?(?:retraction|expression of concern)\b|retraction$",
    "comment": r"^(?:\w+ )?(?:comments?|commentary|letter)\b|\b(?:comment|letter)$",
}
_THOUSANDS = re.compile(r"(?<=\d)[,\u2009\u202f ](?=\d{3}\b)")  # 2,000 is 2000
# One disease and its virus under their several names: these digits do not count anything.
_CORONAVIRUS = re.compile(
    r"covid ?19|sars ?cov ?2|2019 (?:ncov|novel)|(?:ncov|coronavirus(?: disease)?) (?:2019|2\b)"
)
_NUMBER_WORDS = {
    word: str(number)
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "i ii iii iv v vi vii viii ix",
    )
    for number, word in enumerate(words.split(), 1)
}
_MARK = re.compile(rf"\d+|\b(?:[a-z]|alpha|beta|gamma|delta|{'|'.join(_NUMBER_WORDS)})\b")
_PART = re.compile(r"\bpart (?:[a-z]|\d+|[ivx]+|one|two|three|four)\b|\b(?:\d\d?|ii|iii|iv)$")


class Profile:
    """One paper, folded for comparing."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        label = TITLE_LABEL.match(paper.title)
        title = without_markup(paper.title[label.end() if label else 0 :])
        self.title = " ".join(folded_words(_THOUSANDS.sub("", title)))
        self.first_author = surname_keys(paper.authors[0]) if paper.authors else frozenset()

    @cached_property
    def notice(self) -> str | None:
        if self.paper.title.lower().startswith("re:"):  # folded, it would be any "re-"
            return "comment"
        kinds = (kind for kind, pattern in _NOTICES.items() if re.search(pattern, self.title))
        return next(kinds, "notice" if self.paper.is_notice else None)

    @cached_property
    def marks(self) -> frozenset[tuple[str, int]]:
        """The numbers and single letters that tell "type 1" from "type 2". Repeats are counted."""
        found = [
            _NUMBER_WORDS.get(m, m) for m in _MARK.findall(_CORONAVIRUS.sub("covid", self.title))
        ]
        return frozenset((mark, found[:place].count(mark)) for place, mark in enumerate(found[:50]))

    @cached_property
    def is_part(self) -> bool:
        return bool(_PART.search(_CORONAVIRUS.sub("covid", self.title)))

    @cached_property
    def authors(self) -> frozenset[str]:
        return frozenset(filter(None, map(author_key, self.paper.authors)))

    @cached_property
    def title_stems(self) -> frozenset[str]:
        return _stems(self.title.split())

    @cached_property
    def abstract(self) -> str:
        return " ".join(folded_words(without_markup(self.paper.abstract)))

    @cached_property
    def abstract_stems(self) -> frozenset[str]:
        return _stems(self.abstract.split())

    @cached_property
    def rare_stems(self) -> frozenset[str]:
        """Of the abstract's words that are not common: the names of things, and the figures."""
        return _stems([word for word in set(self.abstract.split()) if not lexicon.is_common(word)])


def _stems(words: list[str]) -> frozenset[str]:
    """Cutting words short evens out endings and spellings; short words carry no subject."""
    return frozenset(word[:6] for word in words if len(word) > 3 or not word.isalpha())


def _surname_words(name: str) -> list[str]:
    words = folded_words(split_name(name)[0])
    # Müller is also written Mueller, but Xue is not Xu.
    return [re.sub("(?<=[aou])e", "", word) if len(word) > 4 else word for word in words]


@lru_cache(maxsize=4096)
def surname_keys(name: str) -> frozenset[str]:
    """Surnames agree if they share a key: García-López, Garcia and GarciaLopez all do."""
    words = _surname_words(name)
    if is_group(name):
        return frozenset(["".join(word for word in words if word != "the")])
    parts = [word for word in words if len(word) > 1 and word not in PARTICLES]
    return frozenset(filter(None, (*parts, "".join(parts), "".join(words))))


@lru_cache(maxsize=65_536)
def author_key(name: str) -> str:
    """The surname's last word and the first initial, on which sources most often agree."""
    words = _surname_words(name)
    return "" if not words or is_group(name) else f"{words[-1]} {split_name(name)[1][:1]}"
