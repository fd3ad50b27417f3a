"""Apify's API, with the transcript and Shorts actors, and a bill of its own to check ours against."""

import re
from collections import Counter
from datetime import UTC, datetime

from feed_assets_tests.stand_ins.server import Reply, StandIn

USD_PER_TRANSCRIPT = 0.0005
USD_PER_START = 0.001


def error(status, kind):
    return Reply({"error": {"type": kind, "message": kind}}, status)


class Apify(StandIn):
    def __init__(self, youtube):
        super().__init__()
        self.youtube = youtube
        self.runs = {}
        # How often each video has been charged for.
        self.bought = Counter()
        # Replies that the next starts get in place of a run.
        self.refusals = []
        self.omitted_free, self.omitted_billed = set(), set()
        self.usd_per_transcript = USD_PER_TRANSCRIPT
        self.lists_runs = True

    @property
    def bill(self):
        return round(sum(run["usd"] for run in self.runs.values()), 6)

    def answer(self, request):
        if request.headers.get("authorization") != "Bearer apify-test-token":
            return error(401, "token-not-valid")
        kind, name = re.match(r"/v2/([\w-]+)/([^/]+)", request.path).groups()
        if kind == "actors" and request.method == "POST":
            return self.refusals.pop(0) if self.refusals else self._start(name, request)
        if kind == "actors":
            mine = [
                self._record(run) for run in reversed(self.runs.values()) if run["actor"] == name and self.lists_runs
            ]
            items = mine[int(request.query.get("offset", 0)) :]
            return {
                "data": {
                    "total": len(mine),
                    "offset": 0,
                    "limit": 1000,
                    "desc": True,
                    "count": len(items),
                    "items": items,
                }
            }
        run = self.runs.get(name)
        if run is None:
            return error(404, "record-not-found")
        if kind == "actor-runs":
            # The charge is provisional when the run first reports its end.
            return {"data": self._record(run) | ({"usageTotalUsd": 0} if "waitForFinish" in request.query else {})}
        if kind == "key-value-stores":
            return run["input"] | {"someDefault": True}
        offset = int(request.query.get("offset", 0))
        rows = run["rows"][offset:]
        paging = {"total": len(run["rows"]), "offset": offset, "count": len(rows), "limit": 1000, "desc": "false"}
        return Reply(rows, headers={f"x-apify-pagination-{key}": value for key, value in paging.items()})

    def _start(self, actor, request):
        run = {"id": f"run{len(self.runs)}", "actor": actor, "input": request.json, "status": "SUCCEEDED", "rows": []}
        run |= {"usd": USD_PER_START, "events": 0, "cap": float(request.query["maxTotalChargeUsd"])}
        run["started"] = datetime.now(UTC).isoformat()
        self.runs[run["id"]] = run
        (self._scrape_transcripts if "transcript" in actor else self._scrape_shorts)(run)
        return Reply({"data": self._record(run) | {"status": "READY"}}, 201)

    def _scrape_transcripts(self, run):
        for url in (entry["url"] for entry in run["input"]["urls"]):
            _, video = self.youtube.find(url[-11:])
            if video.id in self.omitted_free:
                continue
            if not video.captions or video.refusal == "age":
                code = "AGE_GATE" if video.captions else "NO_TRANSCRIPT"
                run["rows"].append({"inputUrl": url, "errorCode": code, "error": "It can't be had"})
                continue
            if run["usd"] + self.usd_per_transcript > run["cap"] + 1e-9:
                run["status"] = "ABORTED"
                return
            run["usd"] += self.usd_per_transcript
            run["events"] += 1
            self.bought[video.id] += 1
            lines = next(iter(video.captions.values()))
            cues = [{"text": x.replace("'", "&#39;"), "start": 4 * n, "duration": 4.5} for n, x in enumerate(lines)]
            about = {"videoId": video.id, "title": video.title, "lengthSeconds": str(video.duration_s), "author": "x"}
            row = {
                "inputUrl": url,
                "languageCode": "en",
                "isGenerated": True,
                "transcript": cues,
                "videoDetails": about,
            }
            run["rows"] += [] if video.id in self.omitted_billed else [row]

    def _scrape_shorts(self, run):
        channel = next(c for c in self.youtube.channels if run["input"]["channelUrls"][0].endswith(c.id))
        profile = {"channelName": channel.name, "channelDescription": channel.biography}
        for video in [v for v in channel.videos if v.tab == "shorts"][: run["input"]["maxShorts"]]:
            run["usd"] += 0.002
            row = {"videoId": video.id, "channelId": channel.id, "title": video.title, "description": video.description}
            run["rows"].append(row | profile | {"aboutChannelInfo": profile, "scrapedAt": run["started"]})
        run["rows"].append({"status": "done"})

    def _record(self, run):
        return {
            **dict.fromkeys(("id", "defaultKeyValueStoreId", "defaultDatasetId", "defaultRequestQueueId"), run["id"]),
            **dict.fromkeys(("actId", "userId", "buildId"), "x"),
            "startedAt": run["started"],
            "status": run["status"],
            "meta": {"origin": "API"},
            "stats": {},
            "options": {"build": "latest", "timeoutSecs": 3600, "memoryMbytes": 128, "diskMbytes": 256},
            "usageTotalUsd": round(run["usd"], 6),
            "chargedEventCounts": {"actor-start": 1, "transcript": run["events"]},
        }
