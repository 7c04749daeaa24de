"""Sealing by hand."""

from stipt.calls.destinations import Destinations
from stipt.calls.threads import in_thread
from stipt.models.deliveries import Sealed
from stipt.rules.history.events import Act
from stipt.runner.deliveries.courier import deliver
from stipt.services.context import Context
from stipt.services.seals import seal_now


async def seal_and_send(context: Context, act: Act) -> Sealed:
    to = context.config.seal.to if context.config.seal else ()
    settings = {name: each for name, each in context.config.destinations.items() if name in to}
    destinations = Destinations(settings, context.folder, context.code_destinations)
    text, size, keys = await in_thread(seal_now, context, act)
    return Sealed(text=text, size=size, deliveries=await deliver(context, keys, destinations) if keys else [])
