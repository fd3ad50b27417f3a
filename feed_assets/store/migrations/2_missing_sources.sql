-- Version 1 kept a failure open for good for a handle that doesn't exist.
delete from failures
where stage = 'catalogue_snapshots' and kind = 'not_found' and channel_id is null
    and item_id in (select source_id from sources where not is_active);
