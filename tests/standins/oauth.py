"""An OAuth server whose owner agrees at once. It checks PKCE, and a refresh token works once."""

import base64
import hashlib
import secrets
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from starlette.applications import Starlette
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from tests.standins.serve import serve


@dataclass
class Authority:
    registers: bool = True
    agrees: bool = True
    # Its MCP server lists tools to anyone, and wants a token only for a call.
    only_for_calls: bool = False
    # The scope that a call needs.
    scope: str | None = None
    token_status: int = 200
    clients: dict = field(default_factory=dict)
    # The authorization request behind each live code or token.
    codes: dict = field(default_factory=dict)
    access: dict = field(default_factory=dict)
    refresh: dict = field(default_factory=dict)
    grants: list = field(default_factory=list)
    url: str = ""

    def refusal(self, authorization, method):
        """What its MCP server answers instead of serving a request."""
        if self.only_for_calls and method != "tools/call":
            return None
        asked = self.access.get(authorization.removeprefix("Bearer "))
        if not asked:
            return Response(None, 401, {"WWW-Authenticate": 'Bearer error="invalid_token"'})
        if method == "tools/call" and self.scope and self.scope not in asked.get("scope", ""):
            challenge = f'Bearer error="insufficient_scope", scope="{self.scope}"'
            return Response(None, 403, {"WWW-Authenticate": challenge})
        return None

    async def metadata(self, request):
        names = ["authorization", "token", "revocation"] + ["registration"] * self.registers
        return JSONResponse(
            {f"{name}_endpoint": f"{self.url}/{name}" for name in names}
            | {
                "issuer": self.url,
                "response_types_supported": ["code"],
                "grant_types_supported": ["authorization_code", "refresh_token"],
                "code_challenge_methods_supported": ["S256"],
                "token_endpoint_auth_methods_supported": ["none", "client_secret_post"],
            }
        )

    async def registration(self, request):
        client = await request.json() | {"client_id": secrets.token_hex(8)}
        self.clients[client["client_id"]] = client
        return JSONResponse(client, 201)

    async def authorization(self, request):
        asked, code = dict(request.query_params), secrets.token_hex(8)
        if asked["redirect_uri"] not in self.clients[asked["client_id"]]["redirect_uris"]:
            return Response("That redirect address is not registered.", 400)
        self.codes[code] = asked
        answer = {"code": code} if self.agrees else {"error": "access_denied"}
        query = urlencode(answer | {"state": asked["state"]})
        return RedirectResponse(f"{asked['redirect_uri']}?{query}", 302)

    async def token(self, request):
        if self.token_status != 200:
            return Response(None, self.token_status)
        form = dict(parse_qsl((await request.body()).decode()))
        if form.get("client_secret") != self.clients[form["client_id"]].get("client_secret"):
            return JSONResponse({"error": "invalid_client"}, 401)
        if form["grant_type"] == "refresh_token":
            asked = self.refresh.pop(form["refresh_token"], None)
        else:
            asked = self.codes.pop(form["code"])
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            if asked["code_challenge"] != base64.urlsafe_b64encode(digest).decode().rstrip("="):
                asked = None
        if not asked or any(form[each] != asked[each] for each in ("client_id", "resource")):
            return JSONResponse({"error": "invalid_grant"}, 400)
        access, refresh = secrets.token_hex(16), secrets.token_hex(16)
        self.access[access] = self.refresh[refresh] = asked
        self.grants.append(form["grant_type"])
        tokens = {"access_token": access, "refresh_token": refresh}
        return JSONResponse(tokens | {"token_type": "Bearer", "expires_in": 3600})

    async def revocation(self, request):
        token = dict(parse_qsl((await request.body()).decode()))["token"]
        self.access.pop(token, None)
        self.refresh.pop(token, None)
        return Response()


@contextmanager
def authority_server(**options):
    authority = Authority(**options)
    routes = [
        Route("/.well-known/oauth-authorization-server", authority.metadata),
        Route("/authorization", authority.authorization),
        Route("/registration", authority.registration, methods=["POST"]),
        Route("/token", authority.token, methods=["POST"]),
        Route("/revocation", authority.revocation, methods=["POST"]),
    ]
    with serve(Starlette(routes=routes)) as authority.url:
        yield authority
