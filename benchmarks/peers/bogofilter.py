"""bogofilter, in bulk mode."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpora import Mail
from benchmarks.processes import Run, run

# The exit status is the verdict: spam, ham or unsure.
_VERDICTS = (0, 1, 2)
_CACHE_MB = 64


@dataclass(frozen=True)
class Bogofilter:
    folder: Path
    """Holds the word list."""

    def learn(self, mails: Sequence[Mail]) -> float:
        """Returns the CPU seconds that it took."""
        by_flag = {
            flag: [mail.path for mail in mails if mail.is_spam == is_spam]
            for flag, is_spam in (("-s", True), ("-n", False))
        }
        return sum(self._bulk(flag, paths).cpu_seconds for flag, paths in by_flag.items() if paths)

    def scan(self, paths: Sequence[Path]) -> tuple[list[float], Run]:
        """Each file's score, from one process."""
        done = self._bulk("-TT", paths)
        scores = dict(line.rsplit(maxsplit=1) for line in done.output.decode().splitlines())
        return [float(scores[str(path)]) for path in paths], done

    def scan_one(self, path: Path) -> tuple[float, Run]:
        done = self._run("-TT", "-I", path)
        return float(done.output), done

    def explain(self, paths: Sequence[Path]) -> Run:
        """Lists each file's tokens with their weights."""
        return self._bulk("-vvv", paths)

    def _bulk(self, flag: str, paths: Iterable[Path]) -> Run:
        return self._run(flag, "-b", "-k", _CACHE_MB, stdin="".join(f"{path}\n" for path in paths).encode())

    def _run(self, *options: str | int | Path, stdin: bytes = b"") -> Run:
        return run(["bogofilter", "-C", "-d", self.folder, *options], stdin, _VERDICTS)
