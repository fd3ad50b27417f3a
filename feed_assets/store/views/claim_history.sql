-- Every time that a claim was made, in the order taken in: its first wording, repeats, and added detail.
select
    claim_fingerprint,
    fingerprint,
    case
        when row_number() over (partition by fingerprint order by published_at, video_id) = 1 then relation
        else 'repeat'
    end as relation,
    row_number() over (partition by claim_fingerprint order by sequence, published_at, video_id) as occurrence,
    claim,
    source,
    kind,
    confidence,
    topics,
    quote,
    start_s,
    claim_evidence.url,
    video_id,
    claim_evidence.channel_id,
    published_at::date as episode_date
from claim_evidence
join claim_wordings using (fingerprint)
join active_videos using (video_id)
