"""Participants for the tests of rooms: on threads of this process, or as processes of their own."""

import json
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

from pathviz.multiplayer.rooms import orders
from pathviz.multiplayer.rooms.options import RoomOptions
from pathviz.multiplayer.rooms.quic.participant import Participant
from pathviz.scenario.commands import GiveOrder, Move
from pathviz.sources.opening import open_file


def until(condition, explain=lambda: "", seconds=90):
    """The limit is only so that a failure ends."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)
    return found


def move(group, x, y):
    return orders.Do.of([GiveOrder(group, Move((x, y)))])


class Guest(Participant):
    @property
    def game(self):
        return self.room.game

    @property
    def text(self):
        return "\n".join([*(line.text for line in self.log.after(0)), self.error, self.crash])

    @property
    def names(self):
        return [member.name for member in self.game.state.members.values()]

    def give(self, *given):
        self.room.outbox.extend(given)

    def hears(self, text):
        return until(lambda: text in self.text, lambda: self.text)

    def settled(self):
        until(lambda: self.is_in or self.is_over)
        assert self.is_in, self.text
        return self

    def refusal(self):
        until(lambda: self.is_over)
        return self.error

    def start(self):
        until(lambda: not self.room.why_not_start() and self.room.epoch.session.log.next)
        self.give(orders.Play())
        self.hears("started the room")


class Company:
    def __init__(self):
        self.guests, self.programs = [], []

    def visit(self, name, **plan):
        self.guests.append(Guest(RoomOptions(name, **plan)))
        return self.guests[-1]

    def host(self, scenario="head-on", name="Ana", **plan):
        return self.visit(name, content=replace(open_file(scenario), duration=3600), **plan).settled()

    def join(self, invitation, name, **plan):
        return self.visit(name, invitation=invitation, **plan).settled()

    def run(self, *words, within=(), **options):
        self.programs.append(Program([*within, sys.executable, "-m", "pathviz", *map(str, words)], **options))
        return self.programs[-1]

    def close(self):
        for program in self.programs:
            program.kill()
        for guest in self.guests:
            guest.leave(waits=False)
        for guest in self.guests:
            guest.wait()
        assert [guest.crash for guest in self.guests if guest.crash] == []
        assert [program.text for program in self.programs if "Traceback" in program.text] == []


def agreed(*guests):
    """The game's hash, once all are paused at the same place and have compared it."""
    guests[0].give(orders.Pause(), orders.Say(mark := f"mark {time.monotonic()}"))
    for guest in guests:
        guest.hears(mark)
    turns = [guest.game.turns for guest in guests]
    until(lambda: all(guest.game.turns > before + 2 for guest, before in zip(guests, turns, strict=True)))
    [digest] = {guest.game.digest() for guest in guests}
    return digest


class Program:
    def __init__(self, command, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process, self.lines = subprocess.Popen(command, encoding="utf-8", **pipes, **options), []
        self._reader = threading.Thread(target=lambda: [self.lines.append(line) for line in self.process.stdout])
        self._reader.start()

    @property
    def text(self):
        return "".join(self.lines)

    def says(self, pattern, seconds=90):
        until(lambda: re.search(pattern, self.text) or not self._reader.is_alive(), lambda: self.text, seconds)
        found = re.search(pattern, self.text)
        assert found, self.text
        return found[0]

    @property
    def invitation(self):
        return self.says(r"pathviz://\S+(?=\n)")

    def type(self, *lines):
        print(*lines, sep="\n", file=self.process.stdin, flush=True)

    def result(self, seconds=90):
        self.process.wait(seconds)
        self._reader.join()
        return json.loads(self.says(r"(?m)^\{.*\}$")) | {"status": self.process.returncode}

    def kill(self):
        self.process.kill()
        self._reader.join()
        with suppress(BrokenPipeError), self.process:
            pass
