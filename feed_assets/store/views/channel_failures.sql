-- The open failures, each under every channel that it holds back, as a folder that can't be read may hold several.
with unplaced as (
    select item_id from failures where channel_id is null and kind = 'unreadable_file'
),

files as (
    select origin as path, video_id from video_observations
    union all
    select path, video_id from source_files
),

placed as (
    select distinct item_id, videos.channel_id
    from unplaced
    join files on path = item_id or starts_with(path, item_id || '/')
    join videos using (video_id)
)

select failures.* replace (coalesce(failures.channel_id, placed.channel_id) as channel_id)
from failures
left join placed on failures.item_id = placed.item_id and failures.channel_id is null
