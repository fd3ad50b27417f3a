from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from feed_assets.core.settings.section import Section, ServerUrl, SettingPath, lowered


class Podcast(Section):
    channel: str
    focus: str
    name: str | None = None
    output_dir: SettingPath | None = None
    working_dir: SettingPath | None = None
    ontology_dir: SettingPath | None = None


class Claims(Section):
    """The evidence pipeline. It needs a model."""

    channels: list[Podcast] = Field(
        [],
        description="Who opts in: each has a channel and a focus, "
        "and may have a name, output_dir, working_dir, ontology_dir",
    )
    podcasts_file: SettingPath | None = Field(
        None, description="A podcasts.yaml to read as well; unset is one beside this file, if there is one"
    )
    videos: list[str] = Field([], description="Extract from these episodes only; `--video` sets it")
    max_assertions_per_episode: PositiveInt = Field(15, description="The most confident so many are kept")
    min_confidence: float = Field(0.4, ge=0, le=1, description="Less confident claims are dropped")
    quality_threshold: float = Field(
        0.85, ge=0, le=1, description="A claim that no verifier supports needs this confidence to be promoted"
    )
    max_episodes_per_run: PositiveInt = Field(15, description="Episodes of a channel in one run, newest first")
    backlog_batch_size: PositiveInt = Field(50, description="The same, for `feed claims --backlog`")
    verifier: Annotated[Literal["perplexity"], BeforeValidator(lowered)] | None = Field(
        None, description="perplexity turns on paid searches, with PERPLEXITY_API_KEY"
    )
    perplexity_url: ServerUrl | None = Field(None, description="Perplexity's API, if not the usual one")
    usd_per_search: float = Field(0.005, gt=0, description="The price of one search")
    ontology_dir: SettingPath | None = Field(None, description="The curated pages. They are only ever read")
    output_dir: SettingPath = Field(
        Path("claims"), validate_default=True, description="For transcript pages, and ledgers in podcast-evidence/"
    )
    proposals_dir: SettingPath = Field(Path("claims/proposals"), validate_default=True, description="Dossiers")
    working_graph_dir: SettingPath = Field(
        Path("claims/working-graph"), validate_default=True, description="News pages, made of rejected drafts"
    )
    max_topics_per_run: PositiveInt | None = Field(None, description="Topics drafted in one run, largest first")
    submit_command: list[str] = Field(
        [], description="A program and its arguments, with {iri}, {hypothesis}, {page} and {dossier}; no shell"
    )
    submit_url: ServerUrl | None = Field(None, description="Or a queue's address, with SUBMIT_TOKEN")
