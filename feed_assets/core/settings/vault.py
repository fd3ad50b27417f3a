from pydantic import Field, PositiveInt

from feed_assets.core.settings.section import Section, SettingPath


class Vault(Section):
    """The Markdown vault."""

    path: SettingPath | None = Field(None, description="Keep a vault in this folder up to date in every run")
    hub: str | None = Field(None, description="A page of yours that every written page links to")
    recurring_in: PositiveInt = Field(2, description="A name gets a page once this many videos mention it")
