"""What a scenario is run on."""

from dataclasses import dataclass

from pathviz.sources.plugins.loading import Plugin
from pathviz.testing.engines.program import Engine


@dataclass(frozen=True)
class EngineUnderTest:
    """Our engine, with or without a plug-in, or else another's."""

    plugin: Plugin | None = None
    engine: Engine | None = None

    @property
    def options(self) -> list[str]:
        """The words that name it on a command line."""
        return self.engine.options if self.engine else ["--plugin", str(self.plugin.path)] if self.plugin else []
