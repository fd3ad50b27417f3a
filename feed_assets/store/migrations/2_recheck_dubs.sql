-- Version 1 took an automatic dub's captions for the original's. A track is above suspicion only if the video's page
-- was stored, and listed captions in no other language. Looking again is free.
update caption_tracks set may_be_dub = true
where source = 'yt-dlp' and is_generated and starts_with(origin, 'https://www.youtube.com/watch?v=')
    and video_id not in (
        select video_id from video_observations
        where source = 'yt-dlp' and len(caption_languages) > 0
        group by video_id
        having len(list_distinct([split_part(code, '-', 1) for code in flatten(list(caption_languages))])) = 1
    );

delete from work
where stage = 'caption_tracks' and item_id in (select video_id from caption_tracks where may_be_dub);
