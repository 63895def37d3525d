"""Parting an abstract's headings from the words that an export sticks to them: "ResultsWe".

https://github.com/cyanheads/biorxiv-mcp-server/issues/47
"""

import re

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
_MAX_HEADINGS = 100  # each one costs a pass over the text
_CAPITAL_IN_A_WORD = re.compile(r"[A-Z](?<=[a-z]{4}.)[a-z]*")  # the "We" of "plansWe"
_SENTENCE_OPENERS = ("We", "The", "This", "These", "Our", "Here", "To")
_UNMISTAKABLE = (" Background", " Methods", " Results", " Conclusion", " Conclusions", " Summary")


def part_headings(text: str) -> str:
    text = _STUCK_HEADING.sub(_after_known_heading, f"\n{text}", _MAX_HEADINGS)
    return _CAPITAL_IN_A_WORD.sub(_after_other_heading, text)[1:]


def _after_known_heading(match: re.Match[str]) -> str:
    last, stuck = match["last"], match["stuck"]
    if len(last) <= 3 and not stuck[0].isupper():  # the gene AIM2
        is_heading = False
    elif stuck[0].islower():  # "ResultsmRNA", but not "Contactin1"
        is_heading = last[0].isupper() and bool(re.fullmatch(_USUAL, last.lower()))
    else:  # a name such as "DesignFlow" recurs, and a heading does not
        is_heading = stuck in _SENTENCE_OPENERS or match.string.count(last + stuck) == 1
    return f"{match[0]}: " if is_heading else match[0]


def _after_other_heading(word: re.Match[str]) -> str:
    """A heading that is not in the lists shows by the sentence that starts right after it.
    One that follows no full stop shows by being among the most usual."""
    follows_heading = word.string.endswith(_UNMISTAKABLE, 0, word.start())
    return f": {word[0]}" if follows_heading or word[0] in _SENTENCE_OPENERS else word[0]
