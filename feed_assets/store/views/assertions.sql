-- Each claim once, in its fullest wording, with its evidence and whether a verifier supports it.
with claims as (
    select
        claim_history.*,
        count(*) over (partition by claim_fingerprint) as evidence_count,
        verdict,
        source_urls,
        bool_or(verdict = 'contradicted') over (partition by claim_fingerprint) as was_contradicted
    from claim_history
    left join (select fingerprint, verdict, source_urls from verifications) using (fingerprint)
    qualify row_number() over (
        partition by claim_fingerprint order by case when relation = 'repeat' then occurrence else -occurrence end
    ) = 1
)

select
    claim_fingerprint as fingerprint,
    claim,
    coalesce(verdict, case when was_contradicted then 'contradicted' else 'unverified' end) as status,
    source,
    kind,
    confidence,
    topics,
    episode_date,
    quote,
    start_s,
    url,
    video_id,
    channel_id,
    evidence_count,
    source_urls,
    claims.fingerprint as wording_fingerprint
from claims
