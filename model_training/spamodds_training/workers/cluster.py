"""Has joblib run waves of calls on a Dask cluster."""

import logging
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from spamodds.errors import InputError, SpamoddsError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_Wave = Generator[Any, None, None]
"""The results of calls that have been started."""

_CALLS_PER_THREAD = 8
_WAIT_SECONDS = 10
_GLANCE_SECONDS = 0.2


def on_cluster(
    address: str, work: Callable[..., _Result], calls: Iterator[tuple[_Item, tuple[Any, ...]]]
) -> Iterator[tuple[_Item, _Result]]:
    """Start each wave before collecting the last, so that reading overlaps the work.

    Given the whole stream, joblib would read it on another thread and let results pile up.
    If a worker dies, the scheduler gives its calls to another.
    """
    started: deque[tuple[list[_Item], _Wave]] = deque()
    with _client_of(address) as client:
        size = (sum(client.nthreads().values()) or 1) * _CALLS_PER_THREAD
        try:
            while (batch := list(islice(calls, size))) or started:
                if batch:
                    wave = _start(client, [delayed(work)(*given) for _, given in batch])
                    started.append(([item for item, _ in batch], wave))
                if len(started) > 1 or not batch:
                    items, wave = started.popleft()
                    yield from zip(items, _collect(client, wave), strict=True)
        finally:
            with warnings.catch_warnings(action="ignore"):
                for _, wave in started:
                    wave.close()


def _start(client: Any, calls: list[Any]) -> _Wave:
    with parallel_config(backend="dask", n_jobs=-1, client=client):
        wave: _Wave = Parallel(return_as="generator", pre_dispatch="all", batch_size=1)(calls)
    return wave


def _collect(client: Any, wave: _Wave) -> list[Any]:
    """joblib would wait for ever on a scheduler that is gone, so it waits on a thread of its own."""
    outcome: Future[list[Any]] = Future()

    def drain() -> None:
        try:
            outcome.set_result(list(wave))
        except BaseException as error:
            outcome.set_exception(error)

    waiting = threading.Thread(target=drain, daemon=True)
    waiting.start()
    while waiting.is_alive():
        if client.status == "closed":
            raise ConnectionError
        waiting.join(_GLANCE_SECONDS)
    return outcome.result()


@contextmanager
def _client_of(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError, get_address_host_port
    except ImportError:
        raise InputError("--scheduler needs Dask; install spamodds with its [dask] extra") from None
    try:
        # A client that is given a malformed address hangs at exit, and then prints a traceback.
        get_address_host_port(address)
    except ValueError:
        raise InputError(f"--scheduler takes an address such as tcp://HOST:8786, not {address}") from None
    try:
        client = Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {address}; check --scheduler") from None
    # A run that ends early would log a traceback for each result that is still on its way.
    with _muted("distributed.client"), _muted("tornado.application"), client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
            _check_versions(client)
            yield client
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers; start some") from None
        except KilledWorker:
            raise SpamoddsError(
                "one chunk kept killing Dask workers; give them spamodds and more memory"
            ) from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CommClosedError):
                raise
            raise SpamoddsError(f"lost the Dask scheduler at {address}; start it and try again") from None


def _check_versions(client: Any) -> None:
    """Another version might extract other features, and nothing would show it."""
    own = version("spamodds")
    for worker, theirs in client.run(version, "spamodds", on_error="return").items():
        if theirs != own:
            raise InputError(f"the Dask worker at {worker} lacks spamodds {own}; install that version there")


@contextmanager
def _muted(name: str) -> Iterator[None]:
    logger = logging.getLogger(name)
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
