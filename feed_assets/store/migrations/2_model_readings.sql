-- Prompts have changed, and with them the keys of stored replies. Tie the replies behind each stored result to its
-- video, so that they are read again and not bought again.
insert into model_readings by name
with finished as (
    select
        work.item_id as video_id,
        case work.stage when 'assertions' then 'claims' when 'entities' then 'names' else 'relevance' end as task,
        transcripts.channel_id,
        transcripts.text_hash,
        transcripts.observation_id,
        failures.kind as failure
    from work
    join transcripts on transcripts.video_id = work.item_id
    left join failures on failures.stage = work.stage and failures.item_id = work.item_id
    left join completeness on completeness.stage = work.stage and completeness.channel_id = work.channel_id
    left join work as parsing on parsing.stage = 'transcripts' and parsing.item_id = work.item_id
    where work.stage in ('assertions', 'entities', 'relevance')
        -- What was cut off or too long is worth asking for again, in smaller parts.
        and (failures.kind in ('refusal', 'invalid') or (failures.kind is null and work.state = 'done'))
        -- A transcript that has changed since is still to be read.
        and (parsing.updated_at <= work.updated_at or completeness.status = 'complete')
),

replies as (
    select
        video_ids[1] as video_id,
        task,
        model,
        input_hash,
        outcome,
        asked_at,
        try_cast(regexp_extract(regexp_replace(content, '<think>.*?</think>', '', 's'), '\{.*\}', 0, 's') as json)
            as reply
    from model_replies
    where task in ('claims', 'names', 'relevance')
),

stored_claims as (
    select video_id, list(regexp_replace(lower(claim), '[\s\pZ]', '', 'g')) as claims
    from (select video_id, claim from claim_evidence union select video_id, claim from rejected_claims)
    group by video_id
),

stored_voices as (
    select video_id, map(list(lower(voice)), list(strength)) as strengths
    from (select video_id, lower(voice) as voice, max(strength) as strength from video_voices group by all)
    group by video_id
),

-- Replies about an earlier focus, lens or text are stored too. The present ones agree with the stored result.
present as (
    select finished.*, model, input_hash, asked_at
    from finished
    join replies using (video_id, task)
    left join stored_claims using (video_id)
    left join stored_voices using (video_id)
    where case
        when failure is not null then outcome = failure
        when outcome <> 'ok' then false
        when task = 'claims' then coalesce(list_has_all(
            coalesce(claims, []),
            [
                regexp_replace(lower(claim), '[\s\pZ]', '', 'g')
                for claim in json_extract_string(reply, '$.claims[*].claim')
            ]
        ), true)
        when task = 'relevance' then coalesce(list_bool_and([
            least(1, try_cast(json_extract_string(voice, 'strength') as double))
                <= strengths[lower(json_extract_string(voice, 'name'))] + 0.001
            for voice in json_extract(reply, '$.voices[*]')
        ]), true)
        else true
    end
),

by_model as (
    select
        video_id,
        channel_id,
        task,
        model,
        text_hash,
        observation_id,
        list(input_hash order by asked_at) as reply_hashes,
        max(asked_at) as last_asked_at
    from present
    group by all
)

select * exclude (last_asked_at), true as is_from_version_1
from by_model
qualify row_number() over (partition by video_id, task order by last_asked_at desc) = 1;

update claim_evidence set is_confirmed = false;

update rejected_claims set reason_code = case
    when reason = 'its quote is not in the transcript' then 'quote_not_found'
    when reason = 'it has no source' then 'no_source'
    when starts_with(reason, 'its confidence') then 'low_confidence'
    when starts_with(reason, 'it has a number') then 'number_not_said'
    when starts_with(reason, 'past ') then 'over_limit'
    else 'not_a_fact'
end;
