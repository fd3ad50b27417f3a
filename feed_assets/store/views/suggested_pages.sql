-- Topics that claims are about but for which the ontology has no page.
select topic_slug, min(topic) as topic, count(*) as claim_count, count(distinct video_id) as episode_count
from topic_claims
where page is null
group by topic_slug
