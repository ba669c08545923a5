"""The compose file's replica set-up as plain processes, with one replica killed under load.

nginx and Prometheus run on the shipped files as they are. Each has a private /etc/hosts and /tmp.
"""

import asyncio
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from itertools import count
from pathlib import Path

import httpx
import orjson
import uvloop
import yaml

from benchmarks.bench import Bench
from benchmarks.load import JSON, request
from benchmarks.processes import HOST, Daemon, daemon
from benchmarks.product import Server, serving
from benchmarks.table import Row
from benchmarks.trials.client import BROKEN, at_most, connected
from tests.operations.wire import until
from tests.postgres import running_postgres

_ROOT = Path(__file__).parents[2]
_ADDRESSES = {"replica-1": "127.0.0.2", "replica-2": "127.0.0.3"}
_PROXY, _PROMETHEUS, _CLIENTS = 8080, 9090, 16
# The configuration goes to /mnt first, since the clone may lie under the /tmp that is then replaced.
_PRIVATELY = 'mount -B "$0" /etc/hosts && mount -B "$1" /mnt && mount -t tmpfs x /tmp && shift && exec "$@"'


def _contained(hosts: Path, port: int, *command: str | Path) -> AbstractContextManager[Daemon]:
    environment = os.environ | {"PATH": f"{os.environ['PATH']}:/usr/sbin"}
    return daemon(
        ["unshare", "--mount", "sh", "-c", _PRIVATELY, hosts, _ROOT / "deploy", *command],
        port,
        env=environment,
    )


def _replica(name: str, database: str, state: Path) -> AbstractContextManager[Server]:
    given = yaml.safe_load((_ROOT / "docker-compose.yml").read_text())["services"][name]["environment"]
    environment = {key: value for key, value in given.items() if not value.startswith("$")}
    environment["SPAMODDS_DATABASE_URL"] = database
    return serving("--host", _ADDRESSES[name], "--port", 8000, "--state-dir", state, env=environment)


async def _use(number: int, headers: dict[str, str], until_time: float, tally: Counter[str]) -> list[str]:
    """Every fourth client sends feedback. Return the ids that were acknowledged."""
    ids, teaches = [], number % 4 == 0
    for turn in count(step=100):
        # nginx closes a connection after 1,000 requests.
        async with connected(_PROXY) as client:
            for step in range(turn, turn + 100):
                if asyncio.get_running_loop().time() > until_time:
                    return ids
                body = orjson.dumps({"text": f"offer {number} of {step}", "label": "spam"})
                try:
                    answer = await client.ask(request("/feedback" if teaches else "/predict", body, headers))
                except BROKEN:
                    tally["failed"] += 1
                    break
                tally["served" if answer.status == 200 else "failed"] += 1
                if teaches and answer.status == 200:
                    ids.append(orjson.loads(answer.body)["id"])
    return ids


async def _load(victim: Server, headers: dict[str, str], seconds: int, tally: Counter[str]) -> set[str]:
    loop = asyncio.get_running_loop()
    loop.call_later(seconds / 2, victim.process.kill)
    users = [_use(number, headers, loop.time() + seconds, tally) for number in range(_CLIENTS)]
    return {id for ids in await asyncio.gather(*users) for id in ids}


def _scraped() -> list[str]:
    reply = httpx.get(f"http://{HOST}:{_PROMETHEUS}/api/v1/query?query=up", trust_env=False)
    return sorted(one["value"][1] for one in reply.json()["data"]["result"]) if reply.is_success else []


def rows(bench: Bench) -> Iterator[Row]:
    state, hosts, tally = bench.folder(), bench.folder() / "hosts", Counter[str]()
    hosts.write_text("".join(f"{address} {name}\n" for name, address in _ADDRESSES.items()))
    prometheus = "--config.file=/mnt/prometheus/prometheus.yml", "--storage.tsdb.path=/tmp/data"
    with ExitStack() as stack:
        database = stack.enter_context(running_postgres()).new_database()
        victim, survivor = (stack.enter_context(_replica(name, database, state)) for name in _ADDRESSES)
        stack.enter_context(_contained(hosts, _PROXY, "nginx", "-e", "stderr", "-c", "/mnt/nginx/nginx.conf"))
        stack.enter_context(_contained(hosts, _PROMETHEUS, "prometheus", *prometheus))
        headers = JSON | {"Authorization": f"Bearer {(state / 'token').read_text().strip()}"}
        ids = uvloop.run(_load(victim, headers, 4 if bench.quick else 10, tally))
        lost = sum(survivor.client.delete(f"/feedback/{id}", headers=headers).is_error for id in ids)
        assert ids and victim.process.poll() is not None
        until(lambda: _scraped() == ["0", "1"])
    work = f"one of two replicas killed during {tally['served']:,} requests"
    yield at_most(f"{work}: failed", tally["failed"])
    yield at_most(f"the same: lost, of {len(ids):,} acknowledged reports", lost)
