-- The live videos to fetch: those that pass a source's filters and are within its top N.
select distinct video_id, channel_id, duration_s, is_deferred, platform
from source_selections
where (view_rank <= top_n) is not false
