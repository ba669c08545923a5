"""The two places where joblib runs a wave of calls: processes on this machine, or a Dask cluster."""

import logging
import signal
import threading
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from joblib import Parallel, parallel_config

from spamodds.errors import InputError, SpamoddsError

Wave = Generator[Any, None, None]
"""The results of calls that have been started."""

_WAIT_SECONDS = 10
_GLANCE_SECONDS = 0.2


def _start(calls: list[Any], **backend: Any) -> Wave:
    with parallel_config(**backend):
        wave: Wave = Parallel(return_as="generator", pre_dispatch="all", batch_size=1)(calls)
    return wave


class Processes:
    """A wave is always left to finish, since joblib prints tracebacks when it is cut short."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._are_running = False

    def start(self, calls: list[Any]) -> Wave:
        # The terminal sends Ctrl-C to every process, and new ones inherit that it is ignored.
        with nullcontext() if self._are_running else _on_ctrl_c(signal.SIG_IGN):
            self._are_running = True
            return _start(calls, backend="loky", n_jobs=self.size)

    def collect(self, wave: Wave) -> list[Any]:
        try:
            return list(wave)
        except BrokenExecutor:
            raise SpamoddsError(
                "a worker process was killed, perhaps for lack of memory; try --jobs 1"
            ) from None

    def abandon(self, wave: Wave) -> None:
        with suppress(Exception):
            self.collect(wave)

    def undisturbed(self) -> AbstractContextManager[None]:
        return _ctrl_c_put_off()


class Cluster:
    """If a worker dies, the scheduler gives its calls to another."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.size: int = sum(client.nthreads().values()) or 1

    def start(self, calls: list[Any]) -> Wave:
        return _start(calls, backend="dask", n_jobs=-1, client=self._client)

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
        raise InputError("--scheduler needs Dask; install spamodds[dask]") from None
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


@contextmanager
def _muted(logger: logging.Logger) -> Iterator[None]:
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


@contextmanager
def _on_ctrl_c(handler: Any) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    pressed = threading.Event()
    with _on_ctrl_c(lambda *_: pressed.set()):
        yield
    if pressed.is_set():
        signal.raise_signal(signal.SIGINT)
