import re

import pytest

from litcoach._query.query import read_query
from litcoach._sources.arxiv.dialect import DIALECT as ARXIV
from litcoach._sources.preprints.text import clean_abstract
from litcoach._sources.pubmed.dialect import DIALECT as PUBMED
from litcoach._text.names import from_given_first
from tests.support import matcher_over, matches


def finds(query, text, *, preprint=False):
    return matches(query, "Title", clean_abstract(text) if preprint else text, alphas_lost=preprint)


def pairs(table):
    """Return the pairs of a table such as "mouse / mice; larva / larvae"."""
    entries = re.split("[;\n]", table)
    return [tuple(entry.strip().split(" / ")) for entry in entries if entry.strip()]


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
    Alzheimer's disease / Alzheimer disease; Alzheimers disease / Alzheimer disease; Graves' disease / Graves's disease
    health care / healthcare; follow up / followup; well-being / wellbeing; redshift / red shift; T cell / T-cells
    mechanism of action / mechanisms of action; consortium / consortia; SSRIs / SSRI; cell line / cells line
    thrombus / thrombi; mitochondrion / mitochondria; person / people; testis / testes; microalga / microalgae
    ionising / ionizing; antitumor / antitumour; labeled / labelled; disc / disk; adapters / adaptors
    type II diabetes / type 2 diabetes; factor VIII / factor 8; E. coli / Escherichia coli
    Mycobacterium tuberculosis / M. tuberculosis; CD4+ / CD4; STEM CELL / stem cell; COVID-19 / covid-19
    hydroxyvitamin / hydroxy vitamin; gas / gases; RNase / RNases
"""
ONE_WAY = r"""
    NF-κB / NF-$\kappa$B; in vivo / \textit{in vivo}; Schrödinger / Schr\"odinger
    α-synuclein / $\alpha$-synuclein; RNA / non-coding-RNA-seq; poly(A) tail / poly(A) tails
    1,3-butadiene / 1,3-Butadiene; CRISPR Cas9 / CRISPR/Cas9; RNA / RNA¹; Keytruda / Keytruda™
    chimeric antigen receptor T cell / chimeric antigen receptor (CAR) T cells; interleukin-6 / interleukin (IL)-6
    MET / Met; SET / SETs; set / SET; RA / RAs; CD4- / CD4- cells; CD4+ / CD4⁺; C++ / C++; C# / C#; C / C++
    neurodegen* / neurodegenerative; "language model*" / language modelling; "Sgr A*" / Sgr A; tumor* / tumours
    "gene* therap*" / genetic therapies; escherichia coli / E. coli; What is RNA? / what is RNA
    regulatory T cell / regulatory T (Treg) cells; T-cell / T (Treg) cells; IL-6-induced / IL-6 (B2)-induced
    peptide-1 receptor / peptide-1 (GLP-1) receptor; factor α level / factor α (TNF) levels; pancreases / pancreas
"""
NEVER = """
    RNA / internal; Cas9 / Cas90; IL-1 / IL-10; 1,3-butadiene / 13-butadiene; AD / A-D
    deep learning / learning deep; deep learning / deep metric learning
    AIDS / aid; aids / aid; virus / viru; genomics / genomic; SARS / SAR; news / new; ALS / al
    vitamin A / vitamin as; therapist / the rapist; not able / notable; fold / AlphaFold
    tumor / cancer; four / for; hour / hor; filed / filled; prize / prise; poet / pet
    α-synuclein / β-synuclein; α-synuclein / -synuclein; HIF-1α / HIF-1; PPARα / PPAR
    inpatient / in patients; atypical / a typical; pneumonia / Klebsiella pneumoniae; testes / test; As / a
    SET / set; WHO / who; MS / 5 ms; AD / ad hoc; CAR T / cart; SETs / sets; RA / RAS; RAS / RAs
    CD4- / CD4+; CD4+ / CD4- cells; CD4+ / CD4⁻; CD4+ / CD4(-); CD4+ / CD4$^-$; C++ / C; C# / C++
    type II diabetes / type 1 diabetes; chromosome 10 / chromosome X; PD-1 / PDI; E. coli / every coli
    breast cancer / breast and ovarian cancer; Breast cancer / B. cancer; neurodegen* / antineurodegenerative
    receptor cell / receptor (which is a far longer aside) cell
    RNases / RNAs; DNases / DNAs; Cas / cases; cryo-EM / cryo-SEM; micro-CT / micro-SCT; IL-6 / IL (or) 6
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
        ("PPARα", "PPAR agonists", True),
        ("PPARalpha agonist", "PPAR agonists", True),
        ("Gαq", "Gq signals", True),
        ("αSMA", "SMA rose", True),
        ("PPARα", "PPAR{gamma}, PPAR-γ and PPARδ", False),
        ("TNF-alpha", "TNF receptor, TNF-{beta}", False),
        ("αSMA", "{gamma}-SMA, plasma", False),
        ("α-helix", "a helix", False),
        ("Hα", "for 24 h", False),
        ("αKG", "of 5 kg", False),
        ("Alpha-Fold", "a protein fold", False),
        ("estrogen receptor-α", "estrogen receptor status", False),
        ("frontal alpha", "the frontal lobe", False),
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
    assert not matches("deep learning", "Go deep", "Learning is")


@pytest.mark.parametrize(
    ("query", "is_hit"),
    [
        ("Heron AB[au]", True), ("Heron A[au]", True), ("heron ab[au]", True), ("Heron[au]", True),
        ('au:"Ann Heron"', True), ("Heron Ann[au]", True), ('"Heron, Ann"[au]', True), ("A. B. Heron[au]", True),
        ("au:heron_a", True), ("Grebe C[au]", True), ('author:"Cy de la Grebe"', True),
        ("Garcia Lopez A[au]", True), ("Mueller[au]", False), ("Muller E[au]", True), ("Bee Consortium[au]", True),
        ("Heron B[au]", False), ("Heron ABC[au]", False), ("Hero[au]", False), ("Title[au]", False), ("Heron", False),
    ],
)  # fmt: skip
def test_authors(query, is_hit):
    authors = ["Heron AB", "de la Grebe C", "Lopez AG", "Müller E", "The Bee Consortium"]
    assert matches(query, "Title", "Text.", authors=authors) == is_hit


@pytest.mark.parametrize("dialect", [PUBMED, ARXIV])
def test_exclusion_is_never_sent(dialect):
    with_exclusion = dialect.widened(read_query("gut NOT (mouse OR SET)").tree)
    assert with_exclusion == dialect.widened(read_query("gut").tree)


def test_pubmed_never_gets_a_wildcard_beside_proximity():
    sent = str(PUBMED.widened(read_query('"T cell*" OR "IL-17*" OR "language model*"').tree))
    assert "cell*[tiab]" in sent
    assert not re.search(r'"[^"]*\*[^"]*"\[tiab:~0', re.sub(r'"[^"*]*"\[[^]]*\]', "", sent))


@pytest.mark.parametrize(
    ("prefix", "stem"),
    [("neurodegeneration", "neurodegener"), ("generaliz", "gener"), ("immunizat", "immun"), ("therapy", "therapi"),
     ("modell", "model"), ("sequencing", "sequenc"), ("gene", "gene"), ("infectious", "infecti"), ("stability", "stabil"),
     ("transformer", "transform"), ("treatments", "treatment"), ("running", "run"), ("clinically", "clinic")],
)  # fmt: skip
def test_arxivs_wildcard_is_short_enough_for_porters_stem(prefix, stem):
    [sent] = re.findall(r"ti:(\w+)\*", str(ARXIV.widened(read_query(f"{prefix}*").tree)))
    assert stem.startswith(sent)


@pytest.mark.parametrize("term", ["TSS", "TSSs"])
@pytest.mark.parametrize("text", ["TSS", "TSSs"])
def test_acronym_that_ends_in_s_has_a_plural(term, text):
    assert matches(term, "Title", text)


def test_acronym_has_no_plural_that_is_another_word():
    assert not matches("LOS", "Title", "weight loss")


@pytest.mark.parametrize("written", ["Ana M. Neto", "Ana Maria Neto"])
@pytest.mark.parametrize(
    ("name", "is_found"),
    [("Neto", True), ("Neto AM", True), ("Ana Maria Neto", True), ("Neto B", False)],
)
def test_neto_may_be_the_surname(written, name, is_found):
    tree = read_query(f"{name}[au]").tree
    matcher = matcher_over(("Title", "Text"), authors=[from_given_first(written)])
    assert bool(matcher.positions(tree)) is is_found


@pytest.mark.parametrize(
    ("query", "text", "is_hit"),
    [
        ("breast cancer", "In the breast. Cancer did not.", False), ("breast cancer", "The breast? Cancer.", False),
        ("breast cancer", 'The "breast". Cancer', False), ("breast cancer", "In the breast (BR). Cancer", False),
        ("breast cancer", "(In the breast.) Cancer", False), ("healthcare", "For health. Care is", False),
        ("tumor p53", "A tumor. p53 rose.", False), ("T cell", "At time t. Cells grew.", False),
        ("breast cancer", "The breast. Cancer, breast cancer.", True), ("Is it dead? A review", "Is it dead? A review", True),
        ("St. John's wort", "St. John's wort", True), ("St John's wort", "St. John's wort", True),
        ("Staph aureus", "In Staph. aureus.", True), ("Ca Liberibacter", "Ca. Liberibacter", True),
        ("breast cancer", "The breast! Cancer.", False), ("E coli", "In E. coli.", True),
        ("Salmonella Typhimurium", "In S. Typhimurium.", True),
        ("U.S. adults", "U.S. adults", True), ("Bacillus sp strain", "Bacillus sp. strain", True),
        ("drug vs placebo", "drug vs. placebo", True), ("PM2.5", "Fine PM2.5. It", True),
        ("Aβ", "With a β-arrestin.", False), ("Aβ", "It rose. A β-arrestin did.", False), ("Abeta", "A β-arrestin", False),
        ("A1 receptor", "It is a 1 receptor", False), ("A-type", "In a type of cell", False),
        ("Aβ", "A β-arrestin and Aβ.", True), ("Aβ", "Soluble A beta rose.", True), ("Aβ42", "Aβ-42 rose.", True),
        ("Aβ", r"A$\beta$ rose.", True), ("a priori", "It is a priori.", True),
    ],
)  # fmt: skip
def test_respects_the_end_of_a_sentence_and_the_article(query, text, is_hit):
    assert finds(query, text) == is_hit
