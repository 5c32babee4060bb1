"""The record of which version of a plug-in a run has, and from when.

Installing one is a command that sets no parameters and has the version in its origin, so it is recorded and replayed
like any other. The name in it is only for messages: a version is looked for among those that the user has loaded.
"""

import re
from collections.abc import Iterable

from pathviz.errors import InputError, printable, quoted
from pathviz.scenario.commands import Command, Intervention, SetParameters
from pathviz.sources.plugins.loading import Plugin, loaded_version

_NOTHING = SetParameters(())
_ORIGIN = re.compile(r"plug-in (?P<name>.*), version (?P<version>[0-9a-f]{16})")


def plugin_command(plugin: Plugin) -> Command:
    return Command(_NOTHING, origin=f"plug-in {printable(plugin.path.name)}, version {plugin.version}")


def agenda_with_plugin(plugin: Plugin | None) -> list[Intervention]:
    """Returns the agenda that gives a new run this plug-in."""
    if plugin is None:
        return []
    plugin.load()
    return [Intervention(0, (plugin_command(plugin),))]


def is_plugin_command(command: Command) -> bool:
    return command.action == _NOTHING and _ORIGIN.fullmatch(command.origin) is not None


def plugins_in(agenda: Iterable[Intervention]) -> list[Command]:
    return [command for one in agenda for command in one.commands if is_plugin_command(command)]


def without_plugins(agenda: Iterable[Intervention]) -> list[Intervention]:
    return [one for one in agenda if not plugins_in([one])]


def plugin_of(command: Command) -> Plugin:
    named = _ORIGIN.fullmatch(command.origin)
    assert named is not None
    if (plugin := loaded_version(named["version"])) is None:
        raise InputError(
            f"From {command.time:g} s this run had the plug-in {quoted(named['name'])}, version {named['version']}. "
            "To simulate it again, give --plugin that file as it was then."
        )
    return plugin
