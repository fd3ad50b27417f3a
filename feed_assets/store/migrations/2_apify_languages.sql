-- Version 1 asked Apify for one language, and took "none in that language" for "no captions". Nothing was delivered
-- for those videos, so they are asked for again.
update purchases set result = 'error' where result = 'captionless' and regexp_matches(detail, 'not.?found', 'i');

delete from work
where stage = 'caption_tracks' and state = 'captionless'
    and video_id in (select video_id from purchases where result = 'error');
