"""Whether a paper was withdrawn or retracted, where only its title or a note says so."""

import re
from typing import NamedTuple

_VERDICT = "(?P<verdict>withdrawn|retracted|removed|temporary[ ]removal)"
TITLE_LABEL = re.compile(
    rf"""\W{{0,3}} {_VERDICT} (?: [ ] (?:article|chapter|manuscript|paper) )?
         (?: [ ]?[:\])] | [ ][-–—][ ] | $ )   # "RETRACTED ARTICLE: …", "[Withdrawn] …" """,
    re.IGNORECASE | re.VERBOSE,
)
_TITLE_ENDING = re.compile(rf"[\[(]{_VERDICT}[\])]\.?$", re.IGNORECASE)
_WORK = "(?:article|chapter|draft|manuscript|paper|preprint|submission|version|work)"
_NOTE = re.compile(
    rf"""(?: ^\W* withdrawal[ ]statement
           | \b (?: (?:this|the) [ ] (?:duplicate[ ]|above[ ])? {_WORK}
                | this(?=[ ]has) | ^{_WORK} ) [ ]
             (?: has [ ] (?:\w+[ ])? been[ ] | is[ ] (?:being[ ])? | was[ ] )?
             (?:\w+ly[ ])? (?:withdrawn|retracted|removed)            # This paper has been removed
           | \b (?:we|i|authors?) [ ] (?:\w+[ ]){{0,3}} (?:withdr[ae]w|retract) (?:n|ed|ing|s)?
             [ ] (?:this|the|our|their) [ ] {_WORK}                   # We withdraw this paper
           | ^ (?:the[ ]authors?|(?:bio|med)rxiv) [ ] ha(?:ve|s) [ ] (?:withdrawn|removed)
           | ^\W* (?:withdrawn|retracted)
             (?= [.:,;] | $ | [ ](?:by|due|because|for|as|pending|from)\b )
         ) \b (?! [ ]from[ ] (?!\w*rxiv) )       # withdrawn from a workshop is not withdrawn""",
    re.IGNORECASE | re.VERBOSE,
)
# Every note has one of these, and they are far quicker to look for.
_HINT_OF_A_NOTE = re.compile("ithdr|etract|emoved|ITHDR|ETRACT")
_NOTICE_CHARACTERS = 250  # An abstract that says so later on is about something else.
_TITLE_ENDING_CHARACTERS = 30


class Standing(NamedTuple):
    """Whether a paper was withdrawn, and whether retracted. A removed paper counts as withdrawn."""

    withdrawn: bool
    retracted: bool


def standing(title: str, abstract: str, note: str = "") -> Standing:
    """Return what a paper's title, the start of its abstract and its note say of its standing."""
    matches = [TITLE_LABEL.match(title), _TITLE_ENDING.search(title[-_TITLE_ENDING_CHARACTERS:])]
    for text in (abstract[:_NOTICE_CHARACTERS], note):
        if _HINT_OF_A_NOTE.search(text):
            matches.append(_NOTE.search(text))
    statements = [match[0].lower() for match in matches if match]
    return Standing(
        withdrawn=any("retract" not in statement for statement in statements),
        retracted=any("retract" in statement for statement in statements),
    )
