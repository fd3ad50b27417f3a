"""Apify's API, with the transcript and Shorts actors, and a bill of its own to check ours against."""

import re
from collections import Counter
from datetime import UTC, datetime

from feed_assets_tests.stand_ins.server import Reply, StandIn

USD_PER_TRANSCRIPT = 0.0005
USD_PER_START = 0.001
USD_PER_SHORT = 0.002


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
        self.monthly_limit_usd = 5
        # The error code that the transcript actor gives for a video, or the Shorts actor for a channel.
        self.errors = {}
        self.bills_error_rows = False
        # A run takes time: it is RUNNING, with half of its rows, until it has been asked about this often.
        self.polls_until_done = 1
        self.most_runs_at_once = 32

    @property
    def bill(self):
        return round(sum(run["usd"] for run in self.runs.values()), 6)

    def answer(self, request):
        if request.headers.get("authorization") != "Bearer apify-test-token":
            return error(401, "token-not-valid")
        kind, name = re.match(r"/v2/([\w-]+)/([^/]+)", request.path).groups()
        if request.path == "/v2/users/me/limits":
            return {"data": _account(self.bill, self.monthly_limit_usd)}
        if request.path == f"/v2/actors/{name}":
            return {"data": _actor(name, self.usd_per_transcript)}
        if request.path.endswith("/validate-input"):
            return {"valid": True} if "urls" in request.json else error(400, "invalid-input")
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
            run["polls_left"] -= 1
            # The charge is provisional when the run first reports its end.
            return {"data": self._record(run) | ({"usageTotalUsd": 0} if "waitForFinish" in request.query else {})}
        if kind == "key-value-stores":
            return run["input"] | {"someDefault": True}
        offset = int(request.query.get("offset", 0))
        written = run["rows"][: len(run["rows"]) // 2] if run["polls_left"] >= 0 else run["rows"]
        rows = written[offset:]
        paging = {"total": len(written), "offset": offset, "count": len(rows), "limit": 1000, "desc": "false"}
        return Reply(rows, headers={f"x-apify-pagination-{key}": value for key, value in paging.items()})

    def _start(self, actor, request):
        if sum(run["polls_left"] >= 0 for run in self.runs.values()) >= self.most_runs_at_once:
            return error(402, "concurrent-runs-limit-exceeded")
        run = {"id": f"run{len(self.runs)}", "actor": actor, "input": request.json, "status": "SUCCEEDED", "rows": []}
        run |= {"usd": USD_PER_START, "events": 0, "cap": float(request.query["maxTotalChargeUsd"])}
        run |= {"started": datetime.now(UTC).isoformat(), "polls_left": self.polls_until_done}
        run["price"] = self.usd_per_transcript if "transcript" in actor else USD_PER_SHORT
        run["event"] = "apify-default-dataset-item" if self.bills_error_rows else "result"
        self.runs[run["id"]] = run
        (self._scrape_transcripts if "transcript" in actor else self._scrape_shorts)(run)
        return Reply({"data": self._record(run) | {"status": "READY"}}, 201)

    def _scrape_transcripts(self, run):
        for url in (entry["url"] for entry in run["input"]["urls"]):
            _, video = self.youtube.find(url[-11:])
            if video.id in self.omitted_free:
                continue
            row = {"inputUrl": url} | self._transcript_row(video, run["input"].get("languages", ["en"]))
            if self.bills_error_rows or "transcript" in row:
                if run["usd"] + run["price"] > run["cap"] + 1e-9:
                    run["status"] = "ABORTED"
                    return
                run["usd"] += run["price"]
                run["events"] += 1
            if "transcript" in row:
                self.bought[video.id] += 1
            if video.id not in self.omitted_billed:
                run["rows"].append(row)

    def _transcript_row(self, video, languages):
        """The first of the languages that a track has, exactly."""
        tracks = [code for wanted in languages for code in (wanted, f"a.{wanted}") if code in video.captions]
        code = self.errors.get(video.id) or ("AgeRestricted" if video.refusal == "age" else None)
        if code or not tracks:
            absent = "TranscriptNotFound" if video.captions else "TranscriptsDisabled"
            return {"errorCode": code or absent, "error": "It can't be had"}
        lines = video.captions[tracks[0]]
        return {
            "languageCode": tracks[0].removeprefix("a."),
            "isGenerated": tracks[0].startswith("a."),
            "transcript": [
                {"text": line.replace("'", "&#39;"), "start": 4 * n, "duration": 4.5} for n, line in enumerate(lines)
            ],
            "videoDetails": {"videoId": video.id, "title": video.title, "lengthSeconds": str(video.duration_s)},
        }

    def _scrape_shorts(self, run):
        channel = next(c for c in self.youtube.channels if run["input"]["channelUrls"][0].endswith(c.id))
        if code := self.errors.get(channel.id):
            run |= {"status": "FAILED", "rows": [{"errorCode": code, "error": "It can't be had"}]}
            return
        profile = {"channelName": channel.name, "channelDescription": channel.biography}
        for video in [v for v in channel.videos if v.tab == "shorts"][: run["input"]["maxShorts"]]:
            run["usd"] += run["price"]
            run["events"] += 1
            row = {"videoId": video.id, "channelId": channel.id, "title": video.title, "description": video.description}
            run["rows"].append(row | profile | {"aboutChannelInfo": profile, "scrapedAt": run["started"]})
        run["rows"].append({"status": "done"})

    def _record(self, run):
        return {
            **dict.fromkeys(("id", "defaultKeyValueStoreId", "defaultDatasetId", "defaultRequestQueueId"), run["id"]),
            **dict.fromkeys(("actId", "userId", "buildId"), "x"),
            "startedAt": run["started"],
            "status": "RUNNING" if run["polls_left"] >= 0 else run["status"],
            "meta": {"origin": "API"},
            "stats": {},
            "options": {"build": "latest", "timeoutSecs": 3600, "memoryMbytes": 128, "diskMbytes": 256},
            "usageTotalUsd": round(run["usd"], 6),
            "chargedEventCounts": {"apify-actor-start": 1, run["event"]: run["events"]},
            "pricingInfo": _pricing({"apify-actor-start": USD_PER_START, run["event"]: run["price"]}, run["started"]),
        }


def _actor(name, usd_per_item):
    long_ago, ahead = "2026-01-01T00:00:00Z", "2999-01-01T00:00:00Z"
    prices = {"apify-actor-start": USD_PER_START, "item": usd_per_item}
    return {
        **dict.fromkeys(("id", "userId", "name", "username"), name),
        **dict.fromkeys(("createdAt", "modifiedAt"), long_ago),
        "isPublic": True,
        "stats": {},
        "versions": [],
        "defaultRunOptions": {},
        "pricingInfos": [_pricing(prices, long_ago), _pricing({"item": 1}, ahead)],
    }


def _account(used_usd, limit_usd):
    monthly = ("ActorComputeUnits", "ExternalDataTransferGbytes", "ProxySerps", "ResidentialProxyGbytes")
    held = ("ActorMemoryGbytes", "ActorCount", "ActorTaskCount", "TeamAccountSeatCount")
    limits = {f"maxMonthly{name}": 1 for name in monthly} | {f"max{name}": 1 for name in held}
    current = {f"monthly{name}": 0 for name in monthly} | {name[0].lower() + name[1:]: 0 for name in held}
    return {
        "monthlyUsageCycle": {"startAt": "2027-01-01T00:00:00Z", "endAt": "2027-02-01T00:00:00Z"},
        "limits": limits | {"maxMonthlyUsageUsd": limit_usd, "maxConcurrentActorJobs": 32, "dataRetentionDays": 7},
        "current": current | {"monthlyUsageUsd": used_usd, "activeActorJobCount": 0},
    }


def _pricing(prices, since):
    events = {name: {"eventTitle": name, "eventDescription": "", "eventPriceUsd": usd} for name, usd in prices.items()}
    dates = {"createdAt": since, "startedAt": since, "apifyMarginPercentage": 0.2}
    return dates | {"pricingModel": "PAY_PER_EVENT", "pricingPerEvent": {"actorChargeEvents": events}}
