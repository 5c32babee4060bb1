"""Finds the units that a filter matches, and says what is wrong with a filter."""

import math
import operator
import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from fnmatch import translate
from typing import Any, NamedTuple

import numpy as np

from pathviz.analysis.units.history import Given
from pathviz.analysis.units.table.columns import STATES, UnitColumn, UnitColumns
from pathviz.analysis.units.table.filter_text import CONTAINS, FilterTerm, parse_filter
from pathviz.analysis.units.table.roster import CodedTexts
from pathviz.analysis.units.table.vocabulary import natural_key
from pathviz.errors import InputError, printable, quoted, suggestion
from pathviz.records import Floats, Mask

_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NOT_SEARCHED = ("origin", "blocked_by", "target")  # by a plain word, which would match a file's name or another unit
_FLOAT32_ERROR = 2e-7  # as a share of the value
_MOST_COMPARED = 2000  # texts, for a suggestion
_FEW = 8  # values of a column, which are then listed


class FilterResult(NamedTuple):
    matches: Mask  # by unit
    keys: frozenset[str]  # of the columns that the filter names
    mistake: str  # about the first term that is wrong. Such terms are left out
    hint: str  # why no unit matches, if one term is the reason


def apply_filter(text: str, columns: UnitColumns) -> FilterResult:
    names = _names_of(columns)
    choices = parse_filter(text, lambda name: _find(names, name) is not None)
    matches, keys, mistakes, hints = np.full(columns.size, not choices), set[str](), [], []
    for terms in choices:
        passes = np.ones(columns.size, bool)
        for term in terms:
            if term.operator and (column := _find(names, term.name)):
                keys.add(column.key)
            try:
                own = _passes(term, names, columns)
            except InputError as error:
                mistakes.append(str(error))
                continue
            passes &= own != term.is_negated
            if not (own.any() or term.is_negated):
                hints.append(term)
        matches |= passes
    hint = _hint(hints[0], names, columns) if hints and columns.size and not matches.any() else ""
    return FilterResult(matches, frozenset(keys), mistakes[0] if mistakes else "", hint)


def _names_of(columns: UnitColumns) -> dict[str, UnitColumn]:
    """Returns the columns by every name that may be typed. The names that are shown win over other spellings."""
    names = {column.name: column for column in columns.all.values()}
    for column in columns.all.values():
        for name in (column.key, column.name, column.figure.title if column.figure else column.name):
            names.setdefault(name, column)
            names.setdefault(_simplified(name), column)
    return names


def _simplified(name: str) -> str:
    return re.sub(r"\s", "_", name.casefold())


def _find(names: dict[str, UnitColumn], name: str) -> UnitColumn | None:
    return names.get(name) or names.get(_simplified(name))


def _passes(term: FilterTerm, names: dict[str, UnitColumn], columns: UnitColumns) -> Mask:
    """Returns which units pass a term, before any negation. Raises InputError for a mistake."""
    if not term.operator:
        return _has_word(term.name, columns)
    if not term.name:
        raise InputError(f"{quoted(term.text)} needs the name of a column before it, as in late>5.")
    if (column := _find(names, term.name)) is None:
        if term.name.startswith("("):
            raise InputError('A filter has no brackets. For a choice, write state=waiting,failed or use "or".')
        shown = [column.name for column in columns.all.values()]
        advice = _guess(term.name, [*shown, *names]) or suggestion(term.name, shown)
        raise InputError(f"This run has no column {quoted(term.name)}. {advice}")
    if not term.values:
        raise InputError(f"{quoted(term.text)} needs a value after it. {_example(column)}")
    sign = "=" if term.operator == "!=" else term.operator
    if isinstance(values := column.values, CodedTexts):
        passes = np.any([_compare_texts(column, values, sign, value) for value in term.values], axis=0)
        return np.asarray(passes != (term.operator == "!="))
    passes = np.any([_compare_numbers(column, values, sign, value) for value in term.values], axis=0)
    return np.asarray(~passes & ~np.isnan(values) if term.operator == "!=" else passes)


def _searched(columns: UnitColumns) -> Iterable[tuple[UnitColumn, CodedTexts]]:
    for column in columns.all.values():
        if column.figure is None and column.key not in _NOT_SEARCHED and isinstance(column.values, CodedTexts):
            yield column, column.values


def _has_word(word: str, columns: UnitColumns) -> Mask:
    if word.startswith("#") and len(word) > 1:
        column, ids = next(iter(_searched(columns)))
        return np.asarray(np.any([_compare_texts(column, ids, "=", one) for one in word.split(",")], axis=0))
    passes = [_compare_texts(column, texts, CONTAINS, word) for column, texts in _searched(columns)]
    if word.casefold() in columns.flags:
        passes.append(columns.flags[word.casefold()])
    return np.asarray(np.any(passes, axis=0))


def _compare_texts(column: UnitColumn, texts: CodedTexts, sign: str, typed: str) -> Mask:
    if texts.vocabulary is STATES and sign == "=" and not any(map(_text_test(sign, typed), STATES.texts)):
        raise InputError(f"There is no state {quoted(typed)}. {_advice(typed, STATES.texts[1:])}")
    spellings = {typed.removeprefix("#") or typed if column.names_units else typed}
    if sign not in _ORDERINGS:
        spellings.add(typed)  # an id may itself start with "#"
    passing = [texts.vocabulary.passing((sign, one), _text_test(sign, one))[texts.codes] for one in spellings]
    return np.asarray(np.any(passing, axis=0))


def _text_test(sign: str, typed: str) -> Callable[[str], object]:
    folded = typed.casefold()
    if sign in _ORDERINGS:
        limit = natural_key(typed)
        return lambda text: text and _ORDERINGS[sign](natural_key(text), limit)
    if "*" in typed:
        pattern = re.sub(r"[\[?]", r"[\g<0>]", f"*{folded}*" if sign == CONTAINS else folded)
        fits = re.compile(translate(pattern)).match
        return lambda text: text and fits(text.casefold())
    return (lambda text: folded in text.casefold()) if sign == CONTAINS else (lambda text: folded == text.casefold())


def _compare_numbers(column: UnitColumn, values: Floats, sign: str, typed: str) -> Mask:
    """Compares numbers with one that was typed. A number equals what the table shows for it."""
    assert column.figure is not None
    if not typed and sign == "=":
        return np.isnan(values)
    try:
        number = float(typed.removesuffix(column.figure.unit))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{quoted(column.name)} holds numbers, and {quoted(typed)} is not one. {_example(column)}")
    is_whole = values == np.rint(values)
    is_same = np.abs(values - number) <= np.where(is_whole, 0, _FLOAT32_ERROR * abs(number))
    if sign in _ORDERINGS:
        return np.asarray(_ORDERINGS[sign](np.where(is_same, number, values), number))
    if (decimals := column.figure.decimals) is not None:
        return np.asarray(is_same | (np.round(values, decimals) == number))
    return np.asarray(is_same | (~is_whole & np.isclose(values, number, rtol=5e-6, atol=0)))


def _example(column: UnitColumn) -> str:
    name = _simplified(column.name) if " " in column.name else column.name
    if not isinstance(values := column.values, CodedTexts):
        return printable(f"For example: {name}>5")
    value = next((text for text in values.vocabulary.texts[1:2]), "value")[:40]
    return printable(f"For example: {name}=" + (f'"{value}"' if " " in value else value))


def _guess(typed: str, known: list[str]) -> str:
    """Returns a sentence that offers the known text that was probably meant, or "" if none is near."""
    by_folded = {text.casefold(): text for text in reversed(known[:_MOST_COMPARED]) if text}
    folded = typed.casefold()[:80]
    near = get_close_matches(folded, by_folded, n=1, cutoff=0.7)
    near = near or [text for text in reversed(by_folded) if len(folded) > 1 and folded in text]
    return f"Did you mean {quoted(by_folded[near[0]])}?" if near else ""


def _advice(typed: str, known: list[str]) -> str:
    is_listed = 0 < len(known) <= _FEW + 1
    return _guess(typed, known) or (printable(f"Choose from: {', '.join(known)[:300]}.") if is_listed else "")


def _hint(term: FilterTerm, names: dict[str, UnitColumn], columns: UnitColumns) -> str:
    """Returns a sentence about a term that no unit passes."""
    column = _find(names, term.name)
    if not term.operator:
        if column is not None:
            return f"{quoted(term.name)} is a column. {_example(column)}"
        if term.name.casefold() in columns.flags:
            return f"No unit is {term.name.casefold()}."
        if term.name.startswith("#"):
            return f"No unit has the id {quoted(term.name[1:])}."
        words = [text for one, texts in _searched(columns) if not one.names_units for text in texts.vocabulary.texts]
        if any(term.name.casefold() in word.casefold() for word in words[:_MOST_COMPARED]):
            return f"No unit matches {quoted(term.name)} at this time."
        return f"No unit matches {quoted(term.name)}. {_guess(term.name, [*words, *names])}".rstrip()
    assert column is not None
    advice = ""
    if not isinstance(values := column.values, CodedTexts):
        if column.figure is not None and not np.isnan(values).all():
            advice = f"It is from {column.figure.number(np.nanmin(values))} to {column.figure.text(np.nanmax(values))}."
    elif values.vocabulary is STATES:
        advice = "" if Given.STATES in columns.given else "This run logs no states."
    elif term.operator == "=" and not column.names_units:
        advice = _advice(term.values[0], values.vocabulary.texts[1:])
    return f"No unit has {printable(term.text[:80])}. {advice}".rstrip()
