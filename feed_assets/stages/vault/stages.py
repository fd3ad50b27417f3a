from collections.abc import Iterator, Sequence

from feed_assets.engine.run import Run
from feed_assets.engine.stage import ALL_CHANNELS, NO_CHANNELS, Item, Outcome, Stage
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.vault.export import Vault
from feed_assets.store.session import literal
from feed_assets.store.tables.knowledge import VAULT_EXPORTS


class VaultExport(Stage):
    """Markdown pages for Obsidian in `vault.path`. Pages that a person wrote or edited are left alone."""

    name = "vault"
    group = "knowledge"
    deps = ("related_videos",)
    tables = (VAULT_EXPORTS,)
    item_column = "path"
    unit = "vaults"
    is_partitioned = False
    off_reason = "vault.path is not set"

    def channels(self, workspace: Workspace) -> str:
        return ALL_CHANNELS if workspace.settings.vault.path else NO_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        path = workspace.settings.vault.path
        return f"""
            from (
                select {literal(str(path))} as item_id, null::text as channel_id,
                    sum(md5_number_lower(item_id || result_hash)) as input_hash
                from results where stage in ('lancedb_index', 'entities', 'related_videos')
            ) where {path is not None}
        """

    def relevant_settings(self, workspace: Workspace) -> object:
        return workspace.settings.vault.model_dump()

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        assert run.settings.vault.path
        run.store.publish()  # Writing many pages from the copy keeps other runs from waiting.
        with run.store.published() as db:
            pages = Vault(db, run.settings, run.settings.vault.path).write()
        page_count = pages.counts["written"] + pages.counts["unchanged"] + len(pages.kept)
        row = {"path": items[0].item_id, "page_count": page_count, "kept_pages": pages.kept}
        yield Outcome(items[0], {VAULT_EXPORTS: [row]})
