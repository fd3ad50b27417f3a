"""Keeping other sites out. Any page in the user's browser can send requests to a loopback port."""

import re

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d{1,5})?")
_HEADERS = {
    # Only audio may come from elsewhere, and only once it is played.
    "Content-Security-Policy": "default-src 'self'; media-src 'self' http: https:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class OwnPagesOnly(BaseHTTPMiddleware):
    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        if _is_foreign(request):
            return PlainTextResponse("The reader answers only its own pages, at 127.0.0.1 or localhost.", 403)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response


def _is_foreign(request: Request) -> bool:
    host = request.headers.get("host", "")
    if not _OWN_HOST.fullmatch(host) or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return True
    # A link from another site may open a page, so that addresses can be shared.
    is_followed_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
    return request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_followed_link
