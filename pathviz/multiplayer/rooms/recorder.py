"""Saves a room's run to the participant's own file. Each scenario that the host picks gets a new file."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

from pathviz.errors import InputError
from pathviz.formats.output import Output, unused_name
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.rooms.game import SharedGame
from pathviz.multiplayer.rooms.log import LogKind, RoomLog


class RoomRecorder:
    def __init__(self, path: Output) -> None:
        self._path, self._writer = path, ThreadPoolExecutor(1, "room recorder")  # one thread keeps the order
        self._later_paths = (path.with_stem(f"{path.stem}-{number}") for number in count(2))

    def save(self, game: SharedGame) -> None:
        for recording in game.replaced_recordings:
            self._writer.submit(_write, recording, self._path, game.log)
            self._path = unused_name(next(path for path in self._later_paths if not path.exists()))
            game.log.add(LogKind.NOTICE, f"From here on, your recording is {self._path.name}.")
        game.recorder.flush()
        self._writer.submit(_write, game.recorder.recording, self._path, game.log)

    def close(self, game: SharedGame | None) -> None:
        if game is not None:
            self.save(game)
        self._writer.shutdown()


def _write(recording: Recording, path: Output, log: RoomLog) -> None:
    try:
        save_recording(recording, path)
    except InputError as error:
        log.add(LogKind.REFUSAL, str(error), topic="record")
