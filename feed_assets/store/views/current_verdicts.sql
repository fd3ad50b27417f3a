-- The verdict in force for each live channel. A person's stands until a person changes it.
select verdicts.*
from preflight_verdicts as verdicts
join live_channels using (channel_id)
-- The gate's own verdict lapses when the expectation changes.
where verdicts.overridden_by is not null or verdicts.expect is not distinct from live_channels.expect
qualify row_number() over (
    partition by verdicts.channel_id order by verdicts.overridden_by is not null desc, verdicts.decided_at desc
) = 1
