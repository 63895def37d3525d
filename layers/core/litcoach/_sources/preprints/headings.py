"""Parting an abstract's headings from the words that the export sticks to them: "ResultsWe"."""

import re

_CORE = (
    "abstract|aims?|background|conclusions?|discussion|findings|importance|interpretations?"
    "|introduction|methods?|motivation|objectives?|purpose|results?|significance|statement|summary"
)
_OTHER = (
    "adds|analys[ie]s|approach|assessment|availability|brief|considerations|contact|context"
    "|contributions?|criteria|design|dissemination|evidence|exposures?|extraction|funding"
    "|highlights?|hypothesis|impact|implementation|implications?|information|interventions?"
    "|limitations?|materials?|meaning|measurements?|measures?|messages?|methodology|noteworthy"
    "|outcomes?|paragraph|participants|patients|perspectives?|population|premise|questions?"
    "|rationale|registration|relevance|settings?|strategy|study|subjects|synopsis|synthesis|teaser"
    # Alone, these start the names of tools: PointNet, SourceTracker.
    "|(?:key|main) points?|(?:data|funding) sources?|summary line|bigger picture|study type"
    "|(?:study|data) selection|registration number"
)

# A heading is a few words that start a sentence and end in one of those above.
_FUSED = re.compile(
    r"[.:?)\]\n](?:(?<=\n)| ) ?(?=[A-Z])(?!(?:We|Here|Using|Our),? )"
    r"(?:[A-Za-z&,-]{1,20}[ /]){0,7}?"
    rf"(?P<last>(?i:{_CORE}|{_OTHER}))"
    r"(?=(?P<next>(?:(?<=[a-z])[A-Z]|[A-Z][a-z]|A(?= [a-z])|[0-9][0-9,. %]"
    r"|[a-z]{1,3}[A-Z]|[a-z]?[0-9]|[α-ω])\w*))"
)
_MOST_HEADINGS = 100  # each one costs a pass over the text
_STUCK_WORD = re.compile(r"[A-Z](?<=[a-z]{4}.)[a-z]*")
_SENTENCE_OPENERS = ("We", "The", "This", "These", "Our", "Here", "To")
_UNMISTAKABLE = (" Background", " Methods", " Results", " Conclusion", " Conclusions")


def part_headings(text: str) -> str:
    return _STUCK_WORD.sub(_part_word, _FUSED.sub(_part_heading, f"\n{text}", _MOST_HEADINGS))


def _part_heading(match: re.Match[str]) -> str:
    last, following = match["last"], match["next"]
    if len(last) <= 3 and not following[0].isupper():  # the gene AIM2
        is_heading = False
    elif following[0].islower():  # "ResultsmRNA", but not "Contactin1"
        is_heading = last[0].isupper() and bool(re.fullmatch(_CORE, last.lower()))
    else:  # a name such as "DesignFlow" recurs, and a heading does not
        is_heading = following in _SENTENCE_OPENERS or match.string.count(last + following) == 1
    return f"{match[0]}: " if is_heading else match[0]


def _part_word(word: re.Match[str]) -> str:
    """A heading that is not in the lists, or not after a full stop, shows in other ways."""
    ends_heading = word[0] in _SENTENCE_OPENERS or word.string.endswith(
        _UNMISTAKABLE, 0, word.start()
    )
    return f": {word[0]}" if ends_heading else word[0]
