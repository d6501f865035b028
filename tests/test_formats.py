"""From the text of each format to its pieces."""

import random

import nbformat
import pytest

from symbolic.documents.formats.projects import read_document
from symbolic.errors import SymbolicError


@pytest.fixture
def read(tmp_path):
    return lambda text, name="notes.tex": read_document(tmp_path / name, text=text)


def of_kind(document, kind):
    return ["".join(piece.text.split()) for piece in document.pieces if piece.kind == kind]


def outline(document):
    pieces = [piece for piece in document.pieces if piece.kind not in ("prose", "inline", "display")]
    return [" ".join(filter(None, (p.kind, p.text, str(p.level or "")))) for p in pieces]


def test_the_structure_of_latex(read):
    document = read(
        r"""\documentclass{book} \newtheorem{res}{Lemma} \title{$t$}
        \newenvironment{worked}{\par\textbf{Worked}}{} \renewcommand\section[1]{\textbf{#1}}
        \begin{document} \chapter{One \emph{two}} \section*{Three}
        \begin{res}[Name] \begin{center}a\end{center} \end{res} \begin{proof} b\footnote{c} \end{proof}
        \begin{worked} \begin{enumerate} \item d \end{enumerate} \end{worked} \paragraph{Four}
        \end{document} $u$"""
    )
    assert outline(document) == [
        *("section One two 1", "section Three 2", "statement lemma", "end", "proof proof", "block footnote"),
        *("end", "end", "block worked", "item 1", "item end 1", "end", "section Four 5"),
    ]
    assert not of_kind(document, "inline")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.Rmd", "# One\n::: {.lemma #a}\n## Name\n:::\n```{proof}\nb\n```\n\n**Example 1.** c\n\n## Two"),
        ("a.qmd", "# One {#sec-a}\n::: {#lem-a}\n:::\n::: proof\n:::\n::: {#exm-b}\n:::\n## Two"),
        ("a.md", "# One\n```{prf:lemma}\n:label: a\n```\n:::{prf:proof}\n:::\n!!! example\n    c\n\n## Two"),
        ("a.md", "# One\n\\begin{lemma}a\\end{lemma}\\begin{proof}\\end{proof}\n\n_Example_. c\n\nTwo\n---"),
    ],
)
def test_the_structure_of_markdown(read, name, text):
    assert outline(read(text, name)) == [
        *("section One 1", "statement lemma", "end", "proof proof", "end", "block example", "end"),
        "section Two 2",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "By \\textbf{this}~\\cref{eq:a}\\cite{b}.\n  \nSo \\[ x = 1 \\label{eq:a} \\]"),
        ("a.Rmd", "By **this** \\@ref(eq:a).\n\nSo $$ x = 1 (\\#eq:a) $$"),
        ("a.md", "By [this](a.html) {eq}`eq:a`.\n\nSo\n```{math}\n:label: eq:a\nx = 1\n```"),
        ("a.md", "By <b>this</b> \\eqref{eq:a}.\n\nSo $$ x = 1 $$ (eq:a)"),
    ],
)
def test_prose_keeps_references_and_displays_their_labels(read, name, text):
    prose, display = read(text, name).pieces[:2]
    assert prose.text.strip() == "By this \\eqref{eq:a}.\n\nSo"
    assert ([label for _, label in display.labels], display.text.strip()) == (["eq:a"], "x = 1")


DISPLAYS = [
    ("a.md", "$$\na_1\n> b\n$$"),
    ("a.md", "> $$\n> a_1\n> > b\n> $$"),
    ("a.md", "- item\n\n  $$a\\_1 &gt; b$$"),
    ("a.md", "(a) item\n\n    $$a_1 > b$$"),
    ("a.md", "```math\na_1 > b\n```"),
    ("a.md", "````{exercise}\n```{math}\n---\nlabel: c\n---\na_1 > b\n```\n```{code-cell}\n$$c$$\n```\n````"),
    ("a.md", "Let $$c$$ be. {% math %}a_1 > b{% endmath %}"),
    ("a.md", "{% raw %}\\\\[ a_1 > b \\\\]{% endraw %} \\[1\\]"),
    ("a.md", '<script type="math/tex; mode=display">a_1 > b</script><script>$$c$$</script>'),
    ("a.md", "It costs $5, and fit$coef is $$a_1 > b$$"),
    ("a.md", "    $$c$$\n\n`$$c$$` <!-- $$c$$ -->\n~~~\n$$c$$\n~~~\n$$a_1 > b$$"),
    ("a.md", "---\n\n$$a_1 > b$$\n\n---\n"),
    ("a.qmd", "```{r}\n$$c$$\n```\n```{=latex}\n\\[a_1 > b\\]\n```"),
    ("a.Rmd", "\\newcommand{\\f}[1]{%\n  a_#1}\n\\def\\be{\\[}\\def\\ee{\\]}\n\n\\be \\f1 > b \\ee"),
    ("a.Rmd", "---\nheader-includes:\n  - \\newcommand{\\f}[1]{a_#1}\n---\n$$\\f1 > b$$"),
    ("a.md", "---\nmath:\n  '\\f': 'a_#1'\n---\n$$\\f1 > b$$"),
    ("a.md", '<script>MathJax = {tex: {macros: {g: "b", f: ["a_#1", 1]}}}</script>\n\n$$\\f1 > \\g$$'),
    ("a.Rnw", "<<a, echo=FALSE>>=\nx$y %in% '\\[c\\]'\n@\n\\[a_1 > b\\]"),
    ("a.tex", "\\[ a_1 % \\] \n > b \\]"),
]


@pytest.mark.parametrize(("name", "text"), DISPLAYS, ids=range(len(DISPLAYS)))
def test_a_display_is_found_in_each_dialect_with_its_place(read, name, text):
    document = read(text, name)
    assert of_kind(document, "display") == ["a_1>b"]
    assert not document.sources.warnings
    (display,) = (piece for piece in document.pieces if piece.kind == "display")
    place = document.place(next(token.at for token in display.tokens if token.text == "1"))
    assert text.split("\n")[place.line - 1][place.column - 1] == "1"


def test_an_unclosed_display_in_markdown_turns_no_other_inside_out(read):
    document = read("$$ a = \n\nAnd then we have\n\n$$ b = c $$\n\nand so on $$ d $$", "a.md")
    assert of_kind(document, "display") == ["b=c", "d"]
    assert [(w.code, w.place.line) for w in document.sources.warnings] == [("unread-text", 1)]


def test_a_notebook_formula_has_its_cell(read):
    new = nbformat.v4
    cells = [
        new.new_code_cell("'$$1$$'"),
        new.new_markdown_cell(r"$\def\a{2}$"),
        new.new_markdown_cell("So\n$$\\a$$"),
    ]
    document = read(nbformat.writes(new.new_notebook(cells=cells)), "a.ipynb")
    assert of_kind(document, "display") == ["2"]
    assert str(document.place(document.pieces[-2].at)).endswith("a.ipynb:cell 3:2")


def test_a_hint_keeps_its_place_inside_an_argument(read):
    document = read("\\newcommand\\slide[1]{#1}\\slide{\\[a\\]\n% symbolic: skip\n\\[b\\]}")
    assert [piece.text for piece in document.pieces if piece.kind != "prose"] == ["a", "skip", "b"]


def test_the_source_of_a_span_is_expanded_and_whole(read):
    text = r"\def\sq#1{#1^2} \[ \left( a \right) + \boxed{b + \sq{c}} = d \]"
    span = text.index("( a"), text.index("} =")
    assert read(text).source(span) == r"\left( a \right) + \boxed{b + c^2}"


def test_the_row_that_holds_an_offset(read):
    text = r"\begin{align} a &= b, \\[2pt] c &= d. \end{align}"
    assert [read(text).row(text.index(part)) for part in ("b,", "c &")] == ["a &= b", "c &= d"]


WORDS = r"""
$ $$ \[ \] { } { } [ ] # #1 % \def\a \a \newcommand \let \begin{proof} \end{proof} \begin{align}
\end{align} \begin \end \ifx \iffalse \else \fi \csname \endcsname \expandafter \section \item \input
\only<2> \verb \label \frac \footnote x = ``` ```{math} ::: \newenvironment \NewDocumentCommand \kern
\foreach \edef \begin{document} \DeclarePairedDelimiter \global \ifnum \ifthenelse \newtheorem \import
\eqref ---
"""


@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.Rnw"])
def test_any_jumble_is_read_or_refused_and_its_blocks_are_closed(read, name):
    generator = random.Random(0)
    for _ in range(300):
        text = "".join(
            w + generator.choice(("", " ", "\n", "\n\n")) for w in generator.choices(WORDS.split(), k=20)
        )
        try:
            kinds = [piece.kind for piece in read(text, name).pieces]
        except SymbolicError:
            continue
        assert kinds.count("end") == sum(map(kinds.count, ("block", "statement", "proof"))), text
