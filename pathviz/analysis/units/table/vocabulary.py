"""The distinct texts of a column. A column holds only their codes, so sorting and filtering it is array work."""

import re
from collections.abc import Callable, Hashable, Iterable

import numpy as np

from pathviz.records import Array, Ints, Mask

_DIGITS, _NEGATIVE = re.compile(r"0*([0-9]+)"), re.compile(r"-[0-9]{1,30}")
_MOST_TESTS = 8  # whose results are kept


def natural_key(text: str) -> str:
    """Returns a key that sorts "unit2" before "Unit10", and -5 before -1."""
    if text.startswith("-") and _NEGATIVE.fullmatch(text):
        return f"-{10**31 + int(text)}"
    if text.isascii() and text.isdigit() and text[0] != "0":  # most ids, at a tenth of the cost
        return f"0{chr(len(text))}{text}"
    return _DIGITS.sub(lambda number: f"0{chr(len(number[1]))}{number[1]}", text.casefold())


class Vocabulary:
    """A list of distinct texts that only grows, so a code stays valid. Code 0 is the empty text.

    What is worked out for each text is kept, since a run may have a million ids. Any number of threads may read, while
    one at a time adds.
    """

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.texts, self._codes = [""], {"": 0}
        self._keys: list[str] = []
        self._ranks = np.zeros(0, np.int64)
        self._passed: dict[Hashable, Mask] = {}
        self.codes_of(texts)

    def codes_of(self, texts: Iterable[str]) -> Ints:
        """Returns the code of each text, and adds those that are new."""
        codes = []
        for text in texts:
            if (code := self._codes.get(text)) is None:
                self.texts.append(text)
                code = self._codes[text] = len(self.texts) - 1
            codes.append(code)
        return np.array(codes, np.int64)

    def ranks(self) -> Array:
        """Returns each text's place in natural order, by its code."""
        if len(ranks := self._ranks) < len(self.texts):
            keys = self._keys
            keys = self._keys = keys + [natural_key(text) for text in self.texts[len(keys) :]]
            order = [*np.argsort(ranks).tolist(), *range(len(ranks), len(keys))]  # nearly sorted, which is quick
            order.sort(key=keys.__getitem__)
            ranks = self._ranks = np.argsort(order)
        return ranks

    def passing(self, name: Hashable, test: Callable[[str], object]) -> Mask:
        """Returns whether each text passes a test, by its code. Equal names must stand for the same test."""
        kept = self._passed
        passed = kept.get(name, np.zeros(0, bool))
        if new := self.texts[len(passed) :]:
            passed = np.append(passed, np.array([bool(test(text)) for text in new], bool))
            self._passed = dict([*kept.items()][-_MOST_TESTS:]) | {name: passed}
        return passed
