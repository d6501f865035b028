"""The chains and the statements of a document, each at its position."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise, takewhile

from symbolic.documents.chains import ARGUMENT, LAWS, Chain, Position, Region, Statement
from symbolic.documents.declarations import declared, is_for_its_sentence
from symbolic.documents.dependence import dependent, implied, in_words, mappings, other_numbers
from symbolic.documents.formats.pieces import Piece
from symbolic.documents.lifetimes import is_a_bound
from symbolic.documents.phrasing import (
    ASSUMES,
    DISOWNS,
    GIVES_A_RELATIVE,
    MODIFIES,
    NEW_SENTENCE,
    REPLACES,
    SUPPOSES,
    is_hedged,
    is_qualified,
    is_withheld,
    only_mentions,
    with_named_parameter,
)
from symbolic.documents.references import note_labels
from symbolic.documents.sentence_names import TUPLE
from symbolic.documents.siblings import gives_a_case, is_a_sibling
from symbolic.documents.worded_facts import bears_on_the_next
from symbolic.documents.worded_laws import described
from symbolic.elaboration.definitions import variable_of
from symbolic.elaboration.notation.law_names import checked_conventions
from symbolic.elaboration.steps import DEFINITE
from symbolic.syntax.clauses import Clause, clauses, is_an_ellipsis
from symbolic.syntax.names import call_of, is_run, name_and_power, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.statements import listed_conditions, statements, with_both_signs, with_runs
from symbolic.syntax.tree import Node, having, related
from symbolic.syntax.undefined import as_names

EQUALITIES = ("=", ":=", "=:", r"\propto")

_FULL_STOP = re.compile(r"(?<!\b[a-z]\.[a-z])(?<!\b(?:cf|Eq|eq))[.?!](?=\s|$)|。|\n\s*\n(?=\s*[A-Z])")
# After these, an equation in the middle of a row is what the next row carries on. Any other is a note.
_LEADS_ON = re.compile(r"\b(implies|iff|so|thus|hence|therefore|then|and|where|with)\b|^:$", re.IGNORECASE)
_A_SHARE = re.compile(r"(pi|e)=(?![23]\.)[\d.]+(/\d+)?")
_PROVISO = re.compile(r"\b(if|iff|when|whenever|provided|unless|where)\W*$")
_QUALIFIES = re.compile(r"\b(if|for|when|whenever|provided|given|forall|unless)\b")


class Outline:
    def __init__(self, pieces: list[Piece]) -> None:
        self.entries: list[Chain | Statement] = []
        # Every formula that could be parsed, and the names that stand alone in the prose.
        self.formulas: list[tuple[Position, Node]] = []
        self.mentioned: set[str] = set()
        self.conventions: list[tuple[int, dict[str, str]]] = []
        self.troubles: list[Unreadable] = []
        self._position, self._numbers, self._skip = Position(), count(1), False
        self._last_closed: tuple[Region, ...] = ()
        self._words, self._names = "", list[list[Node]]()
        # For each formula of the sentence, every name in it, where `_names` has only its subjects.
        self._inside: list[list[Node]] = []
        # The sentence before, and where in this one its last display stood.
        self._last_sentence, self._displayed = "", 0
        # The place among the entries of what this sentence's prose states, and its formula's number.
        self._stated: list[tuple[int, int]] = []
        self._outer: list[Position] = []
        for before, piece in pairwise([Piece("prose", 0), *pieces]):
            if before.kind == "display" and piece.kind == "prose":
                # Many authors put no stop after a display.
                if NEW_SENTENCE.match(piece.text) and self._words.strip():
                    self._end_sentence()
                self._remark(_FULL_STOP.split(piece.text)[0])
            self._read(piece)
        self._end_sentence()

    @property
    def chains(self) -> list[Chain]:
        return [entry for entry in self.entries if isinstance(entry, Chain)]

    def _read(self, piece: Piece) -> None:
        if piece.kind == "prose":
            *ended, rest = _FULL_STOP.split(piece.text.replace("$", ""))
            for words in ended:
                self._words += words
                # "Case 2: x < 0." is the start of the sentence after it.
                is_a_case = SUPPOSES.match(self._words.strip()) and self._words.rstrip().endswith("$0")
                if (
                    not is_a_case
                    or len(re.findall(r"[a-z]{3,}", self._words)) > 1
                    or len(self._words.split()) > 4
                ):
                    self._end_sentence()
            self._words += rest
            if re.search(r"\n\s*\n", piece.text):
                self._position = replace(self._position, paragraph=next(self._numbers))
        elif piece.kind == "hint":
            self._hint(piece)
        elif piece.kind in ("inline", "display"):
            self._position = replace(self._position, formula=next(self._numbers))
            self._formula(piece)
        else:
            self._move(piece)

    def _remark(self, words: str) -> None:
        """Words that carry on the sentence of a display are about its last link."""
        last = next((entry for entry in reversed(self.entries) if isinstance(entry, Chain)), None)
        if last and last.position == self._position:
            place = len(last.sides) - 1
            last.remarks[place] = " ".join([last.remarks.get(place, ""), *words.split()[:6]]).strip(" ,")

    def _end_sentence(self) -> None:
        sentence = " ".join(self._words.split())
        for place, number in self._stated:
            entry = self.entries[place]
            if isinstance(entry, Chain):
                entry.is_qualified = is_qualified(sentence, number)
                # An equation that holds only in some sense is no premise, but may explain a later step.
                names = names_in(entry.head) if len(entry.sides) == 2 else []
                if names and is_hedged(sentence, number, self._names):
                    self.entries[place] = Statement(having(names[0], "qualified"), entry.position)
                continue
            node = with_named_parameter(entry.node, sentence, number, self._names)
            denied = is_withheld(entry.node, sentence, number, self._names)
            self.entries[place] = replace(entry, node=node, denied=denied, is_inline=True)
            self.entries += [
                Statement(x, self._position, x.items[1].text == "quantified")
                for x in described(entry.node, sentence, number)
            ]
        for node in declared(sentence, self._names) if sentence else ():
            self.entries.append(Statement(node, self._position, is_for_its_sentence(node, sentence)))
        self.entries += [Statement(x, self._position) for x in in_words(sentence, self._names, self._inside)]
        self._inside = []
        self._last_sentence = sentence or self._last_sentence
        self._words, self._names, self._stated, self._displayed = "", [], [], 0
        self._position = replace(self._position, sentence=next(self._numbers))

    def _move(self, piece: Piece) -> None:
        if piece.text != "footnote":
            self._end_sentence()
        regions, new = (
            self._position.regions,
            Region(next(self._numbers), piece.kind, piece.text, piece.level),
        )
        if piece.kind in ("section", "item"):
            ended = (n for n, r in enumerate(regions) if r.kind == piece.kind and r.level >= piece.level)
            regions = (
                *regions[: next(ended, len(regions))],
                *[new] * (piece.text != "end" or piece.kind != "item"),
            )
        elif piece.kind == "end":
            self._last_closed, regions = regions, self._outer.pop().regions if self._outer else regions
        else:
            self._outer.append(self._position)
            # A proof or a solution goes on from the theorem or the exercise that has just ended.
            goes_on = (piece.kind == "proof" or piece.text == "solution") and self._last_closed[
                :-1
            ] == regions
            regions = (*(self._last_closed if goes_on else regions), new)
        self._position = replace(self._position, regions=regions, paragraph=next(self._numbers))

    def _state(self, node: Node, *, supposed: bool = False, hinted: bool = False) -> None:
        self.formulas.append((self._position, node))
        denied = not hinted and is_a_bound(node) and only_mentions(self._words[self._displayed :])
        self.entries.append(Statement(node, self._position, supposed, hinted, denied))

    def _hint(self, piece: Piece) -> None:
        word, *rest = piece.text.split(maxsplit=1) or [""]
        try:
            if word == "skip":
                self._skip = True
            elif word == "given" and rest:
                if piece.error:
                    raise piece.error
                for node in statements(piece.tokens):
                    self._state(node, hinted=True)
            elif (
                word == "convention" and rest and (choice := re.fullmatch(r"(\S+?)\s*[= ]\s*(\w+)", rest[0]))
            ):
                self.conventions.append((len(self.entries), checked_conventions({choice[1]: choice[2]})))
            else:
                raise Unreadable("a hint is `given CONDITION`, `skip` or `convention LAW=PARAMETER`")
        except Unreadable as error:
            self.troubles.append(Unreadable(f"in a hint, {error}", piece.at))

    def _formula(self, piece: Piece) -> None:
        inline = piece.kind == "inline"
        skipped, self._skip = self._skip and not inline, self._skip and inline
        piece = replace(piece, tokens=with_both_signs(as_names(piece.tokens)))
        found = clauses(piece.tokens)
        self.formulas += [
            (self._position, side.node)
            for clause in found
            for side in clause.sides
            if side.node and (clause.relations or not side.node.is_name)
        ]
        if not (inline or skipped):
            hidden = (c.sides[0] for c in found if not c.relations and c.starts_row)
            self.troubles += filter(None, [piece.error])
            self.troubles += [s.error for s in hidden if s.error and any(t.text == "=" for t in s.tokens)]
        self.entries += [
            Statement(node, self._position)
            for node in (*other_numbers(piece.tokens), *dependent(piece.tokens))
        ]
        for clause in found:
            self.entries += [Statement(node, self._position) for node in implied(clause)]
        self.entries += [Statement(node, self._position) for node in mappings(found)]
        if inline and self._words.endswith(" on ") and (span := _interval(found)):
            self._state(related(ARGUMENT, r"\in", span), supposed=True)
        start = len(self.entries)
        _Clauses(self, found, piece, skipped).file()
        note_labels(piece, [e for e in self.entries[start:] if isinstance(e, Chain) and not inline])
        places = range(start, len(self.entries) if inline else 0)
        self._stated += [(n, len(self._names)) for n in places]
        subjects = [
            c.sides[0].node for c in found if c.sides and (not c.relations or c.relations[0].text in LAWS)
        ]
        names = [
            name
            for node in with_runs([*subjects, *filter(None, map(_member, found))])
            for name in with_runs(node.items if node.marks else [node])
            if name_and_power(name) or call_of(name) or name.kind == "number"
        ]
        self.formulas += [(self._position, name) for name in names if inline and any(map(is_run, name.args))]
        self.mentioned |= {str(name.core) for name in subjects if inline}
        is_a_shape = (
            inline
            and [token.text for token in piece.tokens][1::2] == [r"\cdot"]
            and piece.tokens[0].text == piece.tokens[-1].text
        )
        self._words += " matrix " if is_a_shape else f" ${len(self._names)} " if inline else " "
        is_a_tuple = any(node.text == "( )" and len(node.items) > 1 for node in _members_of(subjects))
        self._names += [[*names, *[TUPLE] * is_a_tuple]] * inline
        self._inside += [names_in(*subjects)] if inline else []
        self._displayed = self._displayed if inline else len(self._words)
        if (
            not inline
            and "." in [token.text for token in piece.tokens[-3:] if not token.text.startswith(r"\end")][-1:]
        ):
            self._end_sentence()

    def is_about_an_index(self, condition: Node) -> bool:
        """Whether a condition says which elements the statement just before it is about."""
        last = self.entries[-1] if self.entries else None
        if not isinstance(last, Statement) or last.position.sentence != self._position.sentence:
            return False
        scripts = names_in(*(piece for name in names_in(last.node) for piece in name.args))
        return not last.supposed and any(item in scripts for item in condition.items)

    def is_supposing(self) -> bool:
        """Whether a condition that comes now is brought in by "if" or "for", and not by "let" or "where"."""
        supposing, assuming = (
            [m.start() for m in words.finditer(self._words)] for words in (SUPPOSES, ASSUMES)
        )
        return max(supposing, default=-1) > max(assuming, default=-1)


def _interval(found: list[Clause]) -> Node | None:
    """The one interval that a formula consists of."""
    node = found[0].node if len(found) == 1 and not found[0].relations else None
    return node if node and node.kind == "group" and node.text[0] in "([" and len(node.items) == 2 else None


def _has_a_decimal_comma(first: Clause, second: Clause) -> bool:
    """Whether the comma between two clauses may stand inside a number."""
    last, start = first.sides[-1].tokens[-1], second.sides[0].tokens[0]
    return last.kind == start.kind == "digit" and second.lead == "," and start.at - last.end in (1, 3)


def _subject(head: Node) -> Node | None:
    """The X of `X = ...` or of `P(X = 1) = ...`."""
    call = call_of(head)
    name = variable_of(call[1].items[0]) if call and call[0].text == "P" else head
    return name if name.is_name else None


def _members_of(subjects: list[Node]) -> list[Node]:
    return [*subjects, *(item for node in subjects if node.marks for item in node.items)]


def _member(clause: Clause) -> Node | None:
    r"""The A of `A \in \mathbb{R}^{n \times n}`, which the words after the formula are about."""
    marks = [token.text for token in clause.relations]
    return clause.sides[0].node if marks == [r"\in"] and clause.sides[0].node.is_name else None


class _Clauses:
    """Sorts the clauses of one formula into chains, laws and conditions."""

    def __init__(self, outline: Outline, found: list[Clause], piece: Piece, skipped: bool) -> None:
        self.outline, self.found, self.piece, self.skipped = outline, found, piece, skipped
        self.inline = piece.kind == "inline"
        self._is_a_proviso = not self.inline and bool(_PROVISO.search(outline._words))
        self.run: list[Node] = []
        self.owner: Chain | None = None

    def file(self) -> None:
        for place, clause in enumerate(self.found):
            if clause.lead != ",":
                self._flush()
            if any(token.text in LAWS for token in clause.relations) and not clause.continues:
                self._law(place)
            elif self._is_condition(place):
                is_beside = self.owner and not clause.relations and not self.run and not clause.starts_row
                if self.owner and is_beside and (not clause.lead or clause.node.kind == "number"):
                    self.owner.ragged |= clause.node.kind != "word"
                self.owner = self.owner if not clause.starts_row or _QUALIFIES.search(clause.lead) else None
                self.run.append(clause.node)
            else:
                self._flush()
                self.owner = self._chain(clause)
                self._note_remark(clause)
                if self.owner and place and _has_a_decimal_comma(self.found[place - 1], clause):
                    self.owner.ragged = True
        self._flush()

    def _note_remark(self, clause: Clause) -> None:
        last, tokens = clause.sides[-1].tokens[-1], self.piece.tokens
        if self.owner and last in tokens:
            row = takewhile(lambda token: token.text != "\\\\", tokens[tokens.index(last) + 1 :])
            words = [t.text for t in row if t.kind in ("prose", "word") or t.text in (r"\implies", r"\iff")]
            self.owner.remarks[len(self.owner.sides) - 1] = " ".join(words)

    def _flush(self) -> None:
        conditions = [node for node in self.run if node.is_condition]
        with suppress(Unreadable):
            conditions = listed_conditions(self.run) if conditions else []
        for node in conditions:
            is_a_range = node.marks == (r"\in",) and any(item.is_dots for item in node.items[1].items)
            if self.owner and not is_a_range:
                self.owner.conditions.append(node)
                self.outline.formulas.append((self.owner.position, node))
            else:
                is_lasting = is_a_range or self.outline.is_about_an_index(node)
                self.outline._state(
                    node,
                    supposed=not is_lasting
                    and (self._is_a_proviso or self.inline)
                    and self.outline.is_supposing(),
                )
        self.run = []

    def _law(self, place: int) -> None:
        clause = self.found[place]
        self._flush()
        cut = next(n for n, token in enumerate(clause.relations) if token.text in LAWS)
        variable, law = clause.sides[0].node, clause.sides[-1].node
        if variable and law:
            implies = any(later.lead.endswith(r"\implies") for later in self.found[place + 1 :])
            if not self.inline or len(clause.relations) > 1 or "|" in variable.marks:
                self._chain(clause)
            # `P: X ~ law` names a law, which is one of several that X may have.
            label = self.found[place - 1].node if clause.lead == ":" and place else variable
            subject = label if label.kind == "name" else variable
            self.outline._state(related(subject, clause.relations[cut].text, law), supposed=implies)
        self.owner = None

    def _is_condition(self, place: int) -> bool:
        clause, following = self.found[place], self.found[place + 1 : place + 2]
        marks = {token.text for token in clause.relations}
        if clause.continues:
            return False
        if not marks:
            return not (following and following[0].continues and clause.starts_row)
        if marks & set(EQUALITIES):
            is_listing = bool(following) and following[0].lead == "," and not following[0].relations
            is_listing = (
                is_listing
                and clause.sides[0].node.is_name
                and any(c.node.is_dots for c in self.found[place:])
            )
            return is_listing or bool(_QUALIFIES.search(clause.lead)) and not clause.starts_row
        is_simple = all(side.node.core.is_name or side.node.kind == "number" for side in clause.sides)
        follows = clause.starts_row or self.owner and clause.lead.endswith((r"\implies", r"\iff"))
        is_aside = bool(self.run) or not follows or bool(_QUALIFIES.search(clause.lead))
        is_a_declaration = bool(marks & {r"\in", r"\notin", r"\perp", *DEFINITE})
        is_a_bound = self.inline and all(len(side.tokens) < 12 for side in clause.sides)
        is_a_bound = is_a_bound or self._is_a_proviso
        return bool(clause.node) and (is_a_bound or is_simple or is_aside or is_a_declaration)

    def _chain(self, clause: Clause) -> Chain | None:
        outline = self.outline
        if clause.continues:
            shown = [e for e in outline.entries[-40:] if isinstance(e, Chain) and not e.inline]
            if self.inline or not shown or shown[-1].position.sections != outline._position.sections:
                return None
            # It may as well carry on a chain in the prose between.
            between = takewhile(lambda entry: entry is not shown[-1], reversed(outline.entries))
            if any(isinstance(e, Chain) and len(e.sides) > 2 for e in between):
                return None
            # Rows that carry on the chain above may be parted from it by a condition or a definition.
            rows = [c for c in shown if c.position.formula == shown[-1].position.formula and not c.is_aside]
            chain = rows[-1] if rows and clause.starts_row else shown[-1]
            if (
                len(chain.sides) > 1
                and is_an_ellipsis(chain.sides[-1].tokens)
                and chain.relations[-1].text == "="
            ):
                del chain.sides[-1], chain.relations[-1]
            chain.sides += clause.sides
            chain.relations += clause.relations
            chain.skipped |= self.skipped
            return chain
        lead = clause.lead.strip(",;. ") or ("" if clause.starts_row else "beside")
        words = re.sub(r"\s+", " ", outline._words)
        chain = Chain(list(clause.sides), list(clause.relations), outline._position, self.inline, lead, words)
        chain.skipped, chain.lead_in = self.skipped, " ".join(outline._words[outline._displayed :].split())
        chain.is_modified = any(map(MODIFIES.match, (outline._last_sentence, words)))
        chain.sentence_before = outline._last_sentence * bears_on_the_next(outline._last_sentence)
        chain.case = outline._last_sentence * (
            len(words.split()) < 3 and gives_a_case(outline._last_sentence)
        )
        chain.is_disowned = bool(DISOWNS.search(outline._last_sentence))
        row = list(takewhile(lambda other: other is not clause, self.found))
        start = max((n for n, other in enumerate(row) if other.starts_row), default=0)
        is_beside = not clause.starts_row and any(other.relations for other in row[start:])
        chain.is_aside = is_beside and not _LEADS_ON.search(lead)
        if self.owner and not clause.relations and not clause.lead:
            chain.ragged = self.owner.ragged = True
        if (call := call_of(chain.head)) and GIVES_A_RELATIVE.search(words):
            outline.entries.append(Statement(having(call[0], "redefined"), chain.position))
        chain.is_a_sibling = is_a_sibling(chain, self.piece, outline.entries)
        if REPLACES.search(words) and (name := _subject(chain.head)):
            outline.entries.append(Statement(having(name, "altered"), chain.position))
        # Nobody takes pi or e for a small number or a ratio of two.
        if chain.is_assignment and _A_SHARE.fullmatch(f"{chain.head}={chain.sides[-1].node}"):
            outline.entries.append(Statement(having(chain.head, "redefined"), chain.position))
        outline.entries.append(chain)
        return chain
