-- Each live source's videos that pass its filters, ranked by views.
with policies as (
    select
        source_id,
        platform as source_platform,
        (options ->> 'top_n')::bigint as top_n,
        (options ->> 'newest')::bigint as newest,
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
    from (select * exclude (tab), tab as listed_tab from source_videos)
    join videos using (video_id)
    join policies using (source_id)
),

-- An unknown fact passes a filter until enrichment makes it known.
passing as (
    select
        *,
        -- A listing's dates are rough but in order. Mixed with exact ones, they would change places as they are learned.
        count(*) filter (not is_deferred) over (
            partition by source_id
            order by
                case when listed_at is null then published_at else listed_published_at end desc nulls last,
                listed_at desc,
                listed_position,
                video_id
            rows between unbounded preceding and 1 preceding
        ) as newer_count
    from listed
    where (published_at >= since) is not false
        and (earliest_at < before) is not false
        and (duration_s >= min_duration_s) is not false
        and (duration_s <= max_duration_s) is not false
        and (case when duration_s is null and listed_tab = 'shorts' then 180 end >= min_duration_s) is not false
        and contains(lower(title), title_part) is not false
        and (listed_tab in ('playlist', 'video', 'feed') or list_contains(tabs, listed_tab) is not false)
)

select
    source_id,
    video_id,
    channel_id,
    duration_s,
    view_count,
    is_view_count_rounded,
    is_deferred,
    top_n,
    row_number() over (
        partition by source_id
        order by view_count desc nulls last, case when listed_tab = 'feed' then newer_count end, video_id
    ) as view_rank,
    source_platform as platform
from passing
where (newer_count < newest) is not false
