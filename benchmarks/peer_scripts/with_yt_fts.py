"""yt-fts: its own caption import and keyword search. It wants keywords, so a question's words are joined by OR."""

import json
import os
import re
import sys
from pathlib import Path

from asking import answer_all
from yt_fts import db_utils
from yt_fts.download.download_handler import DownloadHandler

os.environ["HOME"] = str(Path.cwd())
Path(".config/yt-fts").mkdir(parents=True, exist_ok=True)


if sys.argv[1] == "ingest":
    Path("downloads").mkdir()
    for path in Path(os.environ["ARCHIVE"]).glob("*/*"):
        if path.suffix == ".vtt":
            Path("downloads", path.name).symlink_to(path)
        else:
            Path("downloads", path.name).write_text(
                json.dumps({"upload_date": "20260101"} | json.loads(path.read_text()))
            )
    handler = DownloadHandler()
    handler.tmp_dir = "downloads"
    handler.vtt_to_db()
else:

    def seconds(stamp: str) -> float:
        return sum(float(part) * 60**place for place, part in enumerate(reversed(stamp.split(":"))))

    def search(question: str, video_id: str | None) -> list[dict]:
        query = " OR ".join(re.findall(r"[a-z0-9]{4,}", question.lower()) or ["the"])
        rows = db_utils.search_video(video_id, query, 10) if video_id else db_utils.search_all(query, 10)
        return [row | {"start_s": seconds(row["start_time"]), "end_s": seconds(row["stop_time"])} for row in rows]

    answer_all(search)
