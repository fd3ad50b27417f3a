-- Each item that a stage has a result for. A later stage hashes `result_hash` to learn that the result has changed.
select
    stage,
    item_id,
    video_id,
    -- A stage that made do after a failure gives another result for the same input once that is mended.
    case
        when (stage, item_id) in (select stage, item_id from failures) then input_hash || ' with a failure'
        else input_hash
    end as result_hash
from work
where state = 'done'
