-- Version 1 kept only the sentence.
update completeness set reason_code = case
    when status = 'complete' then 'all_done'
    when status = 'in_progress' then 'running'
    when starts_with(reason, 'waits for ') then 'input_blocked'
    when ends_with(reason, ' is not complete') then 'input_limited'
    when reason = 'the index is being rebuilt' then 'rebuilding'
    when starts_with(reason, 'the run was interrupted') then 'interrupted'
    when stage = 'catalogue_snapshots' and channel_id not in (
        select channel_id from source_channels join sources using (source_id) where kind <> 'path'
    ) then 'not_asked_for'
    when stage = 'catalogue_snapshots' then 'listing_short'
    when stage = 'preflight_verdicts' and status = 'blocked' then 'gate_closed'
    when ends_with(reason, ' to work on') then 'nothing_to_do'
    when total_count = 0 then 'switched_off'
    when contains(reason, ': ') then 'halted'
    else 'work_left'
end;
