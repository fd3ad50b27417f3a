-- Version 1 left Gemini's thinking out of its charges, and didn't record how much there was. So the rest of each
-- reservation counts again, in a row of its own. Version 1 also missed that one model's price doubled.
insert into spend by name
select
    * exclude (charged_usd, settled_at) replace (
        spend_id || '-thinking' as spend_id,
        reserved_usd * (
            case when provider like '%/gemini-3.8-flash' and reserved_at >= '2027-01-01 00:00:00+00' then 2 else 1 end
        ) - charged_usd as reserved_usd
    )
from spend
where provider like '%/gemini-%' and provider not like '%embedding%' and charged_usd > 0 and charged_usd < reserved_usd;
