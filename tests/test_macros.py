"""Macro expansion. What TeX prints is the expected value."""

import pytest

from symbolic.documents.formats.projects import read_document
from symbolic.errors import SymbolicError
from symbolic.syntax.macros.formulas import expanded
from symbolic.syntax.scanning import scan


@pytest.fixture
def read(tmp_path):
    return lambda text: read_document(tmp_path / "notes.tex", text=text)


def formulas(document):
    pieces = [piece for piece in document.pieces if piece.kind in ("display", "inline")]
    return ["".join(piece.text.split()) for piece in pieces]


PRINTS = [
    (r"\newcommand{\sq}[2][1]{(#1+#2)^2} $\sq{x} \sq[a]y$", "(1+x)^2(a+y)^2"),
    (r"\def\p(#1|#2){q(#2,#1)} $\p({a|b}|c)$", "q(c,a|b)"),
    (r"\def\a{1}\let\b\a\def\a{2} $\a\b$", "21"),
    (r"\let\old\phi \let\phi\varphi \let\varphi\old $\phi\varphi$", r"\varphi\phi"),
    (r"\def\a{1}\edef\b{\a\noexpand\a}\def\a{2} $\b$", "12"),
    (r"\def\a{1}{\def\a{2}}\begin{center}\def\a{3}\end{center}\begingroup\def\a{4}\endgroup$\a$", "1"),
    (r"\def\a{1}{\gdef\a{2}}{\def\c{4}\global\let\b\c}$\a\b$", "24"),
    (r"\newcommand\a{1}\providecommand\a{2}\providecommand\abs{3} $\a\abs$", "13"),
    (r"\def\make#1{\def#1##1{##1+##1}}\make\twice $\twice x$", "x+x"),
    (r"\makeatletter\def\a@b{1}\def\a{\a@b\a@b}\makeatother $\a$", "11"),
    (r"\makeatletter\def\n{\@ifstar{s}{\@ifnextchar[{o}{p}}}\makeatother $\n*\n[1]\n$", "so[1]p"),
    (r"\newif\iflong\longtrue\iflong\def\a{1}\else\def\a{2}\fi $\a\iffalse 3\iftrue 4\fi\else 5\fi$", "15"),
    (r"\def\v{2}\ifnum\v>1 \def\a{1}\else\def\a{2}\fi $\a$", "1"),
    (r"\def\f#1{\ifx\relax#1\relax 0\else #1\fi} $\f{}\f{x}$", "0x"),
    (r"\def\f#1{\if\relax\detokenize{#1}\relax 0\else #1\fi} $\f{}\f{x}$", "0x"),
    (r"\ifdefined\N\def\a{1}\else\def\a{2}\fi\ifx\a\undefined\def\a{3}\fi $\a$", "2"),
    (r"\newcommand\E[1][]{E\ifthenelse{\equal{#1}{}}{}{_{#1}}} $\E\E[q]$", "EE_{q}"),
    (r"\newcommand\E[1]{\ifblank{#1}{E}{E_#1}}\newtoggle{t}\toggletrue{t} $\E{}\iftoggle{t}{1}{2}$", "E1"),
    (
        r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
        r"\def\one#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}\each ABC\each $\cA\cC$",
        r"\mathcal{A}\mathcal{C}",
    ),
    (r"\foreach \x in {A,...,D}{\expandafter\xdef\csname b\x\endcsname{\noexpand\bar\x}} $\bC$", r"\barC"),
    (
        r"\NewDocumentCommand\P{s O{p} m o}{#2(#3\IfValueT{#4}{|#4})\IfBooleanT{#1}{'}} $\P{x}\P*[q]y[z]$",
        "p(x)q(y|z)'",
    ),
    (r"\NewDocumentCommand\E{e{_} r()}{E\IfValueT{#1}{_{#1}}[#2]} $\E_q(f(x))\E(y)$", "E_{q}[f(x)]E[y]"),
    (r"\newcommandx\s[2][1=i,2=n]{S_{#1}^{#2}} $\s\s[j]$", "S_{i}^{n}S_{j}^{n}"),
    (r"\DeclarePairedDelimiterX\kl[2]{(}{)}{#1\delimsize\|#2} $\kl*{p}{q}$", r"\left(p\middle\|q\right)"),
    (r"\DeclareMathOperator*{\tr}{tr} $\tr A$", r"\operatorname{tr}A"),
    (r"\def\a{x+1}\def\b{2y} $\frac\a\b \hat\b$", r"\frac{x+1}{2y}\hat{2y}"),
    (
        r"\def\v#1{\mbox{\boldmath$#1$}} $\v x\text{\boldmath{$y$}}\mbox{$z$ if}\hbox{a}$",
        r"\boldsymbol{x}\boldsymbol{y}z\text{if}\text{a}",
    ),
    (
        r"\makeatletter\renewcommand\large{\@setfontsize\large{1}{2}}\large"
        r"\newmintinline{r}{}\rinline/a$b/ $c$",
        "c",
    ),
    (r"\begin{frame}\only<1>{$a$}\only<2>{\includegraphics{b}}\end{frame}", "a"),
    (r"\newcommand\R{\ensuremath{r}} $\R$", "r"),
    (r"$a\textcolor{red}{+b}\color[rgb]{1,0,0}\kern-2pt\mkern3mu c\label{x}\footnote{so $d$}$", "a+bc"),
    (r"$\nicefrac12\dv[2]{f}{x}$", r"\frac{1}{2}\frac{\mathrm{d}^{2}f}{\mathrm{d}x^{2}}"),
    (r"\usepackage{physics} $\sin[2](x)\log[a]\qty(b)$", r"\sin^{2}(x)\log[a](b)"),
    (r"\usepackage{commath} $\pd{f}{x}\del{a}$", r"\frac{\partialf}{\partialx}\left(a\right)"),
    (r"\usepackage{physics}\renewcommand\var{V} $\var$", "V"),
    (r"\let\l\left\renewcommand\left{\mathopen{}\mathclose\bgroup\l} $\left(a\right)$", r"\left(a\right)"),
    (
        r"\makeatletter\def\sqrt{\mathpalette\my@sqrt}\renewcommand\frac[2]{\my@frac} $\sqrt2\frac12$",
        r"\sqrt2\frac12",
    ),
    (r"\newcommand\indep{\protect\mathpalette{\protect\draw}{\perp}} $\indep$", r"\perp\!\!\!\perp"),
    (r"\newenvironment{work}[1]{\[#1=}{.\]}\begin{work}{a}b\end{work}", "a=b."),
    (r"\NewDocumentEnvironment{w}{m}{\[}{=#1\]}\begin{w}{a}b\end{w}", "b=a"),
    (r"\NewEnviron{w}{\[\BODY=\BODY\]}\begin{w}b\end{w}", "b=b"),
    (r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be a\ee", r"\begin{equation}a\end{equation}"),
    (r"\def\ba#1\ea{\begin{align}#1\end{align}}\ba a\ea", r"\begin{align}a\end{align}"),
    (r"\begin{frame}$a=\only<1>{?}\only<2->{b}\uncover<3>{+c}\alt<1>{d}{+e}\pause$\end{frame}", "a=b+c+e"),
    (r"\begin{frame}\only<1>{$a$}\only<2|handout:0>{$b$}\only<handout>{$c$}\end{frame}", "b"),
    (r"\begin{frame}\only<+>{$a$}\only<+>{$b$}\end{frame}", "b"),
    (r"\newcommand\hide[1]{}\hide{$a$}\excludecomment{old}\begin{old}$b$\end{old}$c$" "\\endinput\n$d$", "c"),
    (r"\verb|$a$| \url{x%$} \lstinline{a$b} \begin{Rcode}a$b\end{Rcode} $c$ % $d$", "c"),
    (r"\newcolumntype{C}{>{$}c<{$}}\begin{tabular}{>{$}c<{$}}\end{tabular} $c$", "c"),
]


@pytest.mark.parametrize(("source", "printed"), PRINTS, ids=range(len(PRINTS)))
def test_a_formula_is_what_tex_prints(read, source, printed):
    document = read(source)
    assert formulas(document) == [printed]
    assert not document.sources.warnings


def test_plain_latex_expands_to_its_own_tokens():
    text = r"a := \frac{x_1}{2} ... \begin{cases}b <= c\end{cases}"
    assert [token.text for token in expanded(text)] == [token.text for token in scan(text)]


def test_letters_from_two_macros_spell_no_word():
    tokens = expanded(r"\def\a{l}\def\b{n}\def\c{ln}\a\b+\c+ln")
    assert "".join(token.text for token in tokens) == "l n+ln+ln"


def test_a_body_spans_the_use_and_arguments_keep_their_places():
    text = r"\def\sq#1{#1^2}\sq{ab}"
    spans = [(token.text, text[token.at : token.end]) for token in expanded(text)]
    assert spans == [("a", "a"), ("b", "b"), ("^", r"\sq{ab}"), ("2", r"\sq{ab}")]


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        (r"\def\a{\b x}\def\b{\a}", "never ends"),
        (r"\def\b#1{\b{#1#1}}\def\a{\b x}", "never ends"),
        (r"\def\a{\csname\a\endcsname}", "never ends"),
        (r"\def\a#1;{}", "is missing"),
        (r"\def\a{#2}", "an argument that it does not have"),
        (r"\def\a{\ifdim\x>1pt 1\else 2\fi}", "only TeX can decide"),
        (r"\ifdraft\def\a{1}\else\def\a{2}\fi", "only TeX can decide"),
        (r"\NewDocumentCommand\a{>{\SplitList{,}}m}{}", "not supported"),
    ],
)
def test_a_bad_macro_costs_only_the_formulas_that_use_it(read, definition, words):
    pieces = read(definition + r"\[ \a = 1 \] \[ x = 2 \] \[ \a \]").pieces
    first, second, third = (piece for piece in pieces if piece.kind == "display")
    assert words in str(first.error) and third.error
    assert (second.error, second.text.strip()) == (None, "x = 2")


def test_both_branches_of_an_unknown_flag_are_read(read):
    assert formulas(read(r"\ifsolutions $a$ \else $b$ \fi $c$")) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "start", ["a$b\n\n", "{a$b}", r"a$b \item", r"\iffalse", r"\begin{verbatim}", r"\def\a{\a}\a"]
)
def test_what_is_never_closed_is_reported_and_hides_nothing(read, start):
    document = read(start + r" \[ x = 2 \]")
    assert formulas(document) == ["x=2"]
    assert [warning.code for warning in document.sources.warnings] == ["unread-text"]


@pytest.mark.parametrize("text", [r"\beq \frac12 = \frac24 \eeq", r"\begin{work} x^2 = x x \end{work}"])
def test_a_display_of_an_unknown_kind_is_reported_once(read, text):
    assert [warning.code for warning in read(text).sources.warnings] == ["unread-text"]


@pytest.mark.parametrize(("start", "words"), [("{", "nest more than"), (r"\iffalse", "never closed")])
def test_nesting_has_a_limit(read, start, words):
    with pytest.raises(SymbolicError, match=words):
        read(start * 11_000)
