"""A yt-dlp plug-in that sends every request to the stand-in, and lets none reach another host."""

import os
from typing import ClassVar
from urllib.parse import urlsplit

from yt_dlp import YoutubeDL
from yt_dlp.networking._urllib import UrllibRH
from yt_dlp.networking.impersonate import ImpersonateRequestHandler, ImpersonateTarget


class LoopbackRH(ImpersonateRequestHandler, UrllibRH):
    """A header tells the stand-in which requests would have passed for a browser's."""

    _SUPPORTED_IMPERSONATE_TARGET_MAP: ClassVar = {ImpersonateTarget("chrome"): "chrome"}

    def _check_extensions(self, extensions):
        super()._check_extensions(extensions)
        extensions.pop("impersonate", None)

    def _send(self, request):
        asked = request.url
        parts = urlsplit(asked)
        request = request.copy()
        request.url = f"{os.environ['YOUTUBE_STAND_IN']}{parts.path}?{parts.query}"
        request.proxies = {"all": None}
        if "impersonate" in request.extensions:
            request.headers["x-impersonated"] = "yes"
        response = super()._send(request)
        response.url = asked
        return response


_build = YoutubeDL.build_request_director
YoutubeDL.build_request_director = lambda self, handlers, preferences=None: _build(self, [LoopbackRH])
# With Deno installed it would ask a second player, and the tests count requests.
YoutubeDL._js_runtimes = {}
