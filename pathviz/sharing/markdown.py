"""A report as Markdown, for an issue or a chat."""

import re
from collections.abc import Iterator
from itertools import groupby

from pathviz.errors import printable
from pathviz.formats.file_kinds import FileKind
from pathviz.reports.markup import code_span, markdown_table
from pathviz.sharing.repeating import Download
from pathviz.sharing.report import Report
from pathviz.sharing.words import RunWords
from pathviz.timeline.mentions import mentions_in
from pathviz.timeline.timeline import Timeline

MARKDOWN_REPORT = FileKind("a pathviz report", "# pathviz report: ")
_MOST_FINDINGS, _MOST_LINES = 20, 12
_FILE_LETTERS = 24_000  # of all the files that are quoted; an issue on GitHub may have 65,536
# A word that could make a link, a mention, a tag, an emoji or emphasis. A lone "_" within a word makes none.
_ACTIVE_WORD = re.compile(
    r"(?<!\S)(?:\S*(?:[\\`*<>#@&|~$^]|\][(\[:]|(?<![^\W_])_|_(?![^\W_])|://|www\.|:\w+:|GH-\d)\S*)"
)
_BLOCK_START = re.compile(r"^(?:[-+=\[]|\d+[.)](?!\d))\S*")


def as_markdown(report: Report) -> str:
    diagnosis, timeline = report.diagnosis, report.runs[report.diagnosis.run].timeline
    circumstances = f" ({_text(timeline, diagnosis.circumstances)})" if diagnosis.circumstances else ""
    blocks = [f"# pathviz report: {_text(timeline, report.name)}", f"**{diagnosis.heading}**{circumstances}"]
    blocks += [_text(timeline, line) for line in (*diagnosis.lines, *diagnosis.units, diagnosis.comparison) if line]
    for run, words in zip(report.runs, report.words, strict=True):
        blocks += _run_blocks(run.timeline, words, _text(run.timeline, words.title) if report.runs[1:] else "The run")
    return "\n\n".join([*blocks, *_repetition_blocks(report)]) + "\n"


def _run_blocks(timeline: Timeline, words: RunWords, title: str) -> Iterator[str]:
    def listed(lines: list[str], most: int = _MOST_LINES) -> str:
        more = [f"and {len(lines) - most:,} more"] if len(lines) > most else []
        return "\n".join(f"- {_text(timeline, line)}" for line in [*lines[:most], *more])

    yield f"## {title}"
    yield from (_text(timeline, line) for line in (words.about, f"{words.facts}: {words.headline}.") if line)
    if words.findings:
        yield "\n".join(
            f"{one.number}. **{one.kind}** ({_text(timeline, one.circumstances)}): {_text(timeline, one.text)}"
            for one in words.findings[:_MOST_FINDINGS]
        )
    if len(words.findings) > _MOST_FINDINGS:
        yield f"Only the {_MOST_FINDINGS} most harmful are listed."
    if words.total_loss:
        yield from ("### Lost time", words.total_loss)
    for heading, rows in words.losses.items():
        cells = [(_text(timeline, row.text), f"{row.seconds:,.1f} s", f"{row.share:.0%}") for row in rows]
        yield markdown_table([(heading, "lost", "share"), *cells], "<>>")
    lists = {
        "Expectations": [f"{outcome}: {text}" for outcome, text in words.verdicts],
        "Given while it ran": [line.text for line in words.commands],
        "Bookmarks": [line.text for line in words.bookmarks],
        "Notes": words.notes,
    }
    for heading, lines in lists.items():
        if lines:
            yield from (f"### {heading}", listed(lines))


def _repetition_blocks(report: Report) -> Iterator[str]:
    repetition, timeline, room = report.repetition, report.runs[0].timeline, _FILE_LETTERS
    yield "## Repeat it"
    for command in repetition.commands:
        yield from (f"{command.purpose}:", _fenced(command.line, "sh"))
    yield from (_text(timeline, note) for note in repetition.notes)
    for download in repetition.downloads:
        if len(download.text) <= room:
            room -= len(download.text)
            yield _folded(download)
        else:
            yield f"`{download.name}` is too long to quote here. The HTML report has it."


def _folded(download: Download) -> str:
    summary = f"<summary><code>{download.name}</code>: {download.about}</summary>"
    return f"<details>{summary}\n\n{_fenced(download.text.rstrip(), download.name.rpartition('.')[2])}\n\n</details>"


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _text(timeline: Timeline, text: str) -> str:
    """Returns a text with its units as code, since "#35" would link to an issue. So is any word that Markdown obeys."""
    text = printable(text).strip()
    is_code = [False] * len(text)
    for start, end, _ in mentions_in(timeline, text):
        is_code[start:end] = [True] * (end - start)
    rest = "".join("x" if flag else letter for letter, flag in zip(text, is_code, strict=True))
    for word in (*_ACTIVE_WORD.finditer(rest), *_BLOCK_START.finditer(rest)):
        is_code[word.start() : word.end()] = [True] * len(word[0])
    runs = (
        (flag, "".join(letter for letter, _ in part))
        for flag, part in groupby(zip(text, is_code, strict=True), lambda pair: pair[1])
    )
    return "".join(code_span(part) if flag else part for flag, part in runs)
