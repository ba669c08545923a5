"""The parent of several workers."""

import logging
import os
import signal
from multiprocessing import parent_process
from threading import Thread

from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from spamodds.errors import SpamoddsError
from spamodds.server.models import take_hangup

_log = logging.getLogger("spamodds")


class Supervisor(Multiprocess):
    """uvicorn's, which replaces workers that die or hang. On SIGHUP they reload, and are not restarted."""

    def run(self) -> None:
        super().run()
        if any(worker.exitcode == STARTUP_FAILURE for worker in self.processes):
            raise SpamoddsError("a worker could not start; the log above says why")

    def handle_signals(self) -> None:
        super().handle_signals()
        if take_hangup():
            for worker in self.processes:
                if worker.pid and worker.exitcode is None:
                    os.kill(worker.pid, signal.SIGHUP)

    def keep_subprocess_alive(self) -> None:
        before = list(self.processes)
        # While the parent holds both ends of a worker's pipe, a ping cannot see that it has just died.
        for worker in before:
            worker.child_conn.close()
        super().keep_subprocess_alive()
        for worker in before:
            if worker not in self.processes:
                _log.error("Worker %s ended with status %s, and was replaced", worker.pid, worker.exitcode)


def stop_with_parent() -> None:
    """Without this, the workers of a killed parent would hold the port against the next start."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    Thread(target=watch, daemon=True).start()
