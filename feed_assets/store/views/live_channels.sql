-- The channels that are fetched live, with what their sources expect of them.
select
    source_channels.channel_id,
    string_agg(distinct sources.expect, ' / ' order by sources.expect) as expect,
    min(sources.options ->> 'voice') as voice,
    min(sources.platform) as platform
from source_channels
join sources using (source_id)
where sources.kind <> 'path'
group by source_channels.channel_id
