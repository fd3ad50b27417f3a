-- Version 1 had two kinds of source, and wrote every YouTube link in one form.
update sources set platform = case when kind = 'path' then 'files' else 'youtube' end;

update video_observations set
    platform = case when starts_with(url, 'https://www.youtube.com/watch?v=') then 'youtube' else 'files' end,
    link_template = case
        when starts_with(url, 'https://www.youtube.com/watch?v=') then url || '&t={seconds}s'
        else split_part(url, '#', 1) || '#t={seconds}'
    end;

update videos set
    platform = case when starts_with(url, 'https://www.youtube.com/watch?v=') then 'youtube' else 'files' end,
    link_template = case
        when starts_with(url, 'https://www.youtube.com/watch?v=') then url || '&t={seconds}s'
        else split_part(url, '#', 1) || '#t={seconds}'
    end;
