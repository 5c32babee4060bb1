"""A participant with no window. It prints the log, reads typed lines, and leaves when the scenario ends."""

import argparse
import json
import os
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels
from pathviz.cli.options.value_types import numbers, positive_number
from pathviz.cli.printing.divergences import as_text
from pathviz.errors import InputError, printable, quoted, suggestion
from pathviz.formats.text import ANY_ENCODING
from pathviz.multiplayer.lockstep.turn_log import TURNS_AHEAD
from pathviz.multiplayer.rooms import orders
from pathviz.multiplayer.rooms.messages import FASTEST, SLOWEST
from pathviz.multiplayer.rooms.options import RoomOptions
from pathviz.multiplayer.rooms.quic.participant import Participant
from pathviz.multiplayer.rooms.room import Room
from pathviz.scenario.commands import GiveOrder, Move, SetParameters
from pathviz.scenario.parameters import parse_value
from pathviz.testing.suite.runner import command_line
from pathviz.timeline.remarks import LONGEST_REMARK

CONSOLE_COMMANDS = {
    "play": "play, or start the room",
    "pause": "pause",
    "step": "step a tick",
    "seek T": "go to a time",
    "speed X": f"from 1/{1 / SLOWEST:g} to {FASTEST:g}",
    "move GROUP X,Y": "give an order",
    "set NAME=VALUE": "change a parameter",
    "mark X,Y TEXT": "put a marker on the map",
    "who": "print the participants and the latency matrix",
    "save": "as the host, save the room on its server",
    "end": "as the host, end the room for everyone",
    "leave": "leave it to the others",
}


class Console:
    def __init__(self, options: RoomOptions, as_json: bool, start_with: int | None) -> None:
        load_kernels()
        self._participant, self._as_json, self._start_with = Participant(options), as_json, start_with
        self._typed = deque[str]()
        self._shown = 0
        self._has_invited = options.content is None and options.listen is None

    def run(self) -> Exit:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        threading.Thread(target=self._read_input, name="input", daemon=True).start()
        with suppress(KeyboardInterrupt):
            while not self._participant.is_over:
                time.sleep(0.05)
                self._print_log()
                if self._participant.is_in and self._participant.room is not None:
                    self._update(self._participant.room)
        self._participant.leave()
        self._print_log()
        return self._report()

    def _read_input(self) -> None:
        """Reads standard input unbuffered, since Python cannot exit while a thread holds a buffered stream's lock."""
        with suppress(OSError, ValueError, AttributeError), os.fdopen(os.dup(sys.stdin.fileno()), "rb", 0) as stream:
            while line := stream.readline(4 * LONGEST_REMARK):
                self._typed.append(line.decode(ANY_ENCODING).strip())

    def _print(self, text: str) -> None:
        print(text, file=sys.stderr if self._as_json else sys.stdout, flush=True)

    def _print_log(self) -> None:
        participant = self._participant
        if (
            not self._has_invited
            and participant.room is not None
            and (invitation := participant.invitation) is not None
        ):
            self._has_invited = True
            self._print(str(invitation))
            is_local = invitation.address.is_loopback and not participant.server
            only_here = " Only this machine can connect; see --listen." if is_local else ""
            print(f"That is the invitation, for pathviz join.{only_here}", file=sys.stderr, flush=True)
        for line in participant.log.after(self._shown) if self._has_invited else ():
            self._shown = line.number
            self._print(f"{'' if line.time is None else f'{line.time:.2f} s':>10}  {line.text}")

    def _update(self, room: Room) -> None:
        state, ending = room.game.state, room.game.ending
        is_full = self._start_with is not None and len(state.members) >= self._start_with
        if is_full and room.is_host and not state.has_started and not room.pending and not room.why_not_start():
            room.outbox.append(orders.Play())
        while self._typed:
            try:
                self._run_line(room, self._typed.popleft())
            except (InputError, argparse.ArgumentTypeError) as error:
                print(error, file=sys.stderr, flush=True)
        if ending is not None and room.game.turns > ending[0] + 2 * TURNS_AHEAD:  # the last hashes have been compared
            self._participant.leave()

    def _run_line(self, room: Room, line: str) -> None:
        word, _, rest = line.partition(" ")
        match word, rest.split():
            case "/who", []:
                self._print("\n".join(_matrix(room)))
            case "/save", [] if self._participant.server is not None:
                self._participant.save()
            case "/save", []:
                raise InputError("Only a server keeps saves. --record keeps the run here.")
            case "/leave", []:
                self._participant.leave()
            case "/help", _:
                self._print(
                    "\n".join(
                        ["Any other line is chat.", *(f"/{form:16}{does}" for form, does in CONSOLE_COMMANDS.items())]
                    )
                )
            case _ if line:
                order = _order_for(room, word, rest.strip()) if line[0] == "/" else orders.Say(line[:LONGEST_REMARK])
                room.outbox.append(order)

    def _report(self) -> Exit:
        participant, room, evidence = self._participant, self._participant.room, self._participant.evidence
        if participant.crash:
            raise RuntimeError(participant.crash)
        if room is None:
            raise InputError(participant.error) if participant.error else KeyboardInterrupt
        game, first = room.game, evidence and evidence.desync and evidence.desync.first
        facts: dict[str, Any] = {
            "peer": room.me,
            "ticks": game.run.sim.tick,
            "hash": game.run.sim.digest().hex(),
            "finished": game.ending is not None and not evidence,
            "error": participant.error or None,
            "desync": evidence and {"first": first and first.as_json(), "files": [*map(str, evidence.files)]},
        }
        if evidence is not None:
            self._print(
                "The room is out of sync." + (f" It first differs at {as_text(first, evidence.names)}" if first else "")
            )
            words = ["pathviz", str(evidence.files[0]), *(f"--compare={file}" for file in evidence.files[1:])]
            self._print(f"To see it: {printable(command_line([*words, '--time', f'{first.time if first else 0:g}']))}")
        if participant.error:
            print(participant.error, file=sys.stderr)
        print(json.dumps(facts) if self._as_json else "Left at tick {ticks}, on hash {hash}.".format(**facts))
        return Exit.CHECK_FAILED if evidence or participant.error else Exit.SUCCESS


def _order_for(room: Room, word: str, rest: str) -> orders.RoomOrder:
    plain: dict[str, orders.RoomOrder] = {
        "/play": orders.Play(),
        "/pause": orders.Pause(),
        "/step": orders.StepTicks(1),
        "/end": orders.Close(),
    }
    match word, rest.split():
        case _, [] if word in plain:
            return plain[word]
        case "/seek", [when]:
            return orders.Seek(positive_number(0, 1e8)(when) * room.game.run.scenario.tick_rate)
        case "/speed", [speed]:
            return orders.SetSpeed(positive_number(SLOWEST, FASTEST)(speed))
        case "/move", [_, *_, place]:
            return orders.Do.of([GiveOrder(rest.removesuffix(place).strip(), Move(_point(place)))])
        case "/set", [_, *_] if "=" in rest:
            name, _, value = (part.strip() for part in rest.partition("="))
            return orders.Do.of([SetParameters(((name, parse_value(name, value)),))])
        case "/mark", [place, *_]:
            return orders.Say(rest.removeprefix(place).strip()[:LONGEST_REMARK], _point(place))
    forms = {form.split()[0]: form for form in CONSOLE_COMMANDS}
    if word[1:] in forms:
        raise InputError(f"It is /{forms[word[1:]]}")
    raise InputError(f"There is no {quoted(word)}. {suggestion(word, (f'/{name}' for name in forms))}")


def _point(text: str) -> tuple[float, float]:
    x, y = numbers("X,Y")(text)
    return x, y


def _matrix(room: Room) -> list[str]:
    def text(peer: int, to: int) -> str:
        cell = room.cell(peer, to)
        return "" if peer == to else "-" if cell.ms is None else f"{cell.ms:.0f}{'r' if cell.relayed else ''}"

    state = room.game.state
    lines = [f"{'ping, ms':40}" + "".join(f"{peer:>7}" for peer in state.members)]
    for peer, member in state.members.items():
        title = f"{peer} {member.name}{' (host)' if peer == state.host else ''}"
        lines.append(f"{title:40}" + "".join(f"{text(peer, to):>7}" for to in state.members))
    return lines
