"""A URL that messages are posted to, signed as Standard Webhooks describes."""

from standardwebhooks import Webhook

from stipt.calls.call import KEPT_START, Call, Destination
from stipt.calls.http import Client, NoResponse
from stipt.config.environment import expand
from stipt.config.settings import DestinationSettings
from stipt.errors import StiptError
from stipt.rules.delivery import Outcome
from stipt.rules.redaction import MARGIN
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import to_datetime


class WebhookDestination(Destination):
    def __init__(self, url: str, settings: DestinationSettings) -> None:
        self._url = expand(url)
        if not self._url.lower().startswith(("http://", "https://")):
            raise StiptError(f"{url} does not give a URL that starts with https:// or http://")
        self._headers = {name: expand(value) for name, value in settings.headers.items()}
        self._signer = _signer(expand(settings.secret)) if settings.secret else None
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
        return Outcome(
            response.result,
            response.detail,
            response.body.decode(errors="replace"),
            retry_after=response.retry_after,
            relays_silence=response.relays_silence,
        )

    async def aclose(self) -> None:
        await self._client.aclose()


def _signer(secret: str) -> Webhook:
    try:
        return Webhook(secret)
    except (ValueError, RuntimeError):
        raise StiptError(
            "its secret is not `whsec_` followed by base64",
            'make one with: echo "whsec_$(openssl rand -base64 32)"',
        ) from None
