-- Each transcript's place in the evidence pipeline: downloaded, pending, processed, skipped or error.
select
    video_id,
    videos.channel_id,
    title,
    published_at::date as episode_date,
    case
        when quarantine.video_id is not null then 'skipped'
        when work.state = 'done' then 'processed'
        when work.state = 'failed' then 'error'
        when completeness.total_count > 0 then 'pending'
        else 'downloaded'
    end as status,
    case when work.state = 'done' then work.updated_at end as processed_at,
    case when work.state = 'done' then (select count(*) from claim_evidence where video_id = videos.video_id) end
        as claim_count,
    coalesce(quarantine.reason, work.detail) as detail
from videos
semi join transcripts using (video_id)
left join quarantine using (video_id)
left join (select item_id, state, detail, updated_at from work where stage = 'assertions') as work
    on work.item_id = videos.video_id
left join completeness on completeness.channel_id = videos.channel_id and completeness.stage = 'assertions'
