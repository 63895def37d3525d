"""`make word-lists`: generate the tables in _query/variants/data. NOTICE there has the credits.

Needs SCOWL's lists, which Debian's package `scowl` installs.
"""

import csv
import gzip
import re
import runpy
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from itertools import product
from pathlib import Path

from litcoach._text.folding import folded_words

SCOWL = Path("/usr/share/dict/scowl")
DATA = Path(__file__).parents[1] / "layers/core/litcoach/_query/variants/data"

COMMON = 1
EVERYDAY = 2
REAL = 3
# SCOWL sorts its words into sizes, with the best known in the smallest.
SIZES_BY_TIER = {COMMON: (10, 20), EVERYDAY: (35,), REAL: (40, 50)}
SPELLING_SIZES = (10, 20, 35, 40, 50, 55, 60, 70, 80)
ACCENT_SIZES = (10, 20, 35, 40, 50)
MAX_REAL_WORD_LETTERS = 10  # A word of the last tier is looked up only as part of a compound.
# A rule in spelling.py turns -ise into -ize, so the list needs no such pair.
SPELLED_BY_RULE = re.compile(r"\w{4}is(?:e[ds]?|ers?|ing|ations?|ational|able)$")
# Plurals that are far more often something else: a species, a verb or an abbreviation.
MISLEADING = set(
    "pneumoniae influenzae cholerae gonorrhoeae gonorrheae diphtheriae dice pence".split()
)
# Plurals of the life sciences that LemmInflect lacks.
MORE_PLURALS = """
person/people villus/villi thrombus/thrombi embolus/emboli alveolus/alveoli glomerulus/glomeruli
nucleolus/nucleoli hippocampus/hippocampi gyrus/gyri sulcus/sulci meniscus/menisci nevus/nevi
naevus/naevi taxon/taxa mitochondrion/mitochondria stoma/stomata hypha/hyphae sequela/sequelae
thelium/thelia zoon/zoa amygdala/amygdalae
"""
# How a British word may differ from an American one.
SWAPS = (
    ("our", "or"), ("is", "iz"), ("ys", "yz"), ("re", "er"), ("red", "ered"), ("ring", "ering"),
    ("ae", "e"), ("oe", "e"), ("ll", "l"), ("l", "ll"), ("ogue", "og"), ("ence", "ense"),
    ("ph", "f"), ("ou", "o"), ("ey", "ay"), ("mme", "m"), ("sc", "sk"), ("ge", "g"), ("ea", "a"),
)  # fmt: skip
# Pairs that SCOWL counts as two words of both countries.
MORE_SPELLINGS = """
adaptor/adapter advisor/adviser disc/disk artefact/artifact ageing/aging speciality/specialty
catalyses/catalyzes hydrolyses/hydrolyzes
"""
# Scientists and loan words that SCOWL lacks.
MORE_ACCENTED = """
Alfvén Ampère André Barabási Barré Bézier Behçet Bénard Brézis Brønsted Büchi Büttiker Calderón
Carathéodory Čech Černý Cesàro Chvátal Cramér Csiszár Damköhler Doléans Erdős Erdös Fejér Förster
Fréchet Fröhlich Füredi Gårding Gâteaux Glück Grätzel Gröbner Grönwall Grötzsch Grünbaum Grüneisen
Hénon Hölder Hörmander Hückel Itô Itō Jüttner Kähler Kármán König Kőnig Körner Kovács Künneth
Lamé Lemaître Lévy Liénard Lindelöf Łojasiewicz Lovász Löwner Löwdin Lüders Lüscher Łukasiewicz
Ménière Möbius Møller Mössbauer Müller Müllerian Néel Néron Nédélec Nordström Nosé Nyström Padé
Painlevé Péclet Pérot Plücker Pólya Pöschl Rényi Rössler Röntgen Schläfli Schönflies Schröder Sérsic
Sierpiński Sjögren Størmer Stückelberg Šilov Szegő Szegö Szemerédi Teichmüller Turán Wüthrich
Waldenström Hénoch Schönlein Sézary Köppen Réunion
moiré naïve naïveté étale café élite rôle régime façade façades déjà Niño Niña São Côte ansätze
ångström Schrödinger Poincaré Gödel hyperkähler Pérez García Martínez González López
"""


def scowl(varieties: str, sizes: Iterable[int], kinds: str = "words") -> set[str]:
    """Return the words, of letters only, in SCOWL's lists of these varieties, sizes and kinds."""
    found: set[str] = set()
    for variety, kind, size in product(varieties.split(), kinds.split(), sizes):
        path = SCOWL / f"{variety}-{kind}.{size}"
        if path.exists():
            listed = path.read_text("utf-8").split()
            found.update(word for word in listed if word.isalpha())
    return found


def installed(package: str, name: str) -> Path:
    """Return the path of a file in an installed package, without importing the package."""
    return Path(str(distribution(package).locate_file(f"{package}/{name}")))


def pairs_in(text: str) -> set[tuple[str, str]]:
    """Return the pairs in a text such as "villus/villi taxon/taxa"."""
    return set(re.findall(r"(\w+)/(\w+)", text))


def nouns() -> Iterator[tuple[str, str]]:
    """Yield each of LemmInflect's singulars with each of its plurals."""
    with gzip.open(installed("lemminflect", "resources/infl_lu.csv.gz"), "rt") as file:
        for lemma, part_of_speech, *forms in csv.reader(file):
            if part_of_speech != "noun" or not re.fullmatch("[a-z]{2,}", lemma):
                continue
            for plural in forms[0].split("/"):
                if re.fullmatch("[a-z]+", plural):
                    yield lemma, plural


def words() -> Iterator[str]:
    """Yield the lines of words.txt: a word and its tier."""
    tiers = {noun: REAL for noun, _ in nouns()}
    for tier in (REAL, EVERYDAY, COMMON):  # A word in several tiers ends up in the best known.
        for word in scowl("english american british", SIZES_BY_TIER[tier]):
            tiers[word] = tier
    for word, tier in tiers.items():
        # The lexicon finds a word that only adds an s to one that is as well known.
        singular = word[:-1]
        is_implied = word.endswith("s") and singular in tiers and tiers[singular] <= tier
        is_too_long = tier == REAL and len(word) > MAX_REAL_WORD_LETTERS
        if word.isascii() and not is_implied and not is_too_long:
            yield f"{word} {tier}"


def plurals() -> Iterator[str]:
    """Yield the lines of plurals.txt: the plurals that no rule gives, with all their singulars."""
    pairs = pairs_in(MORE_PLURALS)
    for noun, plural in nouns():
        if plural != noun and plural not in MISLEADING:
            pairs.add((noun, plural))
    irregular = set()
    for noun, plural in pairs:
        if plural not in (f"{noun}s", f"{noun}es", f"{noun[:-1]}ies"):
            irregular.add(plural)
    for noun, plural in pairs:
        if plural in irregular:
            yield f"{noun} {plural}"


def scowl_spellings() -> Iterator[tuple[str, str]]:
    """Yield each of SCOWL's British words with each American one that is one swap away."""
    american_words = scowl("american", SPELLING_SIZES)
    for british in scowl("british", SPELLING_SIZES):
        for old, new in SWAPS:
            for match in re.finditer(old, british):
                swapped = british[: match.start()] + new + british[match.end() :]
                if swapped in american_words:
                    yield british, swapped


def spellings() -> Iterator[str]:
    """Yield the lines of spellings.txt: a British spelling and the American."""
    breame = runpy.run_path(str(installed("breame", "data/spelling_constants.py")))
    pairs = pairs_in(MORE_SPELLINGS)
    pairs.update(breame["BRITISH_ENGLISH_SPELLINGS"].items())
    pairs.update(scowl_spellings())
    for british, american in pairs:
        is_by_rule = SPELLED_BY_RULE.search(british) and len(british) == len(american)
        letters = british + american
        if letters.isalpha() and letters.isascii() and not is_by_rule:
            yield f"{british} {american}"


def accents() -> Iterator[str]:
    """Yield the lines of accents.txt: a folded word and its accented form."""
    listed = scowl("english", ACCENT_SIZES, "words upper proper-names")
    listed.update(MORE_ACCENTED.split())
    for word in listed:
        if not word.isascii():
            yield f"{folded_words(word)[0]} {word.lower()}"


def write_table(name: str, lines: Iterable[str]) -> None:
    """Write one table, sorted and without repeats, and print its size."""
    unique = sorted(set(lines))
    text = "".join(f"{line}\n" for line in unique)
    (DATA / f"{name}.txt").write_text(text, "utf-8")
    print(f"{name}: {len(unique):,} lines")


if __name__ == "__main__":
    write_table("words", words())
    write_table("plurals", plurals())
    write_table("spellings", spellings())
    write_table("accents", accents())
