-- The selected videos in the order that they are fetched, with what is already held of each.
with choices as (
    select
        video_id,
        min(view_rank) filter (view_rank <= top_n) as top_rank,
        bool_or(options::text <> '{}') as is_filtered
    from source_selections
    join (select source_id, options from sources) using (source_id)
    group by video_id
),

-- A file that turned out to hold no words is no reason to leave a video unfetched.
tracks as (
    select
        video_id,
        regexp_matches(origin, '^(/|[A-Za-z]:)') as is_file,
        is_file and video_id in (
            select item_id from work where stage = 'transcripts' and state in ('empty', 'failed')
        ) as is_useless,
        coalesce(may_be_dub, false) as may_be_dub,
        -- The feed now gives other addresses for the episode's transcript, as it does after a correction.
        source = 'publisher' and episodes.transcripts is not null
            and not list_contains(json_extract_string(episodes.transcripts, '$[*].url'), origin) as is_superseded
    from caption_tracks left join episodes using (video_id)
),

held as (
    select
        video_id,
        bool_or(not is_useless) and not bool_or(may_be_dub or is_superseded) as has_captions,
        bool_or(may_be_dub) as may_be_dub,
        bool_or(is_file and not is_useless) as is_imported,
        bool_and(is_useless) as has_only_useless_files
    from tracks
    group by video_id
),

-- A block is no answer, so those videos are still to do.
answered as (
    select item_id as video_id, stage from work
    where stage in ('video_details', 'caption_tracks') and state <> 'blocked'
)

select
    selected.video_id,
    selected.channel_id,
    selected.platform,
    selected.is_deferred,
    is_filtered,
    coalesce(has_captions, false) as has_captions,
    coalesce(may_be_dub, false) as may_be_dub,
    coalesce(is_imported, false) as is_imported,
    coalesce(has_only_useless_files, false) as has_only_useless_files,
    not coalesce(has_captions, false)
        and video_id not in (select video_id from answered where stage = 'caption_tracks') as needs_captions,
    is_published_at_approximate is not false
        and video_id not in (select video_id from answered where stage = 'video_details') as needs_details,
    row_number() over (
        partition by selected.channel_id order by top_rank nulls last, published_at desc nulls last, video_id
    ) as priority
from selected_videos as selected
join videos using (video_id)
join choices using (video_id)
left join held using (video_id)
