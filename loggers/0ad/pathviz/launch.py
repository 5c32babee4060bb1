"""Starts 0 A.D. with the pathviz mod, and passes what the mod prints to the viewer and to files. MIT licence.

    python3 launch.py                                         # play, and watch in `pathviz listen`
    python3 launch.py --file run.jsonl -replay=commands.txt   # options with one dash are the game's

A simulation script can only print, which is why the mod needs this. It uses only Python's standard library.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from pathviz_logger import PORT, Logger

MOD_FOLDER = Path(__file__).absolute().parent

_HEADER: dict[str, Any] = {
    "plane": "xz",
    "flip": True,
    "length_unit": "m",
    "collision": "soft",
    "columns": ["id", "x", "z", "facing", "actual_x", "actual_z"],
    "setting_names": {"speed": "Speed", "radius": "Clearance"},
}
_PIECE = re.compile(rb"(.*?)@pathviz([+.]) (.*?)\r?\n", re.DOTALL)  # "+" says that more of the message follows
_SECOND_SIMULATION = ("-serializationtest", "-rejointest")  # options with which the mod would report two at once
_PAUSED_POLL_SECONDS, _QUIT_SECONDS = 0.02, 5


class LaunchError(Exception):
    """Something that the user can put right."""


class MatchRelay:
    """Gives each turn to a logger. Every match of a session gets a logger and a file of its own."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._logger = self._open(options.file)  # now, so that a bad path is reported before the game starts
        self.matches = 0

    def take(self, turn: dict[str, Any]) -> None:
        if turn["is_first"]:
            self._begin_match()
        for event in turn["events"]:
            self._log(event.pop("e"), event)
        for row in turn["rows"]:
            self._logger.move(*row)
        self._logger.frame(turn["t"])

    def wait_while_paused(self) -> None:
        """Reads no more while the viewer is paused. The game then stops at a print, once the pipe is full."""
        self._logger.poll()
        while not self._logger.may_tick():
            time.sleep(_PAUSED_POLL_SECONDS)
            self._logger.poll()

    def close(self) -> None:
        self._logger.close()

    def _begin_match(self) -> None:
        self.matches += 1
        if self.matches > 1:
            self._logger.close()
            self._logger = self._open(_unused_name(self._options.file) if self._options.file else None)

    def _open(self, file: Path | None) -> Logger:
        options = self._options
        crash_file = options.crash_file if options.crash_seconds > 0 else None
        if crash_file:
            crash_file.parent.mkdir(parents=True, exist_ok=True)
        outputs = {"file": file, "port": options.port, "crash_file": crash_file, "crash_seconds": options.crash_seconds}
        return Logger("0 A.D.", **outputs, **_HEADER)

    def _log(self, kind: str, keys: dict[str, Any]) -> None:
        logger = self._logger
        if kind == "map":
            logger.map(**keys)
        elif kind == "tiles":
            x, y = keys["at"]
            logger.tiles(x, y, keys["rows"])
        elif kind == "build":
            logger.build(keys.pop("id"), *keys.pop("rect"), **keys)
        elif kind == "demolish":
            logger.demolish(keys["id"])
        elif kind == "spawn":
            logger.spawn(keys.pop("id"), *keys.pop("at"), **keys)
        elif kind == "remove":
            logger.remove(keys["id"])
        else:
            logger.unit(keys.pop("id"), kind, **keys)


def main() -> int:
    options, game_options = _parser().parse_known_args()
    try:
        with tempfile.TemporaryDirectory(prefix="pathviz-") as folder:
            return _run([_find_game(options.game), *_with_mod(game_options, Path(folder))], options)
    except LaunchError as error:
        _say(str(error))
    except OSError as error:
        _say(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    return 2


def _parser() -> argparse.ArgumentParser:
    about = "Starts 0 A.D. with the pathviz mod. Any other option goes to the game."
    # Only "--help", since argparse would take the game's -hashtest-full for -h.
    parser = argparse.ArgumentParser(description=about, allow_abbrev=False, add_help=False)
    add = parser.add_argument
    add("--help", action="help", help="show this")
    add("--file", type=Path, help="also write the whole match to this trace")
    add("--port", type=_port, default=PORT, help="the viewer's port on this machine, or 0 for none (%(default)s)")
    add("--seconds", type=float, default=math.inf, help="close the game after this much game time")
    add("--crash-file", type=Path, default=_log_folder() / "pathviz.jsonl", help="for the last minutes (%(default)s)")
    add("--crash-seconds", type=float, default=120, help="the least time in the crash file, or 0 for none (120)")
    add("--game", default="pyrogenesis", help="the game's program (%(default)s)")
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _log_folder() -> Path:
    """Returns the folder of the game's own logs."""
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/0ad/logs"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "0ad/logs"


def _find_game(name: str) -> str:
    if game := shutil.which(name) or shutil.which(name, path="/usr/games"):
        return game
    raise LaunchError(f'There is no program "{name}". Give the path of 0 A.D.\'s pyrogenesis with --game.')


def _with_mod(game_options: list[str], temporary_folder: Path) -> list[str]:
    """Returns the game's options, with the mod switched on."""
    options = []
    for option in game_options:
        name, _, value = option.partition("=")
        if name in _SECOND_SIMULATION:
            raise LaunchError(f"{name} runs a second simulation, which the mod cannot tell from the first.")
        is_replay = name == "-replay"
        options.append(
            f"-replay={_replay_with_mod(Path(value).expanduser(), temporary_folder)}" if is_replay else option
        )
    if not any(option.startswith("-mod=") for option in options):
        options.append("-mod=public")
    ours = f"-mod={MOD_FOLDER.name}"
    return options if ours in options else [*options, ours]


def _replay_with_mod(replay: Path, temporary_folder: Path) -> Path:
    """Returns a copy of a replay that lists the mod, since -replay loads only the mods that the replay lists."""
    replay = replay / "commands.txt" if replay.is_dir() else replay
    first_line, _, turns = replay.read_bytes().partition(b"\n")
    try:
        match = json.loads(first_line.removeprefix(b"start "))
        others = [mod for mod in match["mods"] if mod["mod"] != MOD_FOLDER.name]
    except (ValueError, LookupError, TypeError):
        raise LaunchError(f'{replay}:1: this is not a replay of 0 A.D., which begins with "start".') from None
    about = json.loads((MOD_FOLDER / "mod.json").read_bytes())
    ours = {key: about[key] for key in ("name", "version", "ignoreInCompatibilityChecks")}
    match["mods"] = [*others, {"mod": MOD_FOLDER.name, **ours}]
    copy = temporary_folder / "commands.txt"
    copy.write_bytes(b"start " + json.dumps(match).encode() + b"\n" + turns)
    return copy


def _run(command: list[str], options: argparse.Namespace) -> int:
    """Returns the game's exit status, or 0 if it was closed at --seconds."""
    relay = MatchRelay(options)
    try:
        with subprocess.Popen(command, stdout=subprocess.PIPE) as game:
            try:
                if _pass_on(game.stdout or (), relay, options.seconds):
                    return 0
                status = game.wait()
            finally:
                _close(game)
    finally:
        relay.close()
    if not relay.matches:
        _say(f"The mod reported no match. If one was played, is {MOD_FOLDER} in the game's folder of mods?")
    elif status and options.crash_seconds > 0:
        _say(f"The game ended with status {status}. Its last minutes are in {options.crash_file}.")
    return status if status >= 0 else 128 - status


def _pass_on(lines: Iterable[bytes], relay: MatchRelay, seconds: float) -> bool:
    """Passes on turns until the game ends. Returns True if it stopped sooner, at this game time."""
    is_in_step = True  # a turn has only what has changed, so none can be used after one that is lost
    for text in _messages(lines):
        try:
            message = json.loads(text)
            if "error" in message:
                if seconds < math.inf:
                    raise LaunchError(f"The mod has stopped, so it cannot count --seconds: {message['error']}")
                _say(f"The mod has stopped, and the game goes on without it: {message['error']}")
                continue
            if is_in_step := is_in_step or message["is_first"]:
                relay.take(message)
            if message["t"] >= seconds:
                return True
        except (ValueError, LookupError, TypeError, OSError) as error:
            _say(f"A turn could not be passed on, so the trace of this match ends here: {error}")
            is_in_step = False
        relay.wait_while_paused()
    return False


def _messages(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Yields the mod's messages, joined from their pieces, and prints the game's other output."""
    pieces: list[bytes] = []
    for line in lines:
        piece = _PIECE.fullmatch(line)
        if other := piece[1] if piece else line:
            sys.stdout.buffer.write(other)
            sys.stdout.buffer.flush()
        if piece:
            pieces.append(piece[3])
            if piece[2] == b".":
                yield b"".join(pieces)
                pieces.clear()


def _close(game: subprocess.Popen[bytes]) -> None:
    game.terminate()
    try:
        game.communicate(timeout=_QUIT_SECONDS)  # it may print as it quits
    except subprocess.TimeoutExpired:
        game.kill()


def _unused_name(file: Path) -> Path:
    names = (file.with_name(f"{file.stem}-{number}{file.suffix}") for number in count(2))
    return next(name for name in names if not name.exists())


def _say(text: str) -> None:
    print(f"pathviz: {text}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
