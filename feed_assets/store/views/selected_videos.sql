-- The live videos to fetch: those that pass an active source's filters and are within its top N.
select distinct video_id, channel_id, duration_s, is_deferred, platform
from source_selections
where (view_rank <= top_n) is not false
    and (
        source_id in (select source_id from sources where is_active)
        -- What was fetched for a source stays when that is removed.
        or video_id in (
            select item_id from work where stage = 'caption_tracks' and state in ('done', 'empty', 'captionless')
        )
    )
