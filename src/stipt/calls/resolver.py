"""Looking up host names for aiohttp, on threads that users' code cannot use up."""

import socket

from aiohttp.abc import AbstractResolver, ResolveResult

from stipt.calls.threads import Owner, in_thread


class Resolver(AbstractResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return await in_thread(_addresses, host, port, family, owner=Owner(("host name", host)))

    async def close(self) -> None:
        """Do nothing, since it holds no connection."""


def _addresses(host: str, port: int, family: socket.AddressFamily) -> list[ResolveResult]:
    found = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM, flags=socket.AI_ADDRCONFIG)
    return [
        ResolveResult(
            hostname=host,
            host=str(address[0]) + (f"%{address[3]}" if len(address) == 4 and address[3] else ""),
            port=port,
            family=its_family,
            proto=protocol,
            flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
        )
        for its_family, _, protocol, _, address in found
    ]
