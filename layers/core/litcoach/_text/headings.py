"""Parting an abstract's headings from the words that an export sticks to them: "ResultsWe".

https://github.com/cyanheads/biorxiv-mcp-server/issues/47
"""

import re
from collections.abc import Callable

# A heading is known by its last word, which is one of these.
_USUAL = (
    "abstract|aims?|background|conclusions?|discussion|findings|importance|interpretations?"
    "|introduction|methods?|motivation|objectives?|purpose|results?|significance|statement|summary"
)
_RARER = (
    "adds|analys[ie]s|approach|assessment|availability|brief|considerations|contact|context"
    "|contributions?|criteria|design|dissemination|evidence|exposures?|extraction|funding"
    "|highlights?|hypothesis|impact|implementation|implications?|information|interventions?"
    "|limitations?|materials?|meaning|measurements?|measures?|messages?|methodology|noteworthy"
    "|outcomes?|paragraph|participants|patients|perspectives?|population|premise|questions?"
    "|rationale|registration|relevance|settings?|strategy|study|subjects|synopsis|synthesis|teaser"
    # Alone, these start the names of tools: PointNet, SourceTracker.
    "|(?:key|main) points?|(?:data|funding) sources?|summary line|bigger picture|study type"
    "|(?:study|data) selection|registration number|statistical tests"
).replace(" ", "[ ]")

# "… lakes. 2. Materials and MethodsWe …"
_STUCK_HEADING = re.compile(
    rf"""[.:?)\]\n] [ ]{{0,2}}                    # the end of the sentence before
         (?: \d{{1,2}} [.)]? [ ]? )?              # the heading's number
         (?=[A-Z]) (?! (?:We|Here|Using|Our) ,?[ ] )  # a capital, but no ordinary sentence
         (?: [A-Za-z&,-]{{1,20}} [ /] ){{0,7}}?   # the heading's first words
         (?P<last> (?i:{_USUAL}|{_RARER}) )       # its last word
         (?= (?P<stuck>
             (?: (?<=[a-z])[A-Z] | [A-Z][a-z]     # ResultsDNA, RESULTSWe
               | A(?=[ ][a-z])                    # METHODSA hive
               | [0-9][0-9,. %]                   # Results12 of
               | [a-z]{{1,3}}[A-Z] | [a-z]?[0-9]  # ResultsmRNA, Resultsp53
               | [α-ω] ) \w* ) )""",
    re.VERBOSE,
)
# "… lakes. AUTHOR SUMMARYHIV …", where no change of case shows the heading's end.
_IN_CAPITALS = f"{_RARER}|{_USUAL}".upper()  # METHODOLOGY is tried before METHOD.
_STUCK_CAPITALS = re.compile(
    rf"""[.:?)\]\n] [ ]{{0,2}}
         (?: \d{{1,2}} [.)]? [ ]? )? (?=[A-Z]{{2}})
         (?P<first> (?: [A-Z&,-]{{1,20}} [ /] ){{0,7}}? )
         (?! (?:{_IN_CAPITALS}) \b )              # RESULTS is not RESULT and S
         (?P<last> {_IN_CAPITALS} )
         (?P<stuck> [A-Z0-9] \w{{0,40}} )""",
    re.VERBOSE,
)
_REST_OF_A_SPECIES = re.compile(r"\. [a-z]{4}")  # what follows the S of "S. aureus"
_MIN_SURE_HEADING_LETTERS = 9  # A shorter one may start an acronym: IMPACTT.
_MAX_HEADINGS = 100  # Each one costs a pass over the text.
_MAX_GENE_LETTERS = 3
_CAPITAL_IN_A_WORD = re.compile(r"[A-Z](?<=[a-z]{4}.)[a-z]*")  # the "We" of "plansWe"
_SENTENCE_OPENERS = ("We", "The", "This", "These", "Our", "Here", "To")
_UNMISTAKABLE = (" Background", " Methods", " Results", " Conclusion", " Conclusions", " Summary")


def part_headings(text: str) -> str:
    """Put a colon and a space after each heading that is stuck to the next word."""
    text = f"\n{text}"  # The line break lets a heading at the very start be found like any other.
    text = _STUCK_HEADING.sub(_part_listed_heading, text, count=_MAX_HEADINGS)
    text = _CAPITAL_IN_A_WORD.sub(_part_other_heading, text)
    return text[1:]


def part_capital_headings(text: str, is_word: Callable[[str], bool]) -> str:
    """Do the same where both the heading and the next word are in capitals: "BACKGROUNDHIV".

    `is_word` tells whether a word in lower case is a real one, which must stay whole.
    """
    parted = _STUCK_CAPITALS.sub(
        lambda match: _part_capitals(match, is_word), f"\n{text}", count=_MAX_HEADINGS
    )
    return parted[1:]


def _part_listed_heading(match: re.Match[str]) -> str:
    """Return what _STUCK_HEADING matched, with a colon after it if it is truly a heading."""
    if _is_heading(match["last"], match["stuck"], match.string):
        return f"{match[0]}: "
    return match[0]


def _is_heading(last_word: str, stuck: str, text: str) -> bool:
    """Return whether a listed word ends a heading, or is only the start of a name."""
    if len(last_word) <= _MAX_GENE_LETTERS and not stuck[0].isupper():
        return False  # AIM2 is a gene.
    if stuck[0].islower():
        # "ResultsmRNA" has a heading, but "Contactin1" has none.
        is_usual = re.fullmatch(_USUAL, last_word.lower()) is not None
        return is_usual and last_word[0].isupper()
    # A name such as "DesignFlow" recurs, and a heading does not.
    return stuck in _SENTENCE_OPENERS or text.count(last_word + stuck) == 1


def _part_capitals(match: re.Match[str], is_word: Callable[[str], bool]) -> str:
    """Return what _STUCK_CAPITALS matched, with a colon after its heading if it has one."""
    text = match.string
    last_word, stuck = match["last"], match["stuck"]
    whole = last_word + stuck
    is_species = len(stuck) == 1 and _REST_OF_A_SPECIES.match(text, match.end())
    if is_word(whole.lower()) and not is_species:
        return match[0]  # RESULTING
    if text.count(whole) > 1:
        return match[0]  # A name recurs, and a heading does not.

    # The S of CONCLUSIONSARS may belong to either side. The rest of the text can tell.
    has_singular = last_word.endswith("S") and re.fullmatch(_IN_CAPITALS, last_word[:-1])
    if has_singular and _stands_alone(f"S{stuck}", text) and not _stands_alone(stuck, text):
        stuck = f"S{stuck}"

    if _looks_like_heading(match) or _stands_alone(stuck, text):
        return f"{match[0].removesuffix(stuck)}: {stuck}"
    return match[0]


def _looks_like_heading(match: re.Match[str]) -> bool:
    """Return whether the capitals that _STUCK_CAPITALS matched are a heading by form or place."""
    last_word = match["last"]
    if len(last_word) <= _MAX_GENE_LETTERS:
        return False  # AIMP1 is a gene.
    is_usual = last_word != "AIMS" and re.fullmatch(_USUAL, last_word.lower()) is not None
    is_long = len(match["first"] + last_word) >= _MIN_SURE_HEADING_LETTERS
    starts_later_line = match.start() > 0 and "\n" in match[0]
    return is_usual or is_long or starts_later_line


def _stands_alone(term: str, text: str) -> bool:
    """Return whether the text has the term as a word. One character proves nothing."""
    return len(term) > 1 and term in re.findall(r"\w+", text)


def _part_other_heading(match: re.Match[str]) -> str:
    """Return a capitalised word that is stuck to another, with a colon first if that is a heading.

    A heading that is not in the lists shows by the sentence that starts right after it. One that
    follows no full stop shows by being among the most usual.
    """
    word = match[0]
    follows_heading = match.string.endswith(_UNMISTAKABLE, 0, match.start())
    if follows_heading or word in _SENTENCE_OPENERS:
        return f": {word}"
    return word
