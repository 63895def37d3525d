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
_NOTICE_CHARACTERS = 250  # an abstract that says so later on is about something else


class Standing(NamedTuple):
    """A removed paper counts as withdrawn."""

    withdrawn: bool
    retracted: bool


def standing(title: str, abstract: str, note: str = "") -> Standing:
    labels = (TITLE_LABEL.match(title), _TITLE_ENDING.search(title[-30:]))
    texts = (abstract[:_NOTICE_CHARACTERS], note)
    notes = (
        _NOTE.search(text) for text in texts if re.search("ithdr|etract|emoved|ITHDR|ETRACT", text)
    )
    said = [match[0].lower() for match in (*labels, *notes) if match]
    return Standing(
        withdrawn=any("retract" not in words for words in said),
        retracted=any("retract" in words for words in said),
    )
