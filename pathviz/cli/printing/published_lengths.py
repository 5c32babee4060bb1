"""Compares the lengths that `pathviz path` found with those that a `.scen` file gives."""

from collections.abc import Sequence

from pathviz.formats.movingai import PublishedQuery

_MOST_DIFFERENCES = 10

Answers = Sequence[tuple[PublishedQuery, float | None]]


def wrong_answers(pairs: Answers, promises_shortest: bool = True) -> list[int]:
    """Returns the queries for which a search misses a published path, or breaks its promise of the shortest one."""
    return [
        number
        for number, (query, length) in enumerate(pairs)
        if query.has_length and (length is None or (promises_shortest and not query.agrees_with(length)))
    ]


def print_comparison(pairs: Answers, wrong: list[int], seconds: float, promises_shortest: bool = True) -> None:
    """Prints the wrong answers and the totals. A search that need not be shortest also gets its length ratios."""
    found = [(query, length) for query, length in pairs if length is not None]
    agreements = [query.agrees_with(length) for query, length in found if query.has_length]
    for query, length in (pairs[number] for number in wrong[:_MOST_DIFFERENCES]):
        answer = "no path" if length is None else f"length {length:.5f}"
        print(f"{query.start} to {query.goal}: {answer}, published as {query.length:.8g}")
    totals = [f"{sum(agreements)} have the published length", f"{agreements.count(False)} differ"]
    totals.append(f"{len(pairs) - len(found)} have no path")
    if len(agreements) < len(found):
        totals.append(f"{len(found) - len(agreements)} have no published length to compare with")
    print(f"{len(pairs)} queries in {seconds:.2f} s: {', '.join(totals)}")
    if not promises_shortest and (ratios := [length / query.length for query, length in found if query.length > 0]):
        mean = sum(ratios) / len(ratios)
        print(f"Lengths are {min(ratios):.3f} to {max(ratios):.3f} times the published ones, and {mean:.3f} on average")
