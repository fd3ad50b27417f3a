-- Version 1 took a refused request to YouTube's player for "no captions". Looking again is free.
update work set retry_at = now(), attempts = 0
where stage = 'caption_tracks' and state = 'captionless'
    and item_id not in (select video_id from purchases where video_id is not null);
