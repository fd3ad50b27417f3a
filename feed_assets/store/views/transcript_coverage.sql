-- Every video, and whether it has a transcript or why not.
select
    videos.video_id,
    videos.channel_id,
    case
        when parsed.state is not null then parsed.state
        when videos.video_id in (select video_id from all_tracks) then 'waiting'
        when heard.state in ('failed', 'blocked') then 'not_transcribed'
        when selected_videos.video_id is not null then case
            when fetched.state = 'empty' then 'blank'
            when fetched.state = 'failed' and gone.item_id is null then 'fetch_failed'
            when fetched.state = 'failed' then 'unavailable'
            else coalesce(fetched.state, 'not_fetched')
        end
        when videos.channel_id in (select channel_id from live_channels) then 'not_selected'
        else 'without_a_caption_file'
    end as state,
    coalesce(heard.detail, parsed.detail, fetched.detail) as detail
from videos
left join selected_videos using (video_id)
left join (from work where stage = 'transcripts') as parsed on parsed.item_id = videos.video_id
left join (from work where stage = 'speech_tracks' and state <> 'skipped') as heard on heard.item_id = videos.video_id
left join (from work where stage = 'caption_tracks') as fetched on fetched.item_id = videos.video_id
left join (select distinct item_id from failures where stage = 'caption_tracks' and kind = 'unavailable') as gone
    on gone.item_id = videos.video_id
