-- Who mentions what, and when: one row for each mention.
with mentions as (
    select
        video_id,
        name,
        name_key,
        kind,
        unnest(case when len(mention_times_s) = 0 then [null] else mention_times_s end) as start_s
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
    coalesce(replace(link_template, '{seconds}', floor(start_s)::bigint::varchar), url) as url
from mentions
join videos using (video_id)
join channels using (channel_id)
