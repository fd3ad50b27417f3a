-- The newest listing attempt for each channel from each file or live source.
select *
from catalogue_snapshots
qualify row_number() over (partition by channel_id, origin order by observed_at desc, snapshot_id) = 1
