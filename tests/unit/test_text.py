import pytest

from litcoach._sources.preprints.text import clean_abstract
from litcoach._text.names import from_given_first, from_surname_first
from litcoach._text.standing import standing

FIGURE = (
    'O_FIG O_LINKSMALLFIG WIDTH=200 HEIGHT=99 SRC="FIGDIR/small/1v1_ufig1.gif" ALT="Figure 1">\n'
    "View larger version (9K):\norg.highwire.dtl.DTLVardef@1a_HPS_FORMAT_FIGEXP  M_FIG"
)


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        (
            "IL-1{beta} at 5 {micro}M, [&ge;]3 {+/-} 1, R{superscript 2}",
            "IL-1β at 5 µM, ≥3 ± 1, R²",
        ),
        ("The set {a, b} and TNF- stay.", "The set {a, b} and TNF- stay."),
        ("p<0.05 and n>3 in <it>E. coli</it>", "p<0.05 and n>3 in E. coli"),
        ("BackgroundBees hum.\n\nResults12 did.", "Background: Bees hum. Results: 12 did."),
        ("So. Materials and MethodsBees.", "So. Materials and Methods: Bees."),
        ("IMPORTANCEBees hum. METHODSA hive.", "IMPORTANCE: Bees hum. METHODS: A hive."),
        (
            "ResultsmRNA rose. InterpretationsOur bees.",
            "Results: mRNA rose. Interpretations: Our bees.",
        ),
        ("Future plansWe will hum.", "Future plans: We will hum."),
        ("AlphaFold folds. We used DeepDesign.", "AlphaFold folds. We used DeepDesign."),
        ("PointNet sees. We ran DesignFlow.", "PointNet sees. We ran DesignFlow."),
        ("DesignFlow works. DesignFlow is free.", "DesignFlow works. DesignFlow is free."),
        (f"It beat tocilizumab. {FIGURE} C_FIG", "It beat tocilizumab."),
        (f"It cut TOC.\n{FIGURE} C_FIG", "It cut TOC."),
        ("AIM2 senses DNA. AimTo see how.", "AIM2 senses DNA. Aim: To see how."),
        (r"Bees.\n\nResultsHives.", "Bees. Results: Hives."),
        ("AO_SCPLOWBSTRACTC_SCPLOWBees hum.", "Abstract: Bees hum."),
        ("Key PointsO_ST_ABSQuestionC_ST_ABSDo bees?", "Key Points Question: Do bees?"),
        ("HighlightsO_LIOne\nC_LIO_LITwo\nC_LI", "Highlights • One • Two"),
        ("Grant MC_PC_1 and BIO_LINK.", "Grant MC_PC_1 and BIO_LINK."),
        (f"Bees.\n\nGraphical Abstract\n\n{FIGURE} C_FIG Hives.", "Bees. Hives."),
        (f"Bees. {FIGURE} O_FLOATNOFigure 1.C_FLOATNO A hive.\nC_FIG", "Bees. Figure 1. A hive."),
        (f"Bees. {FIGURE[:60]}", "Bees."),
        ("<h4>Aim: </h4> Count 10<sup>5</sup> &amp; more", "Aim: Count 10⁵ & more"),
        (
            "1.BackgroundBees hum. 2 Author SummaryHives.",
            "1.Background: Bees hum. 2 Author Summary: Hives.",
        ),
        ("Bees hum.ResultsHives do.", "Bees hum.Results: Hives do."),
        ("At {gtrsim}5 m, {lesssim}6, [&ne;]7 {de novo}.", "At ≳5 m, ≲6, ≠7 {de novo}."),
        ("Bees.\n\nO_FIG_DISPLAY_L [Figure 1] M_FIG_DISPLAY C_FIG_DISPLAY", "Bees."),
        ("Bees. O_TBL_DISPLAY_R [Table 1] M_TBL_DISPLAY Hives. C_TBL_DISPLAY", "Bees. Hives."),
        ("He\u0301ron\u200e\u2060s", "H\u00e9rons"),
        ("red\x1b[31m\u202e\x00 text", "red[31m text"),
    ],
)
def test_abstract_is_cleaned_and_nothing_guessed(sent, read):
    assert clean_abstract(sent) == read


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("Heron, A. B.", "Heron AB"),
        (" de la Grebe, J.-P.", "de la Grebe JP"),
        ("Heron,, S. S.", "Heron SS"),
        ("Reiger, van den, M.", "van den Reiger M"),
        ("Heron, A., Jr.", "Heron A Jr"),
        ("Héron, Łucja", "Héron Ł"),
        (" Invented Consortium,  ", "Invented Consortium"),
        (" Birds, Inc.,  ", "Birds, Inc."),
        (" , ", ""),
        ("Moro*, M.", "Moro M"),
        ("Vo, The Binh", "Vo TB"),
    ],
)
def test_surname_first(sent, read):
    assert from_surname_first(sent) == read


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("Ann B. Heron", "Heron AB"),
        ("Piet H. N. de Reiger", "de Reiger PHN"),
        ("C. Van der Fuut", "Van der Fuut C"),
        ("P. -A. Heron", "Heron PA"),
        ("Ann Heron Jr.", "Heron A Jr"),
        ("Ann Heron G. C.", "Heron AGC"),
        ("Van Heron", "Heron V"),
        ("Invented Sky collaboration", "Invented Sky collaboration"),
        ("Heron", "Heron"),
        ("The Binh Vo", "Vo TB"),
        ("The Invented Survey", "The Invented Survey"),
        ("Ana Prado Junior", "Prado A Jr"),
        ("Ana Prado Filho", "Prado A Filho"),
        ("Ana Neto", "Neto A"),
        ("Th{é}o de la Rive†", "de la Rive T"),
        ("Mia Moro1,2", "Moro M"),
        (":", ""),
    ],
)
def test_given_first(sent, read):
    assert from_given_first(sent) == read


@pytest.mark.parametrize(
    ("title", "abstract", "note", "verdict"),
    [
        ("RETRACTED: Bees", "", "", "retracted"), ("Retracted Article: Bees", "", "", "retracted"),
        ("[Retracted] Bees", "", "", "retracted"), ("Bees (Retracted).", "", "", "retracted"),
        ("REMOVED: Bees", "", "", "withdrawn"), ("TEMPORARY REMOVAL: Bees", "", "", "withdrawn"),
        ("Bees", "This article has been retracted: please see the policy.", "", "retracted"),
        ("Bees", "The authors have withdrawn it.", "", "withdrawn"),
        ("Bees", "", "arXiv admin note: This submission has been removed by arXiv administrators", "withdrawn"),
        ("Bees", "", "We retract this paper due to an error", "retracted"),
        ("Bees", "", "Withdrawn from arXiv", "withdrawn"),
        ("Retracted papers are still cited", "Retracted papers are cited.", "", ""),
        ("Retraction: Bees", "", "", ""), ("Withdrawn children at school", "Withdrawn children play less.", "", ""),
        ("Bees", "The drug was withdrawn.", "Withdrawn from a workshop", ""),
        ("Bees", "", "In this version, we removed Section 3", ""),
    ],
)  # fmt: skip
def test_standing(title, abstract, note, verdict):
    found = standing(title, abstract, note)
    assert found.withdrawn == (verdict == "withdrawn")
    assert found.retracted == (verdict == "retracted")


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("BACKGROUNDHIV spreads.", "BACKGROUND: HIV spreads."),
        ("So. AUTHOR SUMMARYBZ-4 hums.", "So. AUTHOR SUMMARY: BZ-4 hums."),
        ("So. MATERIALS AND METHODSPCR ran.", "So. MATERIALS AND METHODS: PCR ran."),
        ("METHODOLOGYPCR ran.", "METHODOLOGY: PCR ran."),
        ("RESULTSSOD1 rose.", "RESULTS: SOD1 rose."),
        ("SOD1 rose. CONCLUSIONSOD1 acts.", "SOD1 rose. CONCLUSION: SOD1 acts."),
        ("RESULTST cells rose.", "RESULTS: T cells rose."),
        ("IMPORTANCES. aureus grows.", "IMPORTANCE: S. aureus grows."),
        ("Bees.\n\nDESIGNRCT in hives.", "Bees. DESIGN: RCT in hives."),
        ("AIMHIV is rare. We seek HIV.", "AIM: HIV is rare. We seek HIV."),
        ("{partial}x, {triangleup}abc, 5 {o}C", "∂x, △abc, 5 ºC"),
        ("[~=]2, a[&lt;=&gt;]b, x [isin] y, 5[prime]", "≃2, a⇔b, x ∈ y, 5′"),
        ("Bee&[ndash]borne. [tpltrtarr]Hives", "Bee–borne. ➢ Hives"),
        ("A 2.1 [A] map from T[o]hoku", "A 2.1 Å map from Tohoku"),
    ],
)
def test_stuck_capitals_and_spelled_symbols_are_restored(sent, read):
    assert clean_abstract(sent) == read


@pytest.mark.parametrize(
    "text",
    [
        "RESULTING HIVES HUM. ABSTRACTION HELPS. BACKGROUNDS VARY.",
        "MATERIALS AND METHODS: Bees.",
        "AIMP1 binds. IMPACTT is a trial.",
        "METHODX works. METHODX is free.",
        "Median [range], [female], [Pi], [AMP], [beta] and [95% CI].",
        "Lp[a], benzo[a]pyrene, rs12[A] and x[i].",
        "Arms 1 [A] and 2 [B].",
        r"\textbf{in}side, k_{in} and {a}",
    ],
)
def test_real_words_acronyms_and_brackets_stay(text):
    assert clean_abstract(text) == text
