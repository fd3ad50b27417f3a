-- What a person may call each channel, in lower case: its id, name, handle, or the source that it was added by.
select channel_id, lower(unnest([channel_id, name, handle])) as known_as from channels
union
select channel_id, lower(unnest([ref, source_id]))
from source_channels join sources using (source_id) where kind = 'channel'
