-- Version 1 kept no record of the id that a caption file had before a listing gave it another.
insert into video_aliases by name
select raw_observations.video_id as other_id, min(source_files.video_id) as video_id, false as is_stated
from raw_observations
join source_files on source_files.path = raw_observations.origin
where raw_observations.kind = 'captions'
    and raw_observations.video_id not in (select video_id from videos)
    and source_files.video_id is not null
group by raw_observations.video_id;

update source_files set outcome = 'read';
