"""Finds two peers that disagree after a desync, and the first difference between their recordings."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from pathviz.analysis.diff.divergence import Divergence, TimelineComparer
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.match import Match
from pathviz.sources.desync import explain_hash_difference


class Desync(NamedTuple):
    peers: tuple[int, int]
    recordings: tuple[Recording, Recording]
    first: Divergence | None


def desync_of(match: Match) -> Desync | None:
    """Returns the desync of a match that has ended, or None if the peers stayed in sync."""
    digests = next(filter(None, (peer.session.digests for peer in match.peers.values())), None)
    if digests is None:
        return None
    a, b = peers_to_compare(digests)
    return desync_between((a, b), match.peers[a].game.recording, match.peers[b].game.recording)


def peers_to_compare(digests: Mapping[int, bytes]) -> tuple[int, int]:
    """Returns a peer that has the most common hash, and a peer that has another hash."""
    usual = Counter(digest for _, digest in sorted(digests.items())).most_common()[0][0]
    a, b = (min(peer for peer, digest in digests.items() if (digest == usual) is agrees) for agrees in (True, False))
    return a, b


def desync_between(peers: tuple[int, int], ours: Recording, theirs: Recording) -> Desync:
    first = TimelineComparer(ours.timeline, theirs.timeline).advance(min(ours.timeline.end, theirs.timeline.end))
    return Desync(peers, (ours, theirs), first and explain_hash_difference(first, ours, theirs))
