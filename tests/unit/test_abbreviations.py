import pytest

from litcoach._query.variants.abbreviations import forms_without_brackets
from tests.support import matches


@pytest.mark.parametrize(
    ("term", "forms"),
    [
        ("large language model (LLM)", ["large language model", "LLM"]),
        ("large language models (LLMs)", ["large language models", "LLMs"]),
        ("LLM (large language model) agent", ["large language model agent", "LLM agent"]),
        ("early non-small cell lung cancer (NSCLC)", ["early non-small cell lung cancer", "early NSCLC"]),
        ("glucagon-like peptide-1 (GLP-1) agonist", ["glucagon-like peptide-1 agonist", "GLP-1 agonist"]),
        ("large language model (LLM)-based", ["large language model-based", "LLM-based"]),
        ("electron energy loss spectroscopy (EELS)", ["electron energy loss spectroscopy", "EELS"]),
        ("data-dependent acquisition (DDA)", ["data-dependent acquisition", "DDA"]),
        ("Mycobacterium tuberculosis (Mtb)", ["Mycobacterium tuberculosis", "Mtb"]),
        ("regulatory T cells (Tregs)", ["regulatory T cells", "Tregs"]),
        ("two-dimensional electron gas (2DEG)", ["two-dimensional electron gas", "2DEG"]),
        ("coronavirus disease (COVID-19)", ["coronavirus disease", "COVID-19"]),
        ("marine animal learning (Male)", []),
        ("molecular dynamics (MD)", ["molecular dynamics"]),
        ("poly(A) tail", []), ("(S)-ketamine (oral)", []), ("lake survey (UK)", []),
        ("black hole (Milky Way)", []), ("quillwort", []),
    ],
)  # fmt: skip
def test_forms(term, forms):
    assert forms_without_brackets(term) == forms


@pytest.mark.parametrize(
    "text", ["A large language model.", "Two LLMs.", "Large language model (LLM)."]
)
def test_either_form_satisfies_the_term(text):
    assert matches("large language model (LLM)", "A title", text)
