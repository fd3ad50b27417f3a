"""The shapes of YouTube's pages and player replies, as far as yt-dlp reads them."""

import json

# Status, reason and the reason's second line.
REFUSALS = {
    "bot": ("LOGIN_REQUIRED", "Sign in to confirm you’re not a bot", "This helps protect our community. Learn more"),
    "private": ("LOGIN_REQUIRED", "Private video", "Sign in if you've been granted access to this video"),
    "age": ("LOGIN_REQUIRED", "Sign in to confirm your age", "This video may be inappropriate for some users."),
    "members": ("UNPLAYABLE", "Join this channel to get access to members-only content like this video", None),
    "upcoming": ("LIVE_STREAM_OFFLINE", "Premieres in 2 days", None),
    "missing": ("ERROR", "Video unavailable", None),
    "too_many": ("UNPLAYABLE", "Video unavailable", "This content isn't available, try again later."),
}
_MEDIA = "https://r1.googlevideo.com/videoplayback"


def page(data, has_data_script, player_reply=None):
    """Pages carry their data in an element of its own, or assign it to a variable."""
    text = json.dumps(data).replace("<", "\\u003c")
    if has_data_script:
        script = f'<script id="yt-initial-data" type="application/json" nonce="x">{text}</script>'
    else:
        script = f"<script>var ytInitialData = {text};</script>"
    player = f"<script>var ytInitialPlayerResponse = {json.dumps(player_reply)};</script>" if player_reply else ""
    return f"<!DOCTYPE html><html><body>{player}{script}</body></html>"


def with_tabs(tabs, **rest):
    return {"contents": {"twoColumnBrowseResultsRenderer": {"tabs": [{"tabRenderer": tab} for tab in tabs]}}, **rest}


def alert(text):
    return {"alerts": [{"alertRenderer": {"type": "ERROR", "text": {"simpleText": text}}}]}


def _rounded(views):
    return f"{views // 100 / 10:g}K" if 1000 <= views < 10_000 else f"{views // 1000}K" if views >= 10_000 else views


def listed_item(video, is_old_layout):
    title, length = video.listed_title or video.title, f"{video.duration_s // 60}:{video.duration_s % 60:02}"
    if video.tab == "shorts":
        overlay = {"primaryText": {"content": title}, "secondaryText": {"content": f"{_rounded(video.views)} views"}}
        tap = {"innertubeCommand": {"reelWatchEndpoint": {"videoId": video.id}}}
        return {"shortsLockupViewModel": {"entityId": video.id, "onTap": tap, "overlayMetadata": overlay}}
    if is_old_layout:
        return {"videoRenderer": video_renderer(video) | {"descriptionSnippet": {"runs": [{"text": "About…"}]}}}
    parts = [
        {"text": {"content": f"{_rounded(video.views)} views"}},
        {"text": {"content": video.age}, "accessibilityLabel": video.age},
    ]
    rows = [{"metadataParts": parts}]
    if video.refusal == "members":
        rows.append({"badges": [{"badgeViewModel": {"badgeStyle": "BADGE_MEMBERS_ONLY"}}]})
    badge = {"thumbnailBadgeViewModel": {"text": "Upcoming" if video.refusal == "upcoming" else length}}
    about = {"title": {"content": title}, "metadata": {"contentMetadataViewModel": {"metadataRows": rows}}}
    return {
        "lockupViewModel": {
            "contentId": video.id,
            "contentType": "LOCKUP_CONTENT_TYPE_VIDEO",
            "contentImage": {
                "thumbnailViewModel": {"overlays": [{"thumbnailBottomOverlayViewModel": {"badges": [badge]}}]}
            },
            "metadata": {"lockupMetadataViewModel": about},
        }
    }


def video_renderer(video):
    return {
        "videoId": video.id,
        "title": {"runs": [{"text": video.listed_title or video.title}]},
        "lengthSeconds": str(video.duration_s),
        "viewCountText": {"simpleText": f"{video.views:,} views"},
        "publishedTimeText": {"simpleText": video.age},
    }


def next_page(token):
    return {"continuationItemRenderer": {"continuationEndpoint": {"continuationCommand": {"token": token}}}}


def refused(refusal):
    status, reason, subreason = REFUSALS[refusal]
    message = {"reason": {"simpleText": reason}} | ({"subreason": {"simpleText": subreason}} if subreason else {})
    screen = {"playerErrorMessageRenderer": message}
    return {"playabilityStatus": {"status": status, "reason": reason, "errorScreen": screen}}


def playable(channel, video, is_embedded):
    """Only the reply inside the watch page has the date, and all of its caption links need a PO token."""
    reply = {
        "playabilityStatus": {"status": "OK"},
        "streamingData": _streams(video),
        "videoDetails": {
            "videoId": video.id,
            "title": video.title,
            "lengthSeconds": str(video.duration_s),
            "channelId": channel.id,
            "author": channel.name,
            "viewCount": str(video.views),
            "shortDescription": video.description,
            "isLiveContent": False,
        },
    }
    if is_embedded:
        reply["microformat"] = {"playerMicroformatRenderer": {"uploadDate": f"{video.date}T12:00:00+00:00"}}
    if video.tracks:
        tracks = [_caption_track(video, code, is_embedded) for code in video.tracks]
        translations = [{"languageCode": code, "languageName": {"simpleText": code}} for code in ("ar", "en", "ko")]
        listed = {"captionTracks": tracks, "translationLanguages": translations}
        reply["captions"] = {"playerCaptionsTracklistRenderer": listed}
    return reply


def _caption_track(video, code, is_embedded):
    language = code.removeprefix("a.")
    link = f"https://www.youtube.com/api/timedtext?v={video.id}&track={code}&signature=SECRET&lang={language}"
    needs_token = is_embedded or (video.refusal == "po_token" and language == "en")
    track = {
        "baseUrl": f"{link}&exp=xpe" if needs_token else link,
        "vssId": code if code.startswith("a.") else f".{code}",
        "languageCode": language,
        "name": {"simpleText": code},
        "isTranslatable": True,
    }
    return track | {"kind": "asr"} if code.startswith("a.") else track


def _streams(video):
    """With dubs, the default audio is in the viewer's language, and only a name marks the original."""
    audio = {"itag": 140, "url": f"{_MEDIA}?id={video.id}&sig=SECRET", "mimeType": 'audio/mp4; codecs="mp4a.40.2"'}
    tracks = [{"id": f"{code}.10", "displayName": code, "audioIsDefault": code == "en"} for code in video.dubs]
    if tracks:
        tracks.append({"id": f"{video.spoken}.4", "displayName": f"{video.spoken} original", "audioIsDefault": False})
    return {
        "formats": [{"itag": 18, "url": f"{_MEDIA}?id={video.id}&sig=SECRET&itag=18", "mimeType": "video/mp4"}],
        "adaptiveFormats": [audio | {"audioTrack": track} for track in tracks] or [audio],
    }
