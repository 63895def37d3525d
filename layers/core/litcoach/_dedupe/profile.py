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
_COUNTING = (
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    "i ii iii iv v vi vii viii ix",
)

# A note in place of an abstract, such as "No abstract is available", has only these words.
_PLACEHOLDER_WORDS = frozenset(
    "abstract an applicable article available for has is no none not provided required there this "
    "unavailable".split()
)

_MIN_ABSTRACT_CHARACTERS = 12
_MAX_MARKS = 50
_STEM_LETTERS = 6
_MIN_SUBJECT_WORD_LETTERS = 4
_MIN_UMLAUT_NAME_LETTERS = 5  # Müller is also written Mueller, but Xue is not Xu
_E_OF_UMLAUT = re.compile("(?<=[aou])e")


def _digits_by_word() -> dict[str, str]:
    """Return the digits for each way to write a small number: "2" for two, second and ii."""
    digits = {}
    for words in _COUNTING:
        for number, word in enumerate(words.split(), 1):
            digits[word] = str(number)
    return digits


_NUMBER_WORDS = _digits_by_word()
_MARK = re.compile(rf"\d+|\b(?:[a-z]|alpha|beta|gamma|delta|{'|'.join(_NUMBER_WORDS)})\b")
_PART = re.compile(r"\bpart (?:[a-z]|\d+|[ivx]+|one|two|three|four)\b|\b(?:\d\d?|ii|iii|iv)$")


class Profile:
    """One paper, folded for comparing.

    `title` is its folded title without a label such as "WITHDRAWN:", and `first_author` holds the
    keys of its first author's surname.
    """

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.title = _folded_title(paper.title)
        self.first_author = surname_keys(paper.authors[0]) if paper.authors else frozenset()

    @cached_property
    def notice(self) -> str | None:
        """Return the kind of notice that the paper is, such as "correction", if it is one."""
        if self.paper.title.lower().startswith("re:"):  # folded, it would be any "re-"
            return "comment"
        for kind, pattern in _NOTICES.items():
            if re.search(pattern, self.title):
                return kind
        return "notice" if self.paper.is_notice else None

    @cached_property
    def marks(self) -> frozenset[tuple[str, int]]:
        """Return the title's numbers and single letters, which tell "type 1" from "type 2".

        Each comes with how often it came before, so that repeats are counted.
        """
        title = _CORONAVIRUS.sub("covid", self.title)
        times_seen: dict[str, int] = {}
        marks = []
        for word in _MARK.findall(title)[:_MAX_MARKS]:
            mark = _NUMBER_WORDS.get(word, word)
            repeats = times_seen.get(mark, 0)
            marks.append((mark, repeats))
            times_seen[mark] = repeats + 1
        return frozenset(marks)

    @cached_property
    def is_part(self) -> bool:
        """Tell whether the title names one part of a series, as with "part B" or a final "II"."""
        title = _CORONAVIRUS.sub("covid", self.title)
        return bool(_PART.search(title))

    @cached_property
    def authors(self) -> frozenset[str]:
        """Return the key of each author who is a person."""
        keys = {author_key(name) for name in self.paper.authors}
        keys.discard("")
        return frozenset(keys)

    @cached_property
    def title_stems(self) -> frozenset[str]:
        """Return the stems of the title's words, without the short ones."""
        return _stems(self.title.split())

    @cached_property
    def abstract(self) -> str:
        """Return the abstract as folded words, without its markup.

        One such as "N/A" says nothing about the paper, and counts as empty.
        """
        words = folded_words(without_markup(self.paper.abstract))
        abstract = " ".join(words)
        if len(abstract) < _MIN_ABSTRACT_CHARACTERS or _PLACEHOLDER_WORDS.issuperset(words):
            return ""
        return abstract

    @cached_property
    def abstract_stems(self) -> frozenset[str]:
        """Return the stems of the abstract's words, without the short ones."""
        return _stems(self.abstract.split())

    @cached_property
    def rare_stems(self) -> frozenset[str]:
        """Return the stems of the abstract's uncommon words: names of things, and figures."""
        words = set(self.abstract.split())
        return _stems([word for word in words if not lexicon.is_common(word)])


def _folded_title(title: str) -> str:
    """Return a title as folded words, without its label, markup and thousands separators."""
    label = TITLE_LABEL.match(title)
    if label:
        title = title[label.end() :]
    title = _THOUSANDS.sub("", without_markup(title))
    return " ".join(folded_words(title))


def _stems(words: list[str]) -> frozenset[str]:
    """Cut words short, which evens out their endings and spellings.

    Short words carry no subject, and are left out unless they hold a digit.
    """
    stems = set()
    for word in words:
        if len(word) >= _MIN_SUBJECT_WORD_LETTERS or not word.isalpha():
            stems.add(word[:_STEM_LETTERS])
    return frozenset(stems)


def _surname_words(name: str) -> list[str]:
    """Return the folded words of an author's surname, with "ae", "oe" and "ue" as one letter."""
    surname, _initials, _suffix = split_name(name)
    words = []
    for word in folded_words(surname):
        if len(word) >= _MIN_UMLAUT_NAME_LETTERS:
            word = _E_OF_UMLAUT.sub("", word)
        words.append(word)
    return words


@lru_cache(maxsize=4096)
def surname_keys(name: str) -> frozenset[str]:
    """Return the keys of an author's surname. Two surnames agree if they share a key.

    García-López agrees with both Garcia and GarciaLopez. A group has one key, its whole name.
    """
    words = _surname_words(name)
    if is_group(name):
        whole_name = "".join(word for word in words if word != "the")
        return frozenset([whole_name])
    parts = [word for word in words if len(word) > 1 and word not in PARTICLES]
    keys = {*parts, "".join(parts), "".join(words)}
    keys.discard("")
    return frozenset(keys)


@lru_cache(maxsize=65_536)
def author_key(name: str) -> str:
    """Return the surname's last word and the first initial, on which sources most often agree.

    The key of a group is empty.
    """
    words = _surname_words(name)
    if not words or is_group(name):
        return ""
    _surname, initials, _suffix = split_name(name)
    return f"{words[-1]} {initials[:1]}"
