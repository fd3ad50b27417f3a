"""What the vault's pages are made from, and a hash of that for each page."""

from collections.abc import Sequence

from feed_assets.core.settings.vault import Vault
from feed_assets.core.values import Row, digest
from feed_assets.stages.adverts.spans import ADVERTS_HASH
from feed_assets.store.session import Session, grouped, literal, one_of

# A name's page lists this many videos, newest first, and quotes the first of them.
LISTED_VIDEOS, QUOTED_VIDEOS = 100, 30
# Raise it when the same rows should give another page.
_LAYOUT = 2

_SHOWN = """
    shown as (
        select video_id, channel_id, title, url, link_template, published_at, duration_s, chapters, content_hash
        from active_videos join (select video_id, content_hash from transcripts) using (video_id)
    )
"""


class Contents:
    def __init__(self, db: Session, settings: Vault) -> None:
        self._db = db
        self._salt = literal(digest(_LAYOUT, settings.hub))
        db.connection.execute(
            f"""
            create or replace temporary table recurring as
            select name_key, arg_max(name, (mention_count, name)) as name,
                mode(kind order by kind = 'concept', kind) as kind
            from entities semi join active_videos using (video_id)
            group by name_key having count(*) >= {settings.recurring_in}
            """
        )
        db.connection.execute("create or replace temporary table related as from related_videos")
        self.names = {row["name_key"]: row for row in db.rows("from recurring")}
        self.channel_names = db.pairs("select channel_id, name from channels")
        videos = db.rows(
            f"with {_SHOWN} select video_id, channel_id, title from shown order by published_at desc, video_id"
        )
        self.videos = {video["video_id"]: video for video in videos}

    def video_hashes(self) -> dict[str, str]:
        return self._db.pairs(
            f"""
            with {_SHOWN},
            named as (
                select video_id, sum(hash(entities.name, mention_count, recurring.name)) as names_hash
                from entities left join recurring using (name_key) group by video_id
            ),
            linked as (
                select related.video_id, sum(hash(rank, shown.video_id, title)) as related_hash
                from related join shown on shown.video_id = related_video_id group by related.video_id
            )
            select video_id,
                hash({self._salt}, shown, channels.name, text_hash, adverts_hash, names_hash, related_hash)::text
            from shown
            join channels using (channel_id)
            left join (select video_id, text_hash from video_documents) using (video_id)
            left join {ADVERTS_HASH} using (video_id)
            left join named using (video_id)
            left join linked using (video_id)
            """
        )

    def channel_hashes(self) -> dict[str, str]:
        return self._db.pairs(
            f"""
            with {_SHOWN}
            select channel_id, hash({self._salt}, name, sum(hash(video_id, title, published_at)))::text
            from shown join channels using (channel_id) group by channel_id, name
            """
        )

    def name_hashes(self) -> dict[str, str]:
        return self._db.pairs(
            f"""
            with {_SHOWN}, hashed as (select video_id, hash(shown) as video_hash from shown)
            select name_key,
                hash({self._salt}, recurring.name, recurring.kind, sum(hash(video_hash, mention_count)))::text
            from entities join recurring using (name_key) join hashed using (video_id)
            group by name_key, recurring.name, recurring.kind
            """
        )

    def of_videos(self, video_ids: Sequence[str]) -> tuple[dict[str, str], dict[str, list[Row]], dict[str, list[Row]]]:
        """By video: its document, its names and its related videos."""
        these = one_of("video_id", video_ids)
        names = f"select video_id, name_key, name from entities where {these} order by mention_count desc, name_key"
        related = f"select video_id, related_video_id from related where {these} order by rank"
        return (
            self._db.pairs(f"select video_id, text from video_documents where {these}"),
            grouped(self._db.rows(names), "video_id"),
            grouped(self._db.rows(related), "video_id"),
        )

    def mentions(self, name_keys: Sequence[str]) -> dict[str, list[Row]]:
        """By name, the videos that say it. The newest have the first passage that does, between its neighbours."""
        rows = self._db.rows(
            f"""
            with {_SHOWN},
            listed as (
                select name_key, video_id, url, link_template, surface_forms, mention_times_s[1] as start_s,
                    row_number() over (partition by name_key order by published_at desc, video_id) as place,
                    count(*) over (partition by name_key) as video_count
                from entities join shown using (video_id)
                where {one_of("name_key", name_keys)}
                qualify place <= {LISTED_VIDEOS}
            ),
            quoted as (from listed where place <= {QUOTED_VIDEOS}),
            spoken as materialized (
                select video_id, position, speaker, text
                from passages semi join quoted using (video_id) where is_advert is not true
            ),
            firsts as (
                select name_key, video_id, min(position) as position
                from (select name_key, video_id, unnest(surface_forms) as form from quoted)
                join spoken using (video_id)
                where contains(text, form)
                group by name_key, video_id
            ),
            around as (
                select name_key, video_id,
                    any_value(speaker) filter (step = 0) as speaker,
                    any_value(text) filter (step = -1) as before,
                    any_value(text) filter (step = 0) as text,
                    any_value(text) filter (step = 1) as after
                from (select name_key, video_id, step, position + step as position from firsts, range(-1, 2) s(step))
                join spoken using (video_id, position)
                group by name_key, video_id
            )
            from listed left join around using (name_key, video_id)
            order by name_key, place
            """
        )
        return grouped(rows, "name_key")
