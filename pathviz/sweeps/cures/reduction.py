"""Reduces a list of changes that cures to a few of them that still do."""

from collections.abc import Callable, Sequence


def fewest(names: Sequence[str], cures: Callable[[Sequence[str]], bool], kept: Sequence[str] = ()) -> list[str]:
    """Returns those of `names` that are needed. All of them with `kept` must cure, and `kept` alone must not.

    It halves the list, so k changes among n are found in about 2k·log2(n/k) tests. It prefers the earlier names.
    """
    if len(names) == 1:
        return [*names]
    front, back = names[: len(names) // 2], names[len(names) // 2 :]
    if cures([*kept, *front]):
        return fewest(front, cures, kept)
    of_back = fewest(back, cures, [*kept, *front])
    if cures([*kept, *of_back]):
        return of_back
    return [*fewest(front, cures, [*kept, *of_back]), *of_back]
