"""A workflow, started on a Temporal cluster, which refuses an id that it has seen before."""

import asyncio
import json
from datetime import timedelta

from temporalio.client import Client
from temporalio.common import WorkflowIDConflictPolicy, WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RetryConfig, RPCError, RPCStatusCode

from stipt.calls.call import HAND_OVER, Call, Destination
from stipt.config.environment import expand
from stipt.config.settings import DestinationSettings
from stipt.rules.delivery import Outcome, Result
from stipt.timeline.durations import DAY, SECOND

_RESULTS = {
    RPCStatusCode.RESOURCE_EXHAUSTED: Result.NOT_TAKEN,
    RPCStatusCode.UNAVAILABLE: Result.UNKNOWN,
    RPCStatusCode.DEADLINE_EXCEEDED: Result.UNKNOWN,
    RPCStatusCode.CANCELLED: Result.UNKNOWN,
}


class TemporalDestination(Destination):
    idempotent = True
    timeout = DAY

    def __init__(self, settings: DestinationSettings) -> None:
        self._workflow = settings.temporal or ""
        self._task_queue = settings.task_queue or ""
        self._address = expand(settings.address or "")
        self._namespace = expand(settings.namespace or "default")
        self._api_key = expand(settings.api_key or "")
        self._client: Client | None = None

    async def send(self, call: Call) -> Outcome:
        left = max(call.deadline - call.clock.now(), 1)
        try:
            with call.clock.real_time():
                async with asyncio.timeout(min(left, HAND_OVER) / SECOND):
                    client = await self._connect()
                    await client.start_workflow(
                        self._workflow,
                        json.loads(call.body),
                        id=call.key,
                        task_queue=self._task_queue,
                        execution_timeout=timedelta(milliseconds=left),
                        id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                        id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                    )
        except WorkflowAlreadyStartedError:
            return Outcome(Result.ACCEPTED, "it had already run")
        except RPCError as error:
            return Outcome(_RESULTS.get(error.status, Result.ERROR), error.message)
        except (RuntimeError, ValueError, TimeoutError):
            if self._client is None:
                return Outcome(Result.NOT_TAKEN, "cannot connect to Temporal")
            return Outcome(Result.UNKNOWN, "no answer from Temporal")
        return Outcome(Result.ACCEPTED)

    async def _connect(self) -> Client:
        self._client = self._client or await Client.connect(
            self._address,
            namespace=self._namespace,
            api_key=self._api_key or None,
            tls=bool(self._api_key),
            retry_config=RetryConfig(max_retries=1),  # It counts attempts; 0 would mean no limit.
        )
        return self._client
