"""Every stage, each after those that it depends on."""

from functools import cache

from feed_assets.engine.stage import Graph, Stage
from feed_assets.stages.adverts.stages import AdvertCandidates, AdvertSpans
from feed_assets.stages.catalogue.shorts import ShortsMetadata
from feed_assets.stages.catalogue.stages import CatalogueSnapshots, VideoDetails
from feed_assets.stages.claims.extraction import Assertions
from feed_assets.stages.claims.placement import ClaimTopics, LedgerPages
from feed_assets.stages.claims.promotion import Dossiers
from feed_assets.stages.claims.submission import Submissions
from feed_assets.stages.claims.transcript_pages import TranscriptPages
from feed_assets.stages.claims.verification import Verifications
from feed_assets.stages.corpus.stages import Corpus
from feed_assets.stages.documents.stages import ChannelDocuments, VideoDocuments
from feed_assets.stages.gate.stages import PreflightVerdicts
from feed_assets.stages.index.passages import Passages
from feed_assets.stages.index.stages import LancedbIndex
from feed_assets.stages.links.stages import RelatedVideos
from feed_assets.stages.names.stages import Entities, NameCandidates
from feed_assets.stages.relevance.stages import Relevance
from feed_assets.stages.rounds.stages import RoundArchive, RoundScorecards
from feed_assets.stages.speech.stages import SpeechTracks
from feed_assets.stages.transcripts.fetching import CaptionTracks
from feed_assets.stages.transcripts.stages import Transcripts
from feed_assets.stages.vault.stages import VaultExport


@cache
def stages() -> Graph:
    after_the_gate: list[Stage] = [
        ShortsMetadata(),
        VideoDetails(),
        CaptionTracks(),
        SpeechTracks(),
        Transcripts(),
        AdvertCandidates(),
        AdvertSpans(),
        VideoDocuments(),
        ChannelDocuments(),
        Relevance(),
        Passages(),
        # It goes before the index, as the spare cores are embedding by then.
        NameCandidates(),
        LancedbIndex(),
        Entities(),
        Assertions(),
        Verifications(),
        ClaimTopics(),
        LedgerPages(),
        TranscriptPages(),
        RelatedVideos(),
        VaultExport(),
        Corpus(),
        RoundScorecards(),
        RoundArchive(),
        Dossiers(),
        Submissions(),
    ]
    # The gate asks the stages after it what they would cost.
    in_order = [CatalogueSnapshots(), PreflightVerdicts(after_the_gate), *after_the_gate]
    return {stage.name: stage for stage in in_order}


def routine() -> set[str]:
    """What `feed run` and the refresh schedule keep up to date."""
    return {name for name, stage in stages().items() if not stage.is_on_request}
