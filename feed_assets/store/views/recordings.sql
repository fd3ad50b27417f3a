-- The videos whose sound can be had, from a local file or an active live source, and where from.
with media_files as (
    select video_id, origin as media_file, observation_id as media_id, received_at as media_read_at
    from video_observations
    where source = 'media'
    qualify row_number() over (partition by video_id order by received_at desc, origin) = 1
),

live_videos as (
    select video_id, min(platform) as platform
    from source_selections
    semi join (from sources where is_active) using (source_id)
    semi join selected_videos using (video_id)
    where not is_deferred
    group by video_id
),

found_captionless as (
    select item_id as video_id from work where stage = 'caption_tracks' and state in ('captionless', 'empty')
)

select
    video_id,
    videos.channel_id,
    case when media_file is null then live_videos.platform else 'files' end as platform,
    videos.url,
    videos.media_url,
    media_file,
    media_id,
    media_read_at,
    videos.duration_s,
    videos.published_at,
    media_file is null
        and video_id not in (select video_id from found_captionless) as may_have_live_captions
from videos
left join media_files using (video_id)
left join live_videos using (video_id)
where media_file is not null or live_videos.platform is not null
