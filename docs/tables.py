"""Rewrites what comes from declarations: tables in docs/, and the scenario schema. --check only reports."""

import argparse
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from scenario_schema import schema_text

from pathviz.app.feature_list import load_features
from pathviz.app.shell.keymap import ENTRIES, MOUSE
from pathviz.cli.main import COMMANDS, WINDOW, parser_for
from pathviz.cli.options.maps import add_map_options
from pathviz.cli.options.settings import add_settings
from pathviz.cli.room_console import CONSOLE_COMMANDS
from pathviz.formats.rules import THRESHOLDS
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.scenario.network import settings
from pathviz.scenario.parameters import PARAMETERS, PRESETS

MARKED = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, ["---"] * len(titles), *rows))


def shown(one: settings.NetworkSetting) -> tuple[str, str]:
    """Its default and its range."""
    if one.is_switch:
        return "on" if one.default else "off", ""
    return f"{one.default:,g}", f"{one.low:,.7g} to {one.high:,.7g} {one.unit}".removesuffix(" share")


def options_of(parser: argparse.ArgumentParser) -> list[tuple[str, str]]:
    rows = []
    for action in parser._actions[1:]:  # but for --help
        choices = action.choices and "|".join(map(str, action.choices))
        value = "" if action.nargs == 0 else str(action.metavar or choices or action.dest.upper())
        form = f"{', '.join(action.option_strings)} {value}".strip() + " ..." * (action.nargs in ("*", "+"))
        rows.append((f"`{form}`".replace("|", "\\|"), (action.help or "") % vars(action)))
    return rows


def commands() -> str:
    """The options that many share are given once."""
    add_settings(settings_only := argparse.ArgumentParser())
    add_map_options(maps_only := argparse.ArgumentParser())
    of_maps = options_of(maps_only)
    shared = {"map options": of_maps, "settings": [row for row in options_of(settings_only) if row not in of_maps]}
    sections = []
    for parser in map(parser_for, (WINDOW, *COMMANDS)):
        rows = options_of(parser)
        taken = [title for title, group in shared.items() if {*group} <= {*rows}]
        own = [row for row in rows if not any(row in shared[title] for title in taken)]
        links = " and ".join(f"[the {title}](#{title.replace(' ', '-')})" for title in reversed(taken))
        about = f"{parser.description}{f' It also takes {links}.' * bool(links)}"
        sections.append(f"## `{parser.prog}`\n\n{about}\n\n{table(('argument', 'meaning'), own)}")
    sections += [
        f"## {title.capitalize()}\n\n{table(('argument', 'meaning'), rows)}" for title, rows in reversed(shared.items())
    ]
    return "\n".join(sections)


NETWORK = {
    "a link": settings.LINK_SETTINGS,
    "a peer": settings.MACHINE_SETTINGS,
    "everyone": settings.PROTOCOL_SETTINGS,
    "`remote`": settings.REMOTE_SETTINGS,
}
LABELS = {action.id: action.label.rstrip(".") for feature in load_features() for action in feature.actions}
TABLES = {
    "keys": table(
        ("menu", "action", "key", "id"),
        (
            (" > ".join(entry.menus), LABELS[id], entry.key and f"`{entry.key}`", f"`{id}`")
            for id, entry in ENTRIES.items()
            if id in LABELS
        ),
    ),
    "mouse": table(("mouse", "action"), MOUSE),
    "overlays": table(
        ("name", "in the window", "in `render`", "notes"),
        (
            (f"`{name}`", overlay.title, "on" if overlay.is_default else "off", overlay.help)
            for name, overlay in OVERLAYS.items()
        ),
    ),
    "commands": commands(),
    "console": table(("line", "does"), ((f"`/{form}`", does) for form, does in CONSOLE_COMMANDS.items())),
    "thresholds": table(
        ("threshold", "default", "meaning"),
        ((f"`{name}`", f"{one.usual:g}", one.help) for name, one in THRESHOLDS.items()),
    ),
    "network": table(
        ("setting", "of", "default", "range", "meaning"),
        (
            (f"`{name}`", whose, *shown(one), one.help)
            for whose, declared in NETWORK.items()
            for name, one in declared.items()
        ),
    ),
    "conditions": table(
        ("condition", "settings"),
        (
            (f"`{name}`", ", ".join(f"{key} {value:g}" for key, value in values.items()) or "the defaults")
            for name, values in settings.CONDITIONS.items()
        ),
    ),
    "parameters": table(
        ("name", *(f"`{preset}`" for preset in PRESETS), "range", "what it does"),
        (
            (
                f"`{name}`",
                *(p.shown(p.presets[preset]) for preset in PRESETS),
                "" if p.unit == "switch" else ", ".join(p.choices) or f"{p.low:g} to {p.high:g}",
                p.help,
            )
            for name, p in PARAMETERS.items()
        ),
    ),
}


def filled(table: re.Match[str]) -> str:
    return table[1] + TABLES[table[2]] + table[3]


def main() -> int:
    stale, docs = [], Path(__file__).parent
    for page in (*docs.glob("*.md"), schema := docs.parent / "schemas" / "scenario.json"):
        text = page.read_text("utf-8")
        current = schema_text(OVERLAYS) if page == schema else MARKED.sub(filled, text)
        if current != text and "--check" in sys.argv:
            stale.append(page.name)
        elif current != text:
            page.write_text(current, "utf-8", newline="\n")
    if stale:
        print(f"Stale: {', '.join(stale)}. Run: python dev.py docs")
    return int(bool(stale))


if __name__ == "__main__":
    sys.exit(main())
