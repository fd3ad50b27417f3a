-- Scored channels, ranked by voice fidelity times strategic weight.
with heard as (
    -- A scope file may say which voice a channel has. Otherwise each video's strongest counts.
    select
        relevance.channel_id,
        relevance.fidelity,
        coalesce(declared.voice, strongest.voice) as voice,
        case when strongest.voice is null then 0 else coalesce(declared.weight, strongest.weight) end as weight
    from relevance
    left join live_channels using (channel_id)
    left join video_voices as strongest
        on strongest.video_id = relevance.video_id and strongest.voice = relevance.voices[1]
    left join video_voices as declared
        on declared.video_id = relevance.video_id and lower(declared.voice) = lower(live_channels.voice)
)

select
    channel_id,
    channels.name,
    mode(voice) as main_voice,
    count(*) as video_count,
    avg(fidelity) as voice_fidelity,
    avg(weight) as strategic_weight,
    voice_fidelity * strategic_weight as score,
    rank() over (order by avg(fidelity) * avg(weight) desc) as rank
from heard
join channels using (channel_id)
group by channel_id, channels.name
