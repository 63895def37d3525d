"""arXiv's category codes. An unknown code gets zero hits there, not an error, so check first.

The list is at https://arxiv.org/category_taxonomy.
"""

from collections.abc import Iterable
from difflib import get_close_matches

from litcoach._text.plain import excerpt

# Each archive has its subjects: cs.AI, cs.AR and so on.
_ARCHIVES = {
    "astro-ph": "CO EP GA HE IM SR",
    "cond-mat": "dis-nn mes-hall mtrl-sci other quant-gas soft stat-mech str-el supr-con",
    "cs": (
        "AI AR CC CE CG CL CR CV CY DB DC DL DM DS ET FL GL GR GT HC IR IT LG LO MA MM "
        "MS NA NE NI OH OS PF PL RO SC SD SE SI SY"
    ),
    "econ": "EM GN TH",
    "eess": "AS IV SP SY",
    "gr-qc": "",
    "hep-ex": "",
    "hep-lat": "",
    "hep-ph": "",
    "hep-th": "",
    "math-ph": "",
    "math": (
        "AC AG AP AT CA CO CT CV DG DS FA GM GN GR GT HO IT KT LO MG MP NA NT OA OC PR "
        "QA RA RT SG SP ST"
    ),
    "nlin": "AO CD CG PS SI",
    "nucl-ex": "",
    "nucl-th": "",
    "physics": (
        "acc-ph ao-ph app-ph atm-clus atom-ph bio-ph chem-ph class-ph comp-ph data-an "
        "ed-ph flu-dyn gen-ph geo-ph hist-ph ins-det med-ph optics plasm-ph pop-ph "
        "soc-ph space-ph"
    ),
    "q-bio": "BM CB GN MN NC OT PE QM SC TO",
    "q-fin": "CP EC GN MF PM PR RM ST TR",
    "quant-ph": "",
    "stat": "AP CO ME ML OT TH",
}
# Papers are filed under the second name only: searching for the first finds nothing.
_ALIASES = {
    "cs.NA": "math.NA",
    "cs.SY": "eess.SY",
    "math.IT": "cs.IT",
    "math.MP": "math-ph",
    "q-fin.EC": "econ.GN",
    "stat.TH": "math.ST",
}
_MAX_SHOWN_CHARACTERS = 30
_SAME_SUBJECT_CUTOFF = 0.4  # A code with the right subject need not be very similar otherwise.


def _codes_by_spelling() -> dict[str, str]:
    """Return each code, by the ways to type it in lower case. "cs.*" and "cs*" both mean "cs"."""
    codes = {}
    for archive, subjects in _ARCHIVES.items():
        for spelling in (archive, f"{archive}.*", f"{archive}*"):
            codes[spelling] = archive
        for subject in subjects.split():
            code = f"{archive}.{subject}"
            codes[code.lower()] = code
    return codes


_CODES = _codes_by_spelling()


def canonical_categories(codes: Iterable[str]) -> list[str]:
    """Return the codes as arXiv files papers under them, sorted and each once.

    Raise ValueError, naming every code that is unknown.
    """
    typed_by_spelling = {code.strip().lower(): code for code in codes}
    canonical = set()
    faults = []
    for spelling, typed in typed_by_spelling.items():
        if spelling in _CODES:
            code = _CODES[spelling]
            canonical.add(_ALIASES.get(code, code))
        else:
            faults.append(_describe_unknown(typed))
    if faults:
        raise ValueError(", ".join(faults))
    return sorted(canonical)


def _describe_unknown(code: str) -> str:
    """Say that a code is unknown, and suggest a close one. One with the same subject is best."""
    shown = excerpt(code, _MAX_SHOWN_CHARACTERS)
    spelling = shown.lower()
    _, _, subject = spelling.rpartition(".")
    same_subject = [known for known in _CODES if known.endswith(f".{subject}")]
    close = get_close_matches(spelling, same_subject, n=1, cutoff=_SAME_SUBJECT_CUTOFF)
    if not close:
        close = get_close_matches(spelling, _CODES, n=1)
    if not close:
        return f"unknown code {shown!r}"
    return f"unknown code {shown!r} (did you mean {_CODES[close[0]]}?)"


def category_patterns(codes: Iterable[str]) -> list[str]:
    """Return what to search for, to find the papers under some canonical codes.

    A whole archive needs several patterns: "cs" alone finds nothing, and "cs.*" leaves out its
    aliases.
    """
    patterns = []
    for code in codes:
        patterns.append(code)
        has_subjects = bool(_ARCHIVES.get(code))
        if has_subjects:
            patterns.append(f"{code}.*")
            patterns += [real for alias, real in _ALIASES.items() if alias.startswith(f"{code}.")]
    return list(dict.fromkeys(patterns))
