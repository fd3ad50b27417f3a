-- Each name across the warehouse, with its variants and reach.
select
    name_key,
    arg_max(name, (mention_count, name)) as name,
    mode(kind order by kind = 'concept', kind) as kind,
    list_sort(list_distinct(flatten(list(surface_forms)))) as surface_forms,
    sum(mention_count)::bigint as mention_count,
    count(*) as video_count,
    count(distinct videos.channel_id) as channel_count,
    min(published_at) as first_published_at,
    max(published_at) as last_published_at
from entities
join videos using (video_id)
group by name_key
