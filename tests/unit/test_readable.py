"""TeX in titles and abstracts becomes plain text, and nothing else changes."""

import random
import time

import pytest

from litcoach._output.readable import readable


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"Li$_7$La$_3$ in \textit{Isoetes} at 95\%", "Li₇La₃ in Isoetes at 95%"),
        (
            r"Schr\"odinger, Erd\H{o}s, Gar{\c c}on, Mart\'{\i}n",
            "Schrödinger, Erdős, Garçon, Martín",
        ),
        (r"$\Delta G \leq 3\times 10^5$ and $\sim$70 {\AA}", "ΔG ≤ 3×10⁵ and ∼70 Å"),
        (r"$\mathcal{O}(n^2)$, \(n\log n\), $$\mathbb{R}^d$$", "O(n²), n log n, ℝᵈ"),
        (r"$\frac{a+b}{2}$, $2\frac12$, $\frac{1}{2}x$", "(a+b)/2, 2(1/2), (1/2)x"),
        (r"$\sqrt{n}$, $\sqrt{2}x$, $\sqrt[3]{x+1}$", "√n, √(2)x, ³√(x+1)"),
        (r"$x_{\rm eff}$, $x^{1/2}$, $10^-12$, $87^\circ$", "x_(eff), x^(1/2), 10⁻¹², 87°"),
        (r"10^5, 10^{5}, 10\textsuperscript{5}, $10^{5.5}$", "10^5, 10⁵, 10⁵, 10^(5.5)"),
        (r"{\em very} good for {1, 2} and $\{3\}$", "very good for {1, 2} and {3}"),
        (r"\url{https://a.example/~b_c--d%20e}", "https://a.example/~b_c--d%20e"),
        (r"\href{https://a.example/b\_c}{the code}", "the code (https://a.example/b_c)"),
        ("``Stage~2'' takes 3--5 of ~9 with --fast", "“Stage 2” takes 3–5 of ~9 with --fast"),
        (r"\ours beats \method{} and \other{this}", "ours beats method and other(this)"),
        (r"50% of R&D in #1 snake_case $\alpha$", "50% of R&D in #1 snake_case α"),
        (r"$5 for \emph{one} and $10 for $n$, or \$12", "$5 for one and $10 for n, or $12"),
        ("20{,}700 spores\nof $8$ ferns", "20,700 spores of 8 ferns"),
        (r"$\sqrt[10]{x}$, $2\sqrt[3]{8}$", "¹⁰√x, 2·³√8"),
        (r"as in \cite[p. 3]{fern}", "as in [fern] (p. 3)"),
        (r"p \textless 0.05, >~5\% and \textbf{~3}", "p < 0.05, >~5% and ~3"),
        (r"$a/\frac{b}{c}$, $a / {\frac bc}$, $a\div\frac{b}{c}$", "a/(b/c), a / (b/c), a÷(b/c)"),
        (r"$\frac{a}{b}/c$, $\frac{a}{b} x$, $\frac12(x+y)$", "(a/b)/c, (a/b) x, (1/2)(x+y)"),
        (
            r"$\frac{a}{\frac{b}{c}}$, $\frac{n}{2}!$, $x = \frac12 + y$",
            "a/(b/c), (n/2)!, x = 1/2 + y",
        ),
        (r"$a/\displaystyle\frac{b}{c}$, $a/-\mathrm{\frac{b}{c}}$", "a/(b/c), a/-(b/c)"),
        (r"$\frac12[a]$, $\frac12\sum_ix$, $\frac12|x|$", "(1/2)[a], (1/2)∑ᵢx, (1/2)|x|"),
        (r"$\left(\frac12\right)$, $\frac12 \le x$, $2-\frac12$", "(1/2), 1/2 ≤ x, 2-(1/2)"),
        (r"$\overline{\overline{x}y}$", "x\u0305\u0305y\u0305"),
        (r"$\left\{x\right.$ and $\overline{AB}$", "{x and A\u0305B\u0305"),
        (r"\k{appa} and \b{eta}", "κ and β"),
        (r"ferns vs.\ mosses", "ferns vs. mosses"),
        (r"$p<0.05$ in \textbf{<b>}", "p<0.05 in <b>"),
    ],
)
def test_tex_is_written_out(tex: str, expected: str) -> None:
    assert readable(tex) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "US$5 to $10",
        "$1,200 per QALY and $300",
        "$5-$10, US$5/US$6",
        "5$ or 10$",
        "costs (US$) and savings (US$)",
        "$HOME/$USER",
        "50% of R&D, ~5, snake_case -- and {a, b}",
        "https://a.example/~b_c%20d?e=$f$",
        r"C:\Users\beta\notes.txt and C:\Program Files\alpha",
        r"\\server\share\pi and data\raw\table.csv",
        r"a \n ends a line",
        r"ferns.\n\nResults",
        r"an \"orphan\" gene",
        r"\textit{never closed",
        r"\alpha} never opened",
    ],
)
def test_other_text_is_unchanged(text: str) -> None:
    assert readable(text) == text


@pytest.mark.parametrize(
    "piece",
    ["$", "{", "}", "\\", r"\(", r"\[", r"\emph{", r"\sqrt", "^{", "``a", "$1 ", "C:\\a "],
)
def test_endless_repetition_comes_back_quickly(piece: str) -> None:
    text = piece * (100_000 // len(piece))
    start = time.process_time()
    assert readable(text) == text
    assert time.process_time() - start < 3


def test_deep_nesting_comes_back_as_it_is() -> None:
    text = r"\emph{" * 5000 + "fern" + "}" * 5000
    assert readable(text) == text


def test_no_word_is_lost() -> None:
    """Every word comes back in order, whatever TeX or debris stands around it."""
    forms = (
        r"@ $@$ \(@\) {@} \emph{@} \@ \@{} \own{@} $\own{@}$ \url{@} \cite{@} \footnote{@} "
        r"$x_{@}$ $\frac{@}{2}$ $\sqrt{@}$ $\text{@}$ ``@'' %@ &@ #@ _@ ~@ --@ $@ @$ @\% @\\"
    ).split()
    generator = random.Random(23)
    for _ in range(1000):
        # Unicode has no raised or lowered q, so these words keep their letters.
        words = ["q" + "".join(generator.choices("abcdefgh", k=5)) for _ in range(8)]
        text = " ".join(generator.choice(forms).replace("@", word) for word in words)
        rest = readable(text)
        for word in words:
            assert word in rest, text
            rest = rest.partition(word)[2]


@pytest.mark.parametrize(
    "command", ["overline", "widetilde", "sqrt", "frac", "href", "mathbb", "k"]
)
@pytest.mark.parametrize("depth", [18, 36, 500])
def test_chained_commands_do_not_swell_a_text(command, depth):
    for text in (f"\\{command}" * depth + " x", f"\\{command}{{" * depth + "xy" + "}" * depth):
        assert len(readable(f"${text}$")) <= 2 * len(text)
