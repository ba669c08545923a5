"""Runs programs, and reads their CPU time and memory."""

import os
import re
import resource
import socket
import subprocess
import tempfile
import time
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

Command = Sequence[str | int | Path]

HOST = "127.0.0.1"
_START_SECONDS, _STOP_SECONDS = 120, 20


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: bytes


class Daemon(NamedTuple):
    pid: int
    port: int


def run(command: Command, stdin: bytes = b"", statuses: Container[int] = (0,)) -> Run:
    """Run a command to its end. Its CPU time includes that of the children that it waited for."""
    # With a file for output, this process is not woken for each line.
    with tempfile.TemporaryFile() as output:
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        done = subprocess.run(list(map(str, command)), input=stdin, stdout=output, stderr=subprocess.PIPE)
        seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode not in statuses:
            raise RuntimeError(f"{done.args} ended with {done.returncode}: {done.stderr.decode()[-2000:]}")
        output.seek(0)
        return Run(
            seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output.read()
        )


def _family(pid: int) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def cpu_seconds(*pids: int) -> float:
    """The CPU time so far of these processes and their descendants."""
    return sum(sum(process.cpu_times()[:4]) for pid in pids for process in _family(pid))


def peak_mib(pid: int) -> float:
    """The peak resident memory so far of a process, plus that of each living descendant."""
    statuses = "".join(Path(f"/proc/{process.pid}/status").read_text() for process in _family(pid))
    return sum(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses))) / 1024


def run_for_peak_mib(command: Command) -> float:
    """Run a command to its end. It is watched, because `ru_maxrss` starts from the parent's own peak."""
    peak = 0.0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
                peak = max(peak, peak_mib(process.pid))
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


@contextmanager
def daemon(command: Command, port: int, **options: Any) -> Iterator[Daemon]:
    """Keep a server running, from when it listens on `port`. The `options` are those of `Popen`."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start")
                time.sleep(0.02)
            yield Daemon(process.pid, port)
        except Exception as error:
            log.seek(0)
            error.add_note(f"The log of {command[0]} ends: {log.read()[-1000:].decode(errors='replace')}")
            raise
        finally:
            family = _family(process.pid) if process.poll() is None else []
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            for straggler in family:
                with suppress(psutil.NoSuchProcess):
                    straggler.kill()
            process.wait()


@contextmanager
def unprivileged_home() -> Iterator[tuple[Path, dict[str, Any]]]:
    """A scratch folder, and the options for `daemon`, for a server that will not run as root."""
    with tempfile.TemporaryDirectory(prefix="peer-") as home:
        options: dict[str, Any] = {"cwd": home, "env": {**os.environ, "HOME": home}}
        if os.geteuid() == 0:
            nobody = 65534
            os.chown(home, nobody, nobody)
            options |= {"user": nobody, "group": nobody, "extra_groups": []}
        yield Path(home), options
