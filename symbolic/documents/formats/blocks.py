"""What the name of an environment, a div or a bold label says about the passage under it."""

import re

from symbolic.documents.formats.pieces import Kind

# Printed names, by the abbreviations that LaTeX, Quarto and bookdown use, and in some other languages.
_NAMES = {
    spelling: spellings.split()[0]
    for spellings in """
    theorem thm theo thrm satz théorème theoreme teorema; lemma lem lemme lema; corollary cor coro korollar
    corollary corollaire corolario; proposition prop prp proposición; claim; result; fact; property
    proof pf prf beweis preuve démonstration demostración dimostrazione
    definition def defn defi dfn définition definición; example exm exa ex eg exmp beispiel exemple ejemplo
    exercise exr exer aufgabe übung exercice ejercicio; problem prob; question; answer; hint
    solution sol soln lösung solución; remark rem rmk bemerkung remarque; assumption; conjecture cnj
    notation; algorithm alg; case; frame; slide
    """.replace("\n", ";").split(";")
    for spelling in spellings.split()
}
_STATEMENTS = ("theorem", "lemma", "corollary", "proposition", "claim", "result", "fact", "property")
LABELS = "|".join(sorted(set(_NAMES.values()) - {"frame", "slide"}))
LISTS = re.compile(r"itemi[sz]e|enum|description|list$|^(compactitem|questions|parts|subparts|tasks)$")
_LAYOUT = re.compile(
    r"document|center|centering|flush(left|right)|ragged(left|right)|minipage|columns?|multicols|subequations"
    r"|tabular[xy]?|longtable|tiny|(script|footnote|normal)size|small|large|huge|\w*spac(e|ing)|sloppypar"
    r"|adjust(box|width)|landscape|samepage|knitrout|kframe|schunk|onlyenv|overprint|overlayarea|restatable"
    r"|appendices|otherlanguage|cjk|empheq|math|(sub)?numcases|fleqn|widetext|strip|linenomath|split|aligned"
)


def block(name: str) -> tuple[Kind, str] | None:
    """The kind of passage that a name opens, with its printed name. None for what only lays text out."""
    name = name.lower().strip("*. ")
    if _LAYOUT.fullmatch(name) or LISTS.search(name):
        return None
    # Authors vary a name by a prefix or a suffix: mytheorem, smallproof, examplebox.
    within = (printed for printed in _NAMES.values() if len(printed) > 4 and printed in name)
    word = re.sub(r"^my|[\W\d_].*", "", name)
    printed = _NAMES.get(word) or ("proof" if "proof" in name else next(within, name))
    printed = name if name == "framed" else printed
    return "proof" if printed == "proof" else "statement" if printed in _STATEMENTS else "block", printed
