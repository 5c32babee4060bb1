"""Splits the text of a filter into its terms. `filtering.py` gives them their meaning.

archer state=waiting,failed late > 5 -why~"is blocked" or #35
------ -------------------- -------- -----------------    ---
a word        three comparisons, the last negated         another choice
"""

import re
from collections.abc import Callable
from typing import NamedTuple

MOST_LETTERS = 1000
CONTAINS = "~"
_SPELLINGS = {"==": "=", "<>": "!=", "=>": ">=", "=<": "<=", ":": CONTAINS}
_QUOTED = r'"[^"]*"?|(?<!\w)\'[^\']*\'?'  # an unclosed quote runs to the end, since the user is still typing
_TERM = re.compile(
    rf"""(?P<negation>!(?!=)|-(?![\d\s]|$))?
    (?P<name>\#?(?:{_QUOTED})|[^\s=<>~:!"]*)
    (?:\s*(?P<operator>[=<>!]=|<>|=>|=<|[=<>~:])
       (?:\s+(?![^\s=<>~!"]*(?:[=<>~]|!=)))?
       (?P<value>(?:{_QUOTED}|,\s+|[^\s"])*)
    |(?P<rest>[^\s"]*))""",
    re.VERBOSE,
)
_VALUE = re.compile(rf'(?:{_QUOTED}|[^,\s"])+')


class FilterTerm(NamedTuple):
    text: str  # as it was typed
    name: str  # of a column, or a plain word
    operator: str = ""  # none for a plain word
    values: tuple[str, ...] = ()  # any of which will do
    is_negated: bool = False


def parse_filter(text: str, is_column: Callable[[str], bool]) -> list[list[FilterTerm]]:
    """Returns the choices that "or" separates. A unit must pass all the terms of any one choice."""
    choices: list[list[FilterTerm]] = [[]]
    is_after_not = False
    for match in _TERM.finditer(text[:MOST_LETTERS]):
        typed, word = match[0].strip(), match[0].strip().lower()
        if word in ("or", "|", "||"):
            choices.append([])
        elif word == "not":
            is_after_not = True
        elif word not in ("", "and", "&", "&&", "!", "-", ","):
            term = _term(match, typed, is_column)
            choices[-1].append(term._replace(is_negated=term.is_negated != is_after_not))
            is_after_not = False
    return [terms for terms in choices if terms]


def _term(match: re.Match[str], typed: str, is_column: Callable[[str], bool]) -> FilterTerm:
    name, operator, is_negated = _unquoted(match["name"]), match["operator"], bool(match["negation"])
    if not operator:
        return FilterTerm(typed, name + match["rest"].rstrip(","), is_negated=is_negated)
    if operator == ":" and not is_column(name):  # an id such as "squad:3"
        return FilterTerm(typed, typed[is_negated:], is_negated=is_negated)
    values = tuple(_unquoted(value) for value in _VALUE.findall(match["value"]))
    return FilterTerm(typed, name, _SPELLINGS.get(operator, operator), values, is_negated)


def _unquoted(text: str) -> str:
    if text.startswith("#"):  # the id #"Scout 7"
        return "#" + _unquoted(text[1:])
    return text[1:].removesuffix(text[0]) if text.startswith(('"', "'")) else text
