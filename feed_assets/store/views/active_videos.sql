-- The videos that search and the later stages work on: all that aren't in quarantine.
select videos.*
from videos
anti join quarantine using (video_id)
