-- Each live source's videos that pass its filters, ranked by views.
with policies as (
    select
        source_id,
        platform as source_platform,
        (options ->> 'top_n')::bigint as top_n,
        (options ->> 'since')::date::timestamp at time zone 'UTC' as since,
        ((options ->> 'until')::date + 1)::timestamp at time zone 'UTC' as before,
        (options ->> 'min_duration_s')::double as min_duration_s,
        (options ->> 'max_duration_s')::double as max_duration_s,
        lower(options ->> 'title') as title_part,
        case when (options ->> 'shorts') is null then (options -> 'tabs')::varchar[] else ['shorts'] end as tabs
    from sources
),

listed as (
    select
        *,
        -- "2 years ago" may be up to three.
        case
            when is_published_at_approximate
                then published_at - least(age(first_seen_at, published_at), interval 1 year)
            else published_at
        end as earliest_at,
        coalesce(live_status in ('is_upcoming', 'is_live', 'post_live'), false)
            or coalesce(availability in ('subscriber_only', 'premium_only', 'private'), false) as is_deferred
    from (select source_id, video_id, tab as listed_tab from source_videos)
    join videos using (video_id)
    join policies using (source_id)
)

-- An unknown fact passes a filter until enrichment makes it known.
select
    source_id,
    video_id,
    channel_id,
    duration_s,
    view_count,
    is_view_count_rounded,
    is_deferred,
    top_n,
    row_number() over (partition by source_id order by view_count desc nulls last, video_id) as view_rank,
    source_platform as platform
from listed
where (published_at >= since) is not false
    and (earliest_at < before) is not false
    and (duration_s >= min_duration_s) is not false
    and (duration_s <= max_duration_s) is not false
    and (case when duration_s is null and listed_tab = 'shorts' then 180 end >= min_duration_s) is not false
    and contains(lower(title), title_part) is not false
    and (listed_tab in ('playlist', 'video') or list_contains(tabs, listed_tab) is not false)
