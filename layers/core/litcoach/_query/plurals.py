"""Singular and plural forms of a folded word."""

import re

_WHOLE_WORDS = (
    "mouse/mice louse/lice goose/geese foot/feet tooth/teeth man/men woman/women child/children "
    "person/people leaf/leaves life/lives calf/calves half/halves wolf/wolves hoof/hooves "
    "genus/genera corpus/corpora locus/loci focus/foci radius/radii fungus/fungi villus/villi "
    "stimulus/stimuli thrombus/thrombi embolus/emboli bronchus/bronchi alveolus/alveoli "
    "glomerulus/glomeruli nucleolus/nucleoli hippocampus/hippocampi gyrus/gyri sulcus/sulci "
    "meniscus/menisci nevus/nevi torus/tori medium/media serum/sera ovum/ova cilium/cilia "
    "atrium/atria septum/septa stratum/strata spectrum/spectra flagellum/flagella phylum/phyla "
    "curriculum/curricula optimum/optima maximum/maxima minimum/minima equilibrium/equilibria "
    "criterion/criteria phenomenon/phenomena ganglion/ganglia taxon/taxa automaton/automata "
    "mitochondrion/mitochondria stoma/stomata larva/larvae pupa/pupae alga/algae hypha/hyphae "
    "vertebra/vertebrae antenna/antennae formula/formulae sequela/sequelae nebula/nebulae "
    "index/indices matrix/matrices appendix/appendices helix/helices vertex/vertices "
    "vortex/vortices simplex/simplices testis/testes axis/axes crisis/crises "
    "metastasis/metastases"
)
# These also end longer words: mycobacteria, streptococci, supernovae.
_ENDINGS = (
    "bacterium/bacteria bacillus/bacilli coccus/cocci nucleus/nuclei thelium/thelia "
    "podium/podia zoon/zoa cortex/cortices rnova/rnovae oalga/oalgae"
)


def _both_ways(table: str) -> dict[str, str]:
    forward = dict(pair.split("/") for pair in table.split())
    return forward | {plural: singular for singular, plural in forward.items()}


_IRREGULAR = _both_ways(_WHOLE_WORDS)
_IRREGULAR_ENDINGS = _both_ways(_ENDINGS)
_NOT_A_PLURAL = re.compile(
    r".*(?:ss|us|is|ics)|alias|atlas|bias|canvas|caries|chaos|diabetes|gas|herpes|lens|measles"
    r"|mers|mumps|news|pancreas|rabies|sars|series|species"
)
_PLURAL_IN_ICS = re.compile(
    r".*(?:biotic|cosmetic|epidemic|pandemic|plastic|therapeutic|analgesic|anesthetic|diuretic"
    r"|psychotic|anaesthetic|heuristic|characteristic)s|(?:clinic|fabric|metric|topic)s"
)


def irregular_forms(word: str) -> list[str]:
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    return [
        word.removesuffix(ending) + other
        for ending, other in _IRREGULAR_ENDINGS.items()
        if word.endswith(ending)
    ]


def is_plural(word: str) -> bool:
    if _PLURAL_IN_ICS.fullmatch(word):
        return True
    return word.endswith("s") and len(word) > 1 and not _NOT_A_PLURAL.fullmatch(word)


def singulars(plural: str) -> list[str]:
    """Every singular it may have: spelling alone cannot tell "viruses" from "causes"."""
    if plural.endswith("yses"):
        return [f"{plural[:-2]}is"]
    found = [plural[:-1]]
    if re.search("..ies$", plural):
        found.insert(0, f"{plural[:-3]}y")
    elif re.search(r"(?:ss|..us|x|ch|sh|...o|^bias|^gas|^lens|^atlas)es$", plural):
        found.insert(0, plural[:-2])
    elif re.search("..[eo]ses$", plural):
        found.insert(0, f"{plural[:-2]}is")
    return found


def plurals(singular: str) -> list[str]:
    if singular in ("a", "i", "u") or singular.endswith("ics"):  # "vitamin A" is not "vitamin as"
        return []
    if re.search("[eoy]sis$", singular):
        return [f"{singular[:-2]}es"]
    if re.search("(?:ss|..us|x|^bias|^gas|^lens|^atlas)$", singular):
        return [f"{singular}es"]
    if singular.endswith("s"):
        return []
    if re.search("..[^aeiou]y$", singular):
        return [f"{singular[:-1]}ies"]
    if re.search("(?:ch|sh|...o)$", singular):  # patches and stomachs, mosquitoes and embryos
        return [f"{singular}es", f"{singular}s"]
    return [f"{singular}s"]
