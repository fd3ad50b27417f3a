-- Views a day, only for videos whose snapshots are far enough apart and precise enough to tell.
with snapshots as (
    select
        video_id,
        scraped_at,
        view_count,
        -- "1.2K" hides up to 100 views, and "12K" up to 1,000.
        case
            when is_view_count_rounded
                then 10 ** (floor(log10(greatest(view_count, 1)) / 3) * 3 - (length(view_count::varchar) % 3 = 1)::int)
            else 0
        end as uncertainty
    from video_observations
    where view_count is not null and scraped_at is not null
),

-- The ends of a video's history, and of its exact snapshots alone.
spans as (
    select
        video_id,
        min(scraped_at) as from_at,
        max(scraped_at) as to_at,
        arg_max(view_count, scraped_at) - arg_min(view_count, scraped_at) as views_gained,
        arg_max(uncertainty, scraped_at) + arg_min(uncertainty, scraped_at) as uncertainty
    from snapshots
    cross join (values (true), (false)) as choice (is_exact_only)
    where snapshots.uncertainty = 0 or not is_exact_only
    group by video_id, is_exact_only
)

select
    video_id,
    videos.channel_id,
    views_gained / (epoch(to_at) - epoch(from_at)) * 86400 as views_per_day,
    from_at,
    to_at,
    uncertainty = 0 as is_exact
from spans
join videos using (video_id)
where epoch(to_at) - epoch(from_at) >= 3600 and uncertainty <= abs(views_gained) / 10
qualify row_number() over (partition by video_id order by epoch(to_at) - epoch(from_at) desc, uncertainty) = 1
