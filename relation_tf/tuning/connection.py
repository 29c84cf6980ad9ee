"""Both ends of KerasTuner's gRPC service, by which workers share a chief's search.

KerasTuner's own server and client are set up by environment variables, wait an hour for a peer
that has died, and take scores from a worker with any data. These use its service without them.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # Its failures are reported here, in plain words.

import grpc
from keras_tuner.engine.trial import Trial
from keras_tuner.src import protos
from keras_tuner.src.distribute.oracle_chief import OracleServicer

from relation_tf.errors import RelationError, excerpt
from relation_tf.tuning.chief import Chief
from relation_tf.tuning.trials import IDLE_SECONDS

logger = logging.getLogger(__name__)

WAIT_SECONDS = 60.0


@contextmanager
def listening(chief: Chief, address: str, identity: Mapping[str, str]) -> Iterator[None]:
    # By default gRPC lets a second chief bind the same port and take half of the calls.
    options = [("grpc.so_reuseport", 0)]
    server = grpc.server(
        ThreadPoolExecutor(4), interceptors=[_SameSearch(identity)], options=options
    )
    protos.get_service_grpc().add_OracleServicer_to_server(OracleServicer(chief), server)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError:
        raise RelationError(f"Cannot listen on {address}. Choose another port or host.") from None
    server.start()
    logger.info("Workers can join with --chief %s:%d", address.rpartition(":")[0], port)
    try:
        yield
        chief.search_is_done = True
        time.sleep(5 * IDLE_SECONDS)  # Every worker is idle now, and about to ask.
    finally:
        server.stop(grace=1).wait()


class _SameSearch(grpc.ServerInterceptor):
    """Refuses a worker whose scores would not be comparable."""

    def __init__(self, identity: Mapping[str, str]) -> None:
        self.identity = identity

    def intercept_service(self, continuation: Callable[[Any], Any], call: Any) -> Any:
        theirs = dict(call.invocation_metadata)
        if differing := [name for name, own in self.identity.items() if theirs.get(name) != own]:
            refusal = (grpc.StatusCode.FAILED_PRECONDITION, differing[0])
            return grpc.unary_unary_rpc_method_handler(lambda _, context: context.abort(*refusal))
        return continuation(call)


class RemoteChief:
    def __init__(self, address: str, identity: Mapping[str, str]) -> None:
        self._address, self._identity = address, identity
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 1000)]
        self._stub = protos.get_service_grpc().OracleStub(grpc.insecure_channel(address, options))
        logger.info("Joining the search at %s", address)
        self._call("GetSpace", wait=True)

    def create_trial(self, tuner_id: str) -> Trial:
        return Trial.from_proto(self._call("CreateTrial", tuner_id=tuner_id).trial)

    def get_trial(self, trial_id: str) -> Trial:
        return Trial.from_proto(self._call("GetTrial", trial_id=trial_id).trial)

    def update_trial(self, trial_id: str, metrics: Mapping[str, float]) -> Trial:
        return Trial.from_proto(self._call("UpdateTrial", trial_id=trial_id, metrics=metrics).trial)

    def end_trial(self, trial: Trial) -> None:
        self._call("EndTrial", trial=trial.to_proto())

    def _call(self, method: str, wait: bool = False, **fields: Any) -> Any:
        request = getattr(protos.get_service(), f"{method}Request")(**fields)
        try:
            return getattr(self._stub, method)(
                request, WAIT_SECONDS, tuple(self._identity.items()), wait_for_ready=wait
            )
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.FAILED_PRECONDITION:
                raise RelationError(
                    f"This worker and the chief at {self._address} differ in their "
                    f"{excerpt(error.details())}. Give both the same data, space and flags."
                ) from None
            raise RelationError(
                f"No chief answers at {self._address}: its search has ended, or has not begun. "
                "Start or resume it with --listen, then start this worker again."
            ) from None
