"""Takes the author's folders and user name out of the texts that a report passes on."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# A user's home folder. The name may have spaces if the path goes on after it.
_HOME = re.compile(r"(?:[A-Za-z]:)?[/\\]+(?:Users[/\\]+[^/\\\n\"]{1,64}(?=[/\\])|(?:home|Users)[/\\]+[^/\\\s\"']+)")
# A path from the root of a disk, a share or a home folder, up to its last part. In a URL or a unit's id it is none.
_FOLDERS = re.compile(r"(?:file://|(?<![\w.:/\\#]))(?:[A-Za-z]:|~\w*)?[/\\]+(?:[^/\\\s\"']+[/\\]+)+(?=[^/\\\s])")


def without_folders(text: str, files: Iterable[Path | None] = ()) -> str:
    """Returns the text with each absolute path cut down to its last part.

    The folders of `files` are known, so they are taken out even if their names have spaces.
    """
    folders = [file.absolute().parent for file in files if file is not None]
    with suppress(OSError, RuntimeError):
        folders += [Path.cwd(), Path.home()]
    for folder in sorted((str(one) for one in folders if one.name), key=len, reverse=True):
        text = re.sub(rf"(?<![\w#]){re.escape(folder)}(?![\w-])(?:[/\\](?:[^/\\\s]+[/\\])*)?", "", text)
    return _FOLDERS.sub("", _HOME.sub("~", text))
