-- Live sources that were added, but whose listing failed before it named a channel. They are tried again.
with attempts as (
    select source_id, count(*) as attempt_count, max(observed_at) as tried_at
    from catalogue_snapshots
    group by source_id
),

causes as (
    select item_id as source_id, arg_min(kind, detail) as fault, min(detail) as reason
    from failures
    where stage = 'catalogue_snapshots'
    group by item_id
)

select
    source_id,
    kind,
    ref,
    fault,
    reason,
    attempt_count,
    -- After ten minutes, then twice as long each time, up to about five hours.
    tried_at + to_minutes(5 * (1 << least(attempt_count, 6))) as retry_at
from sources
join causes using (source_id)
join attempts using (source_id)
where is_active and kind <> 'path' and source_id not in (select source_id from source_channels)
