"""A report as one HTML page that needs no other file.

All its words are in the HTML, so they can be read with scripts off. Users' text reaches the page in two ways only:
escaped by `_Page.text`, or within the packed data, which the scripts put into the page as text nodes.
"""

import base64
import hashlib
import zlib
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template

from pathviz import limits
from pathviz.errors import printable
from pathviz.sharing.packing import packed
from pathviz.sharing.page_data import PageData
from pathviz.sharing.repeating import Download
from pathviz.sharing.report import Report
from pathviz.sharing.views import View, whole_view
from pathviz.sharing.words import MOST_FINDINGS, Line, ListedFinding, LossRow, RunWords
from pathviz.timeline.mentions import mentions_in

DOWNLOAD_BYTES = 2 * limits.MEGABYTE  # of one file, compressed
_PLAIN_DOWNLOAD_BYTES = 100_000  # a larger file is compressed, and so needs scripts
_WEB = Path(__file__).with_name("web")
_SCRIPTS = ("unpack", "clip", "camera", "tiles", "mesh", "units", "marks", "pane", "card", "player", "controls", "main")
_STYLES = ("page", "player")


def as_page(report: Report) -> str:
    return _Page(report).html()


class _Page:
    def __init__(self, report: Report) -> None:
        self._report, self._files = report, dict[str, bytes]()
        self._whole = whole_view(report.runs)
        views = [view for words in report.words for view in _views_in(words)]
        self._data = PageData(report.runs, report.opening, self._whole, views)

    def html(self) -> str:
        report, runs = self._report, range(len(self._report.runs))
        parts = {
            "title": escape(printable(f"{report.name}: {report.diagnosis.heading.lower()}")),
            "name": escape(printable(report.name)),
            "facts": escape(printable(report.words[0].facts)) if len(runs) == 1 else "two futures",
            "layout": "one" if len(runs) == 1 else "two",
            "diagnosis": self._diagnosis(),
            "panes": "".join(map(self._pane, runs)),
            "findings": "".join(map(self._findings, runs)),
            "runs": "".join(map(self._run, runs)),
            "repetition": self._repetition(),
        }
        parts["data"] = packed(self._data.document() | {"files": self._files})
        parts["left_out"] = self._left_out()
        script = "\n".join((_WEB / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
        style = "\n".join((_WEB / f"{name}.css").read_text("utf-8") for name in _STYLES)
        hashes = {"script_hash": _hash_of(script), "style_hash": _hash_of(style)}
        return Template((_WEB / "page.html").read_text("utf-8")).substitute(parts, script=script, style=style, **hashes)

    def text(self, run: int, text: str) -> str:
        """Returns a text as HTML, with a link for each unit that it mentions."""
        text, parts, done = printable(text), [], 0
        for start, end, unit in mentions_in(self._report.runs[run].timeline, text):
            target = f'data-run="{run}" data-unit="{self._data.unit_number(run, unit)}"'
            parts += [
                escape(text[done:start]),
                f'<a class="unit" href="#player" {target}>{escape(text[start:end])}</a>',
            ]
            done = end
        return "".join([*parts, escape(text[done:])])

    def _button(self, view: View | None, label: str = "Show") -> str:
        if view is None:
            return ""
        if label == "Play" and view.start == view.end:
            label = "Show"
        return f'<button class="needs-scripts" data-view="{self._data.view_number(view)}" hidden>{label}</button>'

    def _title(self, run: int) -> str:
        """Returns the name of a future, or nothing if there is only one."""
        return escape(printable(self._report.words[run].title)) if self._report.runs[1:] else ""

    def _diagnosis(self) -> str:
        diagnosis = self._report.diagnosis
        lines = [f"<p>{self.text(diagnosis.run, line)}</p>" for line in diagnosis.lines]
        lines += [f'<p class="also-on-card">{self.text(diagnosis.run, line)}</p>' for line in diagnosis.units]
        if diagnosis.comparison:
            lines.append(f'<p class="comparison">{escape(printable(diagnosis.comparison))}</p>')
        heading = f"<h2>{escape(diagnosis.heading)} <small>{escape(printable(diagnosis.circumstances))}</small></h2>"
        mood = "fault" if self._report.opening.finding else "clear"
        return f'<section id="diagnosis" class="{mood}">{heading}{"".join(lines)}</section>'

    def _pane(self, run: int) -> str:
        caption = f"<figcaption>{self._title(run)}</figcaption>" if self._title(run) else ""
        return (
            f'<figure class="pane"><canvas tabindex="0" aria-label="The map and its units"></canvas>{caption}</figure>'
        )

    def _findings(self, run: int) -> str:
        words = self._report.words[run]
        heading = (
            f"{self._title(run)} <small>{words.headline}</small>" if self._title(run) else words.headline.capitalize()
        )
        items = "".join(self._finding(run, one) for one in words.findings)
        return f'<section class="findings{"" if items else " empty"}"><h3>{heading}</h3><ol>{items}</ol></section>'

    def _finding(self, run: int, one: ListedFinding) -> str:
        head = f"<b>{one.number}. {escape(one.kind)}</b> <small>{escape(printable(one.circumstances))}</small>"
        is_opening = ' class="opening"' if one.view.finding is self._report.opening.finding else ""
        return (
            f"<li{is_opening}>{self._button(one.view, 'Play')}<div>{head}</div><p>{self.text(run, one.text)}</p></li>"
        )

    def _run(self, run: int) -> str:
        words, parts = self._report.words[run], list[str]()
        if self._title(run):
            parts.append(f"<h2>{self._title(run)} <small>{escape(printable(words.facts))}</small></h2>")
        level = "h3" if self._title(run) else "h2"

        def add(heading: str, body: str, style: str = "") -> None:
            parts.append(f'<section class="{style}"><{level}>{heading}</{level}>{body}</section>')

        if words.total_loss:
            tables = "".join(self._loss_table(run, heading, rows) for heading, rows in words.losses.items())
            add("Lost time", f'<p>{words.total_loss}</p><div class="tables">{tables}</div>', "losses")
        if words.figures:
            pairs = (
                f"<div><dt>{escape(key)}</dt><dd>{escape(printable(text))}</dd></div>"
                for key, text in words.figures.items()
            )
            add("Figures", f"<dl>{''.join(pairs)}</dl>")
        if words.verdicts:
            items = (f'<li><b class="{word}">{word}</b> {self.text(run, text)}</li>' for word, text in words.verdicts)
            add("Expectations", f'<ul class="plain">{"".join(items)}</ul>')
        about = [Line(text) for text in (words.about, *words.notes) if text]
        for heading, lines in (
            ("Given while it ran", words.commands),
            ("Bookmarks", words.bookmarks),
            ("Notes", about),
        ):
            if lines:
                add(heading, self._list(run, lines))
        return f"<article>{''.join(parts)}</article>"

    def _list(self, run: int, lines: Sequence[Line]) -> str:
        return (
            f"<ul>{''.join(f'<li>{self.text(run, line.text)} {self._button(line.view)}</li>' for line in lines)}</ul>"
        )

    def _loss_table(self, run: int, heading: str, rows: Sequence[LossRow]) -> str:
        cells = (
            f'<tr><td>{self.text(run, row.text)}</td><td class="number">{row.seconds:,.1f} s</td>'
            f'<td class="number"><progress value="{min(row.share, 1):.3f}"></progress> '
            f"<span>{row.share:.0%}</span></td><td>{self._button(row.view)}</td></tr>"
            for row in rows
        )
        head = f'<tr><th>{heading}</th><th class="number">lost</th><th class="number">share</th><td></td></tr>'
        return f"<table><thead>{head}</thead><tbody>{''.join(cells)}</tbody></table>"

    def _repetition(self) -> str:
        repetition = self._report.repetition
        parts = [f'<ul class="plain downloads">{"".join(map(self._download, repetition.downloads))}</ul>']
        for purpose, line in repetition.commands:
            copy = '<button class="needs-scripts copy" hidden>Copy</button>'
            parts.append(f'<p>{escape(purpose)}:</p><div class="command"><code>{escape(line)}</code>{copy}</div>')
        return "".join([*parts, *(f'<p class="note">{escape(printable(note))}</p>' for note in repetition.notes)])

    def _download(self, download: Download) -> str:
        name, data = escape(download.name), download.text.encode("utf-8", "backslashreplace")
        if len(data) <= _PLAIN_DOWNLOAD_BYTES:
            target = f'href="data:application/octet-stream;base64,{base64.b64encode(data).decode()}"'
        elif len(zlib.compress(data)) <= DOWNLOAD_BYTES:
            self._files[download.name], target = data, "data-packed"
        else:
            return f"<li>{name} is left out, since it is over {DOWNLOAD_BYTES // limits.MEGABYTE} MB compressed.</li>"
        return f'<li><a class="download" download="{name}" {target}>{name}</a> {escape(download.about)}</li>'

    def _left_out(self) -> str:
        sentences = [*self._data.left_out]
        for run, words in zip(self._report.runs, self._report.words, strict=True):
            if len(run.findings) > MOST_FINDINGS:
                sentences.append(f"Of {words.headline}, the {MOST_FINDINGS} most harmful are listed.")
        if not sentences:
            return ""
        items = "".join(f"<li>{escape(printable(sentence))}</li>" for sentence in sentences)
        reason = "<p>The run is too large to fit whole. The findings and the lost time are those of all of it.</p>"
        return f'<section id="left-out"><h2>What was left out</h2>{reason}<ul>{items}</ul></section>'


def _views_in(words: RunWords) -> Iterator[View]:
    yield from (one.view for one in words.findings)
    yield from (row.view for rows in words.losses.values() for row in rows)
    yield from (line.view for line in words.bookmarks if line.view is not None)


def _hash_of(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
