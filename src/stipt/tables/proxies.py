"""Sending requests through the proxy that the environment names.

aiohttp's own `trust_env` would also hand the passwords in `~/.netrc` to whichever host is called.
"""

from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp
from yarl import URL


class EnvironmentProxies:
    """An aiohttp middleware that follows `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, as they are now."""

    def __init__(self) -> None:
        self._proxies = getproxies_environment()

    async def __call__(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        proxy = self._proxies.get(request.url.scheme)
        if proxy and not proxy_bypass_environment(request.url.host or "", self._proxies):
            request.update_proxy(URL(proxy if "://" in proxy else f"http://{proxy}"), None, None)
        return await send(request)
