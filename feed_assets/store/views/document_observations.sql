-- For each video, the one observation that its document is made from.
with sightings as (
    select
        video_id,
        observation_id,
        -- A thin listing row never displaces a full description.
        (detail = 2 and description is not null, description is not null, title is not null, detail) as fullness,
        coalesce(scraped_at, '-infinity') as stated_at,
        -- Of two undated versions of one file, the later is the truth.
        received_at = max(received_at) over (partition by video_id, origin) as is_latest_from_origin,
        md5(concat(title, chr(10), description)) as wording_hash,
        case when is_channel_assumed then null else channel_id end as stated_channel_id
    from video_observations
),

chosen as (
    select
        video_id,
        max((fullness, stated_at, is_latest_from_origin, wording_hash, observation_id)) as best,
        coalesce(min(stated_channel_id) <> max(stated_channel_id), false) as has_conflicting_parent,
        count(*) filter (fullness[4] > 0) as record_count
    from sightings
    group by video_id
)

select
    video_id,
    videos.channel_id,
    best[5] as observation_id,
    best[4] as wording_hash,
    has_conflicting_parent,
    record_count
from chosen
join videos using (video_id)
