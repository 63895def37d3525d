"""`make word-lists`: generate the tables in _query/variants/data. NOTICE there has the credits.

Needs SCOWL's lists, which Debian's package `scowl` installs.
"""

import csv
import gzip
import re
import runpy
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from pathlib import Path

from litcoach._text.folding import folded_words

SCOWL = Path("/usr/share/dict/scowl")
DATA = Path(__file__).parents[1] / "layers/core/litcoach/_query/variants/data"

TIERS = {1: (10, 20), 2: (35,), 3: (40, 50)}  # SCOWL's sizes for common, everyday and real words
LONGEST_PART = 10  # a word of the last tier is looked up only as part of a compound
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
    paths = (
        SCOWL / f"{v}-{k}.{s}" for v in varieties.split() for k in kinds.split() for s in sizes
    )
    lines = (line for path in paths if path.exists() for line in path.read_text("utf-8").split())
    return set(filter(str.isalpha, lines))


def installed(package: str, name: str) -> Path:
    return Path(str(distribution(package).locate_file(f"{package}/{name}")))


def nouns() -> Iterator[tuple[str, str]]:
    """Each singular with each of its plurals."""
    with gzip.open(installed("lemminflect", "resources/infl_lu.csv.gz"), "rt") as file:
        for lemma, part_of_speech, *forms in csv.reader(file):
            if part_of_speech == "noun" and re.fullmatch("[a-z]{2,}", lemma):
                yield from ((lemma, p) for p in forms[0].split("/") if re.fullmatch("[a-z]+", p))


def words() -> Iterator[str]:
    tiers = {noun: 3 for noun, _ in nouns()}
    for tier, sizes in reversed(TIERS.items()):
        tiers |= dict.fromkeys(scowl("english american british", sizes), tier)
    for word, tier in tiers.items():
        is_implied = word.endswith("s") and tiers.get(word[:-1], 9) <= tier
        if word.isascii() and not is_implied and (tier < 3 or len(word) <= LONGEST_PART):
            yield f"{word} {tier}"


def plurals() -> Iterator[str]:
    """The plurals that no rule gives, each with all of its singulars."""
    pairs = {(noun, plural) for noun, plural in nouns() if plural not in MISLEADING | {noun}}
    pairs |= set(re.findall(r"(\w+)/(\w+)", MORE_PLURALS))
    irregular = {p for noun, p in pairs if p not in (f"{noun}s", f"{noun}es", f"{noun[:-1]}ies")}
    return (f"{noun} {plural}" for noun, plural in pairs if plural in irregular)


def spellings() -> Iterator[str]:
    listed = runpy.run_path(str(installed("breame", "data/spelling_constants.py")))
    pairs = set(listed["BRITISH_ENGLISH_SPELLINGS"].items())
    sizes = (10, 20, 35, 40, 50, 55, 60, 70, 80)
    american = scowl("american", sizes)
    for word in scowl("british", sizes):
        for old, new in SWAPS:
            others = (word[: m.start()] + new + word[m.end() :] for m in re.finditer(old, word))
            pairs |= {(word, other) for other in others if other in american}
    pairs |= set(re.findall(r"(\w+)/(\w+)", MORE_SPELLINGS))
    by_rule = re.compile(r"\w{4}is(?:e[ds]?|ers?|ing|ations?|ational|able)$")
    for british, other in pairs:
        is_by_rule = by_rule.search(british) and len(british) == len(other)
        if (british + other).isalpha() and (british + other).isascii() and not is_by_rule:
            yield f"{british} {other}"


def accents() -> Iterator[str]:
    listed = scowl("english", (10, 20, 35, 40, 50), "words upper proper-names")
    for word in listed | set(MORE_ACCENTED.split()):
        if not word.isascii():
            yield f"{folded_words(word)[0]} {word.lower()}"


if __name__ == "__main__":
    for table in (words, plurals, spellings, accents):
        lines = sorted(set(table()))
        (DATA / f"{table.__name__}.txt").write_text("".join(f"{x}\n" for x in lines), "utf-8")
        print(f"{table.__name__}: {len(lines):,} lines")
