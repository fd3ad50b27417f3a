-- Each claim once for each topic that it belongs to.
select
    topic_slug,
    min(topic) as topic,
    min(page) as page,
    assertions.fingerprint,
    assertions.status,
    assertions.confidence,
    assertions.video_id
from claim_topics
join claim_wordings using (fingerprint)
join assertions on assertions.fingerprint = claim_wordings.claim_fingerprint
group by topic_slug, assertions.fingerprint, assertions.status, assertions.confidence, assertions.video_id
