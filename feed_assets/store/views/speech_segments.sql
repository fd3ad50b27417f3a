-- One row per sentence that the speech stage heard, with its model and detected language.
with heard as (
    select
        speech_tracks.video_id,
        speech_tracks.channel_id,
        speech_tracks.model,
        unnest(raw_observations.payload -> '$.segments[*]') as segment
    from speech_tracks
    join raw_observations using (observation_id)
)

select
    video_id,
    channel_id,
    (segment ->> 'start')::double as start_s,
    (segment ->> 'end')::double as end_s,
    segment ->> 'text' as text,
    segment ->> 'language' as language,
    model
from heard
