-- Every track that a transcript may come from: captions, and what the speech stage heard.
select * from caption_tracks
union all by name
select
    observation_id,
    channel_id,
    video_id,
    'speech' as source,
    model as origin,
    received_at,
    'cues' as format,
    language,
    true as is_generated,
    true as is_original,
    ['segments'] as payload_path
from speech_tracks
