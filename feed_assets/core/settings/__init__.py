"""`feed.yaml`. Every setting is optional, and the defaults spend nothing."""

from pathlib import Path

from pydantic import Field

from feed_assets.core.files import read_document
from feed_assets.core.settings.budget import Budget
from feed_assets.core.settings.claims import Claims
from feed_assets.core.settings.corpus import Corpus
from feed_assets.core.settings.embedding import Embedding
from feed_assets.core.settings.feeds import Feeds
from feed_assets.core.settings.lens import Archive, Lens
from feed_assets.core.settings.live import Apify, Gate, YouTube
from feed_assets.core.settings.models import Models
from feed_assets.core.settings.names import Names
from feed_assets.core.settings.podcasts import as_settings
from feed_assets.core.settings.section import Section
from feed_assets.core.settings.speech import Speech
from feed_assets.core.settings.transcripts import Transcripts
from feed_assets.core.settings.vault import Vault
from feed_assets.core.values import Row


class Settings(Section):
    budget: Budget = Field(default_factory=Budget)
    transcripts: Transcripts = Field(default_factory=Transcripts)
    speech: Speech = Field(default_factory=Speech)
    youtube: YouTube = Field(default_factory=YouTube)
    feeds: Feeds = Field(default_factory=Feeds)
    apify: Apify = Field(default_factory=Apify)
    gate: Gate = Field(default_factory=Gate)
    embedding: Embedding = Field(default_factory=Embedding)
    models: Models = Field(default_factory=Models)
    lens: Lens = Field(default_factory=Lens)
    names: Names = Field(default_factory=Names)
    vault: Vault = Field(default_factory=Vault)
    archive: Archive = Field(default_factory=Archive)
    corpus: Corpus = Field(default_factory=Corpus)
    claims: Claims = Field(default_factory=Claims)


def load_settings(path: Path | None, overrides: Row) -> Settings:
    """`overrides` are a command's options, in the same shape as the file."""
    document = (read_document(path) if path else None) or {}
    path = path or Path("feed.yaml")
    if isinstance(document, dict) and "podcasts" in document:
        return Settings.from_values(_merged(as_settings(document, path), overrides), path)
    settings = Settings.from_values(document, path)
    podcasts = settings.claims.podcasts_file or path.with_name("podcasts.yaml")
    has_podcasts = settings.claims.podcasts_file or podcasts.is_file()
    if not has_podcasts and not overrides:
        return settings
    values = settings.model_dump(exclude_unset=True)
    if has_podcasts:
        theirs = as_settings(read_document(podcasts), podcasts)
        # A model that feed.yaml names for a stage replaces theirs whole.
        for task in settings.models.stages:
            theirs.get("models", {}).get("stages", {}).pop(task, None)
        values = _merged(theirs, values)
        values["claims"]["channels"] = [*settings.claims.channels, *theirs["claims"]["channels"]]
    return Settings.from_values(_merged(values, overrides), path)


def _merged(base: Row, over: Row) -> Row:
    nested = {key for key in over if isinstance(over[key], dict) and isinstance(base.get(key), dict)}
    return base | over | {key: _merged(base[key], over[key]) for key in nested}
