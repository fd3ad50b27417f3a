-- Each video's closest others, by meaning and shared names.
with shown as (
    select video_id from indexed_videos anti join quarantine using (video_id)
)

select
    video_id,
    related_video_id,
    score,
    similarity,
    shared_names,
    row_number() over (partition by video_id order by score desc, related_video_id) as rank
from video_links
where video_id in (select video_id from shown)
    and related_video_id in (select video_id from shown)
