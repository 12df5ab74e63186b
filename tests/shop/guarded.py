"""The shop's server over Streamable HTTP, for callers with a bearer token. Run it in the shop.

Usage: guarded.py PORT
"""

import sys

import uvicorn
from server import server
from starlette.responses import Response

app = server.streamable_http_app()


async def guarded(scope, receive, send):
    is_known = (b"authorization", b"Bearer token-of-the-agent") in scope.get("headers", [])
    await (app if is_known or scope["type"] != "http" else Response(None, 401))(
        scope, receive, send
    )


uvicorn.run(guarded, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
