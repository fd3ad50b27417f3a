"""Transcripts as text, SRT or JSON files."""

import json
from pathlib import Path
from typing import Literal

from feed_assets.core.concurrency import chunks
from feed_assets.core.files import write_whole
from feed_assets.core.progress import progress_bar
from feed_assets.core.values import Row
from feed_assets.stages.pages import slug
from feed_assets.stages.transcripts.timeline import Timeline, load_timelines
from feed_assets.stages.transcripts.videos import Video, read_videos
from feed_assets.store.session import Session

Format = Literal["text", "srt", "json"]


def export_transcripts(db: Session, folder: Path, format_name: Format, channel_id: str | None) -> Row:
    """One file for each video, in a folder for each channel. Untimed transcripts can't be SRT, and are text."""
    videos = db.rows(
        """
        select video_id, videos.channel_id, channels.name as channel, title, url, published_at,
            transcripts.language, is_timed
        from transcripts join videos using (video_id) join channels on channels.channel_id = videos.channel_id
        where videos.channel_id = coalesce($channel_id, videos.channel_id) order by videos.channel_id, video_id
        """,
        channel_id=channel_id,
    )
    untimed_count = sum(not video["is_timed"] for video in videos) if format_name == "srt" else 0
    with progress_bar("transcripts", len(videos), "videos") as bar:
        for batch in chunks(videos, 200):
            video_ids = [video["video_id"] for video in batch]
            timelines = {} if format_name == "text" else load_timelines(db, video_ids)
            as_text = [video["video_id"] for video in batch if format_name == "text" or not video["is_timed"]]
            texts = {video.video_id: _as_text(video) for video in read_videos(db, as_text)}
            for video in batch:
                video_id, is_timed = video["video_id"], video.pop("is_timed")
                if format_name == "json":
                    suffix, content = "json", _as_json(video, timelines[video_id])
                elif format_name == "srt" and is_timed:
                    suffix, content = "srt", _as_srt(timelines[video_id])
                else:
                    suffix, content = "txt", texts[video_id]
                # Named as yt-dlp would, so that `feed run` can read the files back.
                name = f"{slug(video['title'])} [{video_id}].{suffix}"
                write_whole(folder / slug(video["channel"], video["channel_id"]) / name, content)
            bar.update(len(batch))
    return {"written": len(videos), "untimed_as_text": untimed_count}


def _as_text(video: Video) -> str:
    blocks = []
    for paragraph in video.paragraphs:
        if paragraph.chapter:
            blocks.append(f"## {paragraph.chapter}")
        blocks.append(paragraph.as_line())
    return "\n\n".join(blocks) + "\n"


def _as_json(video: Row, timeline: Timeline) -> str:
    segments = [
        {"start_s": start, "end_s": end, "text": text, "speaker": speaker}
        for (start, end, text), speaker in zip(timeline.segments(), timeline.speakers, strict=True)
    ]
    return json.dumps(video | {"segments": segments}, ensure_ascii=False, default=str) + "\n"


def _as_srt(timeline: Timeline) -> str:
    from pysubs2.formats.subrip import SubripFormat

    def stamp(seconds: float | None) -> str:
        return SubripFormat.ms_to_timestamp(round((seconds or 0) * 1000))

    cues = enumerate(timeline.segments(), 1)
    return "".join(f"{n}\n{stamp(start)} --> {stamp(end)}\n{text}\n\n" for n, (start, end, text) in cues)
