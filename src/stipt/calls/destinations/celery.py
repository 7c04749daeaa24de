"""A task, handed to a Celery cluster. Celery runs a repeated id again, so this is not idempotent."""

import asyncio
import json

from celery import Celery

from stipt.calls.call import HAND_OVER, Call, Destination
from stipt.calls.threads import in_thread
from stipt.config.environment import expand
from stipt.config.settings import DestinationSettings
from stipt.rules.delivery import Outcome, Result
from stipt.timeline.durations import DAY, SECOND
from stipt.timeline.instants import to_datetime


class CeleryDestination(Destination):
    timeout = DAY

    def __init__(self, task: str, settings: DestinationSettings) -> None:
        self._task = task
        self._queue = settings.queue
        self._broker = expand(settings.broker or "")
        self._celery = Celery(set_as_current=False, fixups=[])

    async def send(self, call: Call) -> Outcome:
        try:
            with call.clock.real_time():
                async with asyncio.timeout(min(call.deadline - call.clock.now(), HAND_OVER) / SECOND):
                    return await in_thread(self._publish, call)
        except TimeoutError:
            return Outcome(Result.UNKNOWN, "timed out with no answer from the broker")

    def _publish(self, call: Call) -> Outcome:
        """Each transport has errors of its own, whose texts may hold the broker's password."""
        failure, doing = Result.NOT_TAKEN, "cannot reach the broker"
        try:
            with self._celery.connection_for_write(
                self._broker, transport_options={"confirm_publish": True, "max_retries": 0}
            ) as connection:
                connection.connect()
                failure, doing = Result.UNKNOWN, "the broker did not confirm the task"
                self._celery.send_task(
                    self._task,
                    args=[json.loads(call.body)],
                    task_id=call.key,
                    expires=to_datetime(call.deadline),
                    queue=self._queue,
                    connection=connection,
                    retry=False,
                    ignore_result=False,
                )
        except Exception as error:
            return Outcome(failure, f"{doing} ({type(error).__name__})")
        return Outcome(Result.ACCEPTED)

    async def aclose(self) -> None:
        self._celery.close()
