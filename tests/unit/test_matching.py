import pytest

from litcoach._query.grammar import parse_query
from litcoach._query.matching import Matcher
from litcoach._query.phrasing import MOST_PHRASINGS, phrasings
from litcoach._sources.preprints.text import clean_abstract
from litcoach._text.folding import searchable


def finds(query, text, *, preprint=False):
    text = clean_abstract(text) if preprint else text
    matcher = Matcher(parse_query(query), alphas_lost=preprint)
    return bool(matcher.terms_in(searchable("", text, alphas_lost=preprint)))


def pairs(table):
    return [
        tuple(pair.strip().split(" / "))
        for line in table.splitlines()
        for pair in line.split(";")
        if pair.strip()
    ]


BOTH_WAYS = """
    Alzheimer's disease / ALZHEIMERS DISEASE; Crohn’s disease / Crohn's disease
    Schrödinger / Schrodinger; Sjøgren / Sjogren; 3′UTR / 3' UTR
    COVID-19 / COVID 19; COVID-19 / COVID19; COVID 19 / COVID19; COVID‑19 / COVID–19
    single-cell / single cell; pre-training / pretraining; RNA-seq / RNAseq
    NF-κB / NF-kappaB; NF-κB / NF-kappa B; TNFα / TNF-alpha; Aβ / Abeta; IκBα / IkappaBalpha
    γδ T cell / gamma delta T cells; Ca2+ / Ca²⁺; CO2 / CO₂; 18F-FDG / ¹⁸F-FDG
    organoid / organoids; antibody / antibodies; virus / viruses; patch / patches
    mosquito / mosquitoes; analysis / analyses; diagnosis / diagnoses; disease / diseases
    LLM / LLMs; EV / EVs; hearing aid / hearing aids; antibiotic / antibiotics; bias / biases
    ORGANOIDS / organoid; process / processes; dose / doses
    tumor / tumour; tumors / tumour; signaling / signalling; behavioral / behavioural
    randomized / randomised; immunization / immunisation; analyzed / analysed; fiber / fibre
    anemia / anaemia; hemoglobin / haemoglobin; pediatric / paediatric; estrogen / oestrogen
    edema / oedema; diarrhea / diarrhoea; fetal / foetal; sulfate / sulphate; aging / ageing
    anesthetized / anaesthetised; multicenter / multicentre; gray matter / grey matter
    mouse / mice; mouse model / mice models; bacterium / bacteria; child / children
    mycobacterium / mycobacteria; nucleus / nuclei; matrix / matrices; larva / larvae
"""
ONE_WAY = r"""
    NF-κB / NF-$\kappa$B; in vivo / \textit{in vivo}; Schrödinger / Schr\"odinger
    α-synuclein / $\alpha$-synuclein; RNA / non-coding-RNA-seq; poly(A) tail / poly(A) tails
    1,3-butadiene / 1,3-Butadiene; CRISPR Cas9 / CRISPR/Cas9; RNA / RNA¹; Keytruda / Keytruda™
"""
NEVER = """
    RNA / internal; Cas9 / Cas90; IL-1 / IL-10; 1,3-butadiene / 13-butadiene; AD / A-D
    deep learning / learning deep; deep learning / deep metric learning; cell line / cells line
    AIDS / aid; aids / aid; virus / viru; genomics / genomic; SARS / SAR; news / new; ALS / al
    vitamin A / vitamin as; therapist / the rapist; not able / notable; fold / AlphaFold
    tumor / cancer; four / for; hour / hor; filed / filled; prize / prise; poet / pet
    α-synuclein / β-synuclein; α-synuclein / -synuclein; HIF-1α / HIF-1
"""


@pytest.mark.parametrize(("a", "b"), pairs(BOTH_WAYS))
def test_spellings_find_each_other(a, b):
    assert finds(a, f"On {b} here")
    assert finds(b, f"On {a} here")


@pytest.mark.parametrize(("query", "text"), pairs(ONE_WAY))
def test_finds(query, text):
    assert finds(query, text)


@pytest.mark.parametrize(("query", "text"), pairs(NEVER))
def test_does_not_find(query, text):
    assert not finds(query, text)


@pytest.mark.parametrize(
    ("query", "text", "is_hit"),
    [
        ("α-synuclein", "of -synuclein fibrils", True),
        ("α-synuclein", "anti--synuclein", True),
        ("α-synuclein", "Background-synuclein clumps", True),
        ("TNF-alpha", "TNF- and IL-6", True),
        ("TNF-α-induced", "TNF--induced", True),
        ("HIF-1α", "HIF-1 rose", True),
        ("α7 nicotinic", "the 7 nicotinic receptor", True),
        ("NF-κB", "NF-{kappa}B", True),
        ("phage", "BackgroundPhage therapy", True),
        ("DesignFlow", "DesignFlow is a tool", True),
        ("compass", "CO_SCPLOWOMPASSC_SCPLOW works", True),
        ("short and long", "short- and long-term", True),
        ("α-synuclein", "{beta}-synuclein and synuclein", False),
        ("TNF-alpha", "TNF receptor, TNF-{beta}", False),
        ("IL-1α", "IL-1{beta}, IL-1-{beta} and IL-10", False),
        ("alpha", "short- and long-term", False),
        ("AlphaFold", "a 3 -fold rise", False),
        ("α1", "1 mouse", False),
    ],
)
def test_allows_for_the_preprint_servers_damage(query, text, is_hit):
    assert finds(query, text, preprint=True) == is_hit


@pytest.mark.parametrize("term", [f"a{'/' * 30}b", "5❶"])
def test_odd_terms_found_by_fuzzing_find_themselves(term):
    assert finds(term, term)


def test_phrase_does_not_span_title_and_abstract():
    assert not Matcher(parse_query("deep learning")).terms_in(searchable("Go deep", "Learning is"))


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("tumor organoid", {"tumor organoid", "tumour organoid", "tumour organoids"}),
        ("NF-κB", {"nf kappab", "nf kappa b", "nfkappab"}),
        ("Alzheimers disease", {"alzheimers disease", "alzheimer s disease"}),
        ("nonlinear", {"non linear"}),
        ("COVID-19", {"covid 19", "covid19"}),
    ],
)
def test_services_are_asked_for_the_variants(query, wanted):
    assert wanted <= set(phrasings(*parse_query(query)))


def test_variants_are_bounded_and_keep_the_nearest():
    found = phrasings(*parse_query("-".join(["tumor"] * 80)))
    assert len(found) == MOST_PHRASINGS
    assert {" ".join(["tumor"] * 80), " ".join(["tumor"] * 80) + "s"} <= set(found)
