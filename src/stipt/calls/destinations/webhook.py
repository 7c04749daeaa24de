"""A URL that messages are posted to, signed as Standard Webhooks describes."""

from standardwebhooks import Webhook

from stipt.calls.call import KEPT_START, Call, Destination
from stipt.calls.http import Client, NoResponse
from stipt.config.settings import DestinationSettings
from stipt.config.webhooks import header_value, http_url, signing_key
from stipt.rules.deliveries.delivery import Outcome
from stipt.rules.redaction import MARGIN
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import to_datetime


class WebhookDestination(Destination):
    def __init__(self, url: str, settings: DestinationSettings) -> None:
        self._url = http_url(url)
        self._headers = {name: header_value(value) for name, value in settings.headers.items()}
        self._signer = Webhook(signing_key(settings.secret)) if settings.secret else None
        self._client = Client(reuse=settings.idempotent)

    async def send(self, call: Call) -> Outcome:
        now = call.clock.now()
        headers = {
            "Content-Type": "application/json",
            **self._headers,
            "webhook-id": call.key,
            "webhook-timestamp": str(now // SECOND),
            "Idempotency-Key": call.key,
            "Stipt-Deadline": to_datetime(call.deadline).isoformat(timespec="milliseconds"),
            "Stipt-Attempt": str(call.attempt),
        }
        if self._signer:
            headers["webhook-signature"] = self._signer.sign(call.key, to_datetime(now), call.body)
        try:
            response = await self._client.request(
                "POST",
                self._url,
                headers=headers,
                body=call.body.encode(),
                deadline=call.deadline,
                clock=call.clock,
                limit=KEPT_START + MARGIN,
            )
        except NoResponse as failure:
            return failure.outcome
        return response.outcome

    async def aclose(self) -> None:
        await self._client.aclose()
