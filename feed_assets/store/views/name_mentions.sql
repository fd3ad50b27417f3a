-- Who mentions what, and when: one row for each mention.
with mentions as (
    select
        video_id,
        name,
        name_key,
        kind,
        unnest(if(len(mention_times_s) = 0, [null], mention_times_s)) as start_s
    from entities
)

select
    mentions.name,
    name_key,
    kind,
    channel_id,
    channels.name as channel_name,
    video_id,
    title,
    published_at,
    start_s,
    url || coalesce(if(contains(url, '?'), '&t=', '?t=') || floor(start_s)::bigint || 's', '') as url
from mentions
join videos using (video_id)
join channels using (channel_id)
