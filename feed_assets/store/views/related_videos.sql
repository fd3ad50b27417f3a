-- Each video's closest others, by meaning and shared names.
with both_ways as (
    select video_id, related_video_id, score, similarity, shared_names from video_links
    union all
    select related_video_id, video_id, score, similarity, shared_names from video_links
),

shown as (
    select video_id from indexed_videos anti join quarantine using (video_id)
),

pairs as (
    select distinct on (video_id, related_video_id) *
    from both_ways
    where video_id in (select video_id from shown)
        and related_video_id in (select video_id from shown)
    order by video_id, related_video_id, score desc
)

select
    video_id,
    related_video_id,
    score,
    similarity,
    shared_names,
    row_number() over (partition by video_id order by score desc, related_video_id) as rank
from pairs
qualify rank <= 8
