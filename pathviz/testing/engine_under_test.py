"""The choice of engine that a scenario is run on."""

from dataclasses import dataclass

from pathviz.sources.plugins.loading import Plugin
from pathviz.testing.engines.program import Engine
from pathviz.timeline.timeline import REFERENCE_ENGINE


@dataclass(frozen=True)
class EngineUnderTest:
    """The reference engine, with or without a plug-in, or an external engine if `engine` is set."""

    plugin: Plugin | None = None
    engine: Engine | None = None

    @property
    def name(self) -> str:
        if self.engine:
            return self.engine.command
        return f"{REFERENCE_ENGINE} with {self.plugin.path.name}" if self.plugin else REFERENCE_ENGINE

    @property
    def options(self) -> list[str]:
        """The command-line options that select this engine."""
        if self.engine:
            return self.engine.options
        return ["--plugin", str(self.plugin.path)] if self.plugin else []
