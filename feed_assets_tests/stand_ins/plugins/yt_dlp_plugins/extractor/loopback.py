"""A yt-dlp plug-in that sends every request to the stand-in, and lets none reach another host."""

import os
from urllib.parse import urlsplit

from yt_dlp import YoutubeDL
from yt_dlp.networking._urllib import UrllibRH


class LoopbackRH(UrllibRH):
    def _send(self, request):
        asked = request.url
        parts = urlsplit(asked)
        request = request.copy()
        request.url = f"{os.environ['YOUTUBE_STAND_IN']}{parts.path}?{parts.query}"
        request.proxies = {"all": None}
        response = super()._send(request)
        response.url = asked
        return response


_build = YoutubeDL.build_request_director
YoutubeDL.build_request_director = lambda self, handlers, preferences=None: _build(self, [LoopbackRH])
