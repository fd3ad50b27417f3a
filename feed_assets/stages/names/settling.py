"""From a video's mentions, whoever found them, to its rows of `entities`."""

from collections.abc import Collection, Iterable

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.stages.names.corrections import Corrections
from feed_assets.stages.names.finding import Keyless
from feed_assets.stages.names.mentions import Mention, entity_rows, without_overlaps
from feed_assets.stages.names.short_forms import join_short_forms
from feed_assets.stages.transcripts.timeline import Timeline


class Settler:
    """One for a run: `run.shared(Settler)`."""

    def __init__(self, run: Run) -> None:
        self._corrections = Corrections(run.settings.names, run.shared(Keyless).vocabulary)

    def rows(self, mentions: Iterable[Mention], people: Collection[str], timeline: Timeline) -> list[Row]:
        corrections = self._corrections
        distinct = without_overlaps([*mentions, *corrections.listed_mentions(timeline.text)])
        joined = join_short_forms(list(corrections.applied(distinct)), people, corrections.kept_apart)
        # Joining can bring in a full name that is never said, and that the user has corrected.
        return entity_rows(corrections.applied(joined), timeline)
