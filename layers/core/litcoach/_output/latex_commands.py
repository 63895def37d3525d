"""The commands that LaTeX itself defines, by name.

Any other would need a package, or is an author's own macro.
"""

from litcoach._text.folding import GREEK

# These and the markup work only in a formula.
SYMBOLS = frozenset(GREEK.keys() - {"omicron"}) | frozenset(
    "varepsilon vartheta varpi varrho varsigma varphi Gamma Delta Theta Lambda Xi Pi Sigma Upsilon "
    "Phi Psi Omega aleph hbar imath jmath ell wp Re Im partial infty prime emptyset nabla surd top "
    "bot angle triangle forall exists neg flat natural sharp pm mp times div ast star circ bullet "
    "cdot cap cup vee wedge setminus oplus ominus otimes odot dagger ddagger leq le geq ge neq ne "
    "ll gg sim simeq approx cong equiv propto perp parallel mid in ni notin subset supset subseteq "
    "supseteq prec succ preceq succeq to gets rightarrow leftarrow leftrightarrow Rightarrow "
    "Leftarrow Leftrightarrow longrightarrow mapsto uparrow downarrow rightleftharpoons sum prod "
    "int oint langle rangle lfloor rfloor lceil rceil vert Vert cdots log ln exp sin cos tan sinh "
    "cosh tanh min max sup inf lim det dim deg ker gcd arg".split()
)
MATH_MARKUP = frozenset(
    "mathrm mathbf mathit mathsf mathtt mathcal mbox frac sqrt bar hat tilde vec dot ddot check "
    "overline widehat widetilde left right big Big bigl bigr not cal quad ldots dots".split()
)
FONTS = frozenset(
    "textrm textbf textit textsf texttt textsc emph underline rm bf it sf tt sc em".split()
)
TEXT_COMMANDS = FONTS | frozenset(
    "c u v H r d b t i j l L o O aa AA ae AE oe OE ss S P dag ddag ldots dots LaTeX TeX textendash "
    "textemdash textquoteleft textquoteright textquotedblleft textquotedblright textbullet "
    "textperiodcentered textdegree textregistered textcopyright texttrademark textsterling "
    "texteuro textmu textpm texttimes textdiv textperthousand textonehalf textonequarter "
    "textthreequarters textsection textdagger textdaggerdbl textellipsis textexclamdown "
    "textquestiondown textsuperscript textsubscript".split()
)
# For a command that needs a package, this has the nearest that does not.
NEAREST = {
    "mathbb": "mathbf", "boldsymbol": "mathbf", "bm": "mathbf", "mathscr": "mathcal",
    "mathfrak": "mathrm", "text": "textrm", "operatorname": "mathrm", "lesssim": "leq",
    "gtrsim": "geq", "leqslant": "leq", "geqslant": "geq", "tfrac": "frac", "dfrac": "frac",
}  # fmt: skip
