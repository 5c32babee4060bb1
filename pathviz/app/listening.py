"""The window's side of `pathviz listen`."""

from dataclasses import dataclass
from time import strftime

from pathviz.app.request import Branch, OpenedFile
from pathviz.errors import printable
from pathviz.formats.rules import Rules
from pathviz.formats.trace.trace import Trace
from pathviz.scenario.commands import Action, GiveOrder, Move
from pathviz.sources.game.links import GameLink, TraceLink
from pathviz.sources.game.listener import Listener
from pathviz.sources.game.source import GameSource
from pathviz.sources.opening import Settings
from pathviz.sources.source import overlays_of
from pathviz.timeline.event_text import plain_id
from pathviz.timeline.timeline import Timeline


@dataclass(frozen=True, eq=False, kw_only=True)
class Waiting(OpenedFile):
    """An empty run, which is shown until a game's arrives."""

    listener: Listener

    def next_run(self) -> Branch | None:
        if not self.listener.arrivals:
            return None
        feed = self.listener.arrivals.popleft()
        feed.overlays = overlays_of(feed.trace)
        reading = OpenedFile(feed.trace, rules=self.rules)
        return Branch(feed, self.listener.link.name, Settings(), reading, title=f"the run of {strftime('%H:%M:%S')}")

    def describe(self, feed: GameSource) -> None:
        link = self.listener.link
        if not feed.is_over:
            status = "Live. Pausing, stepping, orders and sliders go to the game." if feed.game else "Live."
        else:
            status = "This run has ended." + f" {invitation(link)}" * (not self.listener.is_connected)
        feed.about = f"{feed.trace.about} {status}".strip()


def invitation(link: TraceLink) -> str:
    if isinstance(link, GameLink):
        return f"Waiting for a game to connect to {link.host}, port {link.port}."
    return f"Waiting for {printable(str(link.name))} to be written."


def waiting_for(listener: Listener, rules: Rules) -> Waiting:
    about = f"{invitation(listener.link)} To get a logger for it, run: pathviz logger"
    return Waiting(Trace.blank(listener.link.name, about), rules=rules, listener=listener)


def send_order(game: GameLink, timeline: Timeline, action: Action) -> bool:
    """False if it is not one that a game takes."""
    if not isinstance(action, GiveOrder) or not isinstance(action.task, Move) or isinstance(action.units, str):
        return False
    goal = [float(f"{part:.10g}") for part in timeline.space.to_world(*action.task.to)]
    for unit in action.units:
        game.send("order", id=plain_id(timeline.roster[unit].name), goal=goal)
    return True
