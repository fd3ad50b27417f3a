"""The YouTube Data API's replies."""

from feed_assets_tests.stand_ins.server import Reply

WRONG_KEY = "a-wrong-data-api-key"


def answer_data_api(youtube, resource, query):
    if query.get("key") == WRONG_KEY:
        return _error(400, "badRequest", "API key not valid. Please pass a valid API key.")
    youtube.api_quota -= 1
    if youtube.api_quota < 0:
        return _error(403, "quotaExceeded", "The request cannot be completed because you have exceeded your quota.")
    if resource == "videos":
        found = map(youtube.find, query["id"].split(","))
        return _listed("video", [_video(c, v) for c, v in found if v and v.refusal != "private"])
    if resource == "channels":
        found = [c for c in youtube.channels if query.get("forHandle") == c.handle or query.get("id") == c.id]
        reply = _listed("channel", list(map(_channel, found)))
        return {key: value for key, value in reply.items() if value != []}
    return _playlist_items(youtube, query)


def _playlist_items(youtube, query):
    uploads = {f"UU{c.id[2:]}": [video.id for video in c.videos] for c in youtube.channels}
    playlists = {playlist_id: video_ids for playlist_id, (video_ids, _) in youtube.playlists.items()}
    video_ids = (uploads | playlists).get(query["playlistId"])
    if not video_ids:
        return _error(404, "playlistNotFound", "The playlist cannot be found.")
    start = int(query.get("pageToken", 0))
    end = start + int(query["maxResults"])
    items = [{"contentDetails": {"videoId": video_id}} for video_id in video_ids[start:end]]
    reply = _listed("playlistItem", items) | {"pageInfo": {"totalResults": len(video_ids)}}
    return reply | {"nextPageToken": str(end)} if end < len(video_ids) else reply


def _listed(kind, items):
    return {"kind": f"youtube#{kind}ListResponse", "items": items, "pageInfo": {"totalResults": len(items)}}


def _error(status, reason, message):
    return Reply({"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}, status)


def _channel(channel):
    return {
        "id": channel.id,
        "snippet": {"title": channel.name, "customUrl": channel.handle, "description": channel.biography},
        "contentDetails": {"relatedPlaylists": {"uploads": f"UU{channel.id[2:]}"}},
        "statistics": {"videoCount": str(channel.stated_count or len(channel.videos))},
    }


def _video(channel, video):
    about = {"title": video.title, "description": video.description, "publishedAt": f"{video.date}T12:00:00Z"}
    return {
        "id": video.id,
        "snippet": about | {"channelId": channel.id, "channelTitle": channel.name, "liveBroadcastContent": "none"},
        "contentDetails": {"duration": f"PT{video.duration_s // 60}M{video.duration_s % 60}S"},
        "statistics": {"viewCount": str(video.views)},
    }
