"""Has joblib run waves of calls on a Dask cluster."""

import logging
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import version
from typing import Any

from spamodds.errors import InputError, SpamoddsError
from spamodds_training.workers.pools import Wave, start_wave

_WAIT_SECONDS = 10
_GLANCE_SECONDS = 0.2


class Cluster:
    """If a worker dies, the scheduler gives its calls to another."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.size: int = sum(client.nthreads().values()) or 1

    def start(self, calls: list[Any]) -> Wave:
        return start_wave(calls, backend="dask", n_jobs=-1, client=self._client)

    def collect(self, wave: Wave) -> list[Any]:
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
            if self._client.status == "closed":
                raise ConnectionError
            waiting.join(_GLANCE_SECONDS)
        return outcome.result()

    def abandon(self, wave: Wave) -> None:
        with warnings.catch_warnings(action="ignore"):
            wave.close()

    def undisturbed(self) -> AbstractContextManager[None]:
        """A cluster may never answer, so Ctrl-C must work at any time."""
        return nullcontext()


@contextmanager
def cluster_at(address: str) -> Iterator[Cluster]:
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
    with _muted(logging.getLogger("distributed.client")), client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
            _check_versions(client)
            yield Cluster(client)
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
def _muted(logger: logging.Logger) -> Iterator[None]:
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
