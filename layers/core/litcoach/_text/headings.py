"""Parting an abstract's headings from the words that an export sticks to them: "ResultsWe".

https://github.com/cyanheads/biorxiv-mcp-server/issues/47
"""

import re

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
    "|(?:study|data) selection|registration number"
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
