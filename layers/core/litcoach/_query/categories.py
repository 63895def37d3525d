"""arXiv's category codes. An unknown code gets zero hits there, not an error, so check first.

The list is at https://arxiv.org/category_taxonomy.
"""

from collections.abc import Iterable
from difflib import get_close_matches

from litcoach._text.plain import excerpt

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
_CODES = {
    code.lower(): code
    for archive, subjects in _ARCHIVES.items()
    for code in (archive, *(f"{archive}.{subject}" for subject in subjects.split()))
} | {f"{archive}{wildcard}": archive for archive in _ARCHIVES for wildcard in (".*", "*")}


def canonical_categories(codes: Iterable[str]) -> list[str]:
    typed = {code.strip().lower(): code for code in codes}
    if unknown := [_unknown(code) for key, code in typed.items() if key not in _CODES]:
        raise ValueError(", ".join(unknown))
    return sorted({_ALIASES.get(_CODES[key], _CODES[key]) for key in typed})


def _unknown(code: str) -> str:
    shown = excerpt(code, 30)
    key = shown.lower()
    same_subject = [known for known in _CODES if known.endswith(f".{key.rpartition('.')[2]}")]
    close = get_close_matches(key, same_subject, 1, 0.4) or get_close_matches(key, _CODES, 1)
    return f"unknown code {shown!r}" + (f" (did you mean {_CODES[close[0]]}?)" if close else "")


def category_patterns(codes: Iterable[str]) -> list[str]:
    """What to search for. "cs" alone finds nothing, and "cs.*" leaves out its aliases."""
    patterns = []
    for code in codes:
        patterns.append(code)
        if _ARCHIVES.get(code):
            patterns.append(f"{code}.*")
            patterns += [real for alias, real in _ALIASES.items() if alias.startswith(f"{code}.")]
    return list(dict.fromkeys(patterns))
