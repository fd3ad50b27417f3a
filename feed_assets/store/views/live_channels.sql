-- The channels that are fetched live, with what their sources expect of them.
with in_force as (
    select source_channels.channel_id, sources.*
    from source_channels
    join sources using (source_id)
    where sources.kind <> 'path'
    -- A source that was only previewed, or was removed, has a say only while the channel has no other.
    qualify sources.is_active or not bool_or(sources.is_active) over (partition by source_channels.channel_id)
)

select
    channel_id,
    string_agg(distinct expect, ' / ' order by expect) as expect,
    min(options ->> 'voice') as voice,
    min(platform) as platform
from in_force
group by channel_id
