-- The channels that may be worked on, and whether money may be spent on them. Local files need no gate.
select
    channels.channel_id,
    live_channels.channel_id is null or coalesce(verdicts.overridden_by, verdicts.expect) is not null as may_spend
from channels
left join live_channels using (channel_id)
left join current_verdicts as verdicts using (channel_id)
where live_channels.channel_id is null or verdicts.verdict = 'GO'
