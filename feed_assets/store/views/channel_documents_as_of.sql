-- The channel documents that had been seen by a cutoff: from channel_documents_as_of('2026-06-01').
-- takes: cutoff
select
    channel_id,
    variant_id,
    name,
    description,
    text,
    min(observed_at) as first_seen_at,
    max(observed_at) as last_seen_at
from channel_documents
join channel_sightings using (channel_id, variant_id)
where observed_at <= cutoff::timestamptz
group by channel_id, variant_id, name, description, text
