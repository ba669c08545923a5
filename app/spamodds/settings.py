"""The server's settings. Each is an option of `spamodds serve` and a `SPAMODDS_*` environment variable.

Even `--help` loads them, and importing pydantic would add half to its time.
"""

# `_option` returns a dataclass field.
# ruff: noqa: RUF009

import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Meta, ValidationError, convert

from spamodds import defaults
from spamodds.errors import InputError

_Value = TypeVar("_Value")

ENV_PREFIX = "SPAMODDS_"
MEANING = "meaning"
"""The key of an option's description, in its field's metadata."""

_Port = Annotated[int, Meta(ge=0, le=65535)]
_Count = Annotated[int, Meta(ge=1)]
_Seconds = Annotated[float, Meta(gt=0)]
_Probability = Annotated[float, Meta(gt=0, le=1)]
_ON, _OFF = ("yes", "on", "true", "1"), ("no", "off", "false", "0")


def _option(default: _Value, meaning: str, secret: bool = False) -> _Value:
    return field(default=default, repr=not secret, metadata={MEANING: meaning})


def _default_state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path("~/.local/state").expanduser()) / "spamodds"


@dataclass(frozen=True)
class Settings:
    """`read` makes them, and checks each."""

    host: str = _option("127.0.0.1", "The address to listen on.")
    port: _Port = _option(8000, "The HTTP port.")
    workers: _Count = _option(1, "How many processes serve.")
    model: list[Path] = field(
        default_factory=list,
        metadata={
            MEANING: "A model file to serve instead of the shipped ones. Repeat it for one of each kind."
        },
    )
    state_dir: Path = field(
        default_factory=_default_state_dir,
        metadata={
            MEANING: "The folder for the token and what is learned. By default ~/.local/state/spamodds."
        },
    )
    spam_cutoff: _Probability = _option(defaults.SPAM_CUTOFF, "Spam from this probability up.")
    ham_cutoff: Annotated[float, Meta(ge=0, le=1)] = _option(
        defaults.HAM_CUTOFF, "Ham up to this probability."
    )
    max_body_bytes: _Count = _option(64 << 20, "The largest request body.")
    max_batch: _Count = _option(10_000, "The most messages in one batch.")
    max_pending_bytes: _Count = _option(
        128 << 20, "The most bytes of large bodies that a worker holds at once."
    )
    max_requests: _Count = _option(512, "The most requests that a worker holds at once.")
    max_connections: _Count = _option(1024, "The most HTTP connections to a worker.")
    client_timeout: _Seconds = _option(
        20, "Seconds for a client to send its headers, or to move another 64 KiB."
    )
    idle_timeout: _Seconds = _option(75, "Seconds that a connection is kept between requests.")
    drain_seconds: Annotated[int, Meta(ge=0)] = _option(0, "Seconds to go on taking requests after SIGTERM.")
    stop_timeout: _Count = _option(20, "Seconds that requests then have to finish.")
    allowed_host: list[str] = field(
        default_factory=list,
        metadata={
            MEANING: "A name under which browsers reach the server, besides localhost. Repeat it for more."
        },
    )
    log_format: Literal["plain", "json"] = _option("plain", "The form of the log's lines.")
    log_requests: bool = _option(False, "Log each request's route, status and duration.")
    token: str | None = _option(
        None,
        "The token that feedback needs. By default one is made and kept in the state folder.",
        secret=True,
    )
    token_for_scoring: bool = _option(False, "Require the token for scoring too.")
    database_url: str | None = _option(
        None, "A postgresql:// URL. Feedback goes there instead of into the state folder.", secret=True
    )
    max_reports: Annotated[int, Meta(ge=1, le=5_000_000)] = _option(
        defaults.MAX_REPORTS, "The most reports kept."
    )
    max_store_bytes: _Count = _option(defaults.MAX_STORE_BYTES, "The most reported text kept.")
    max_user_reports: _Count = _option(defaults.MAX_USER_REPORTS, "The most reports of one user.")
    spamd_port: _Port | None = _option(None, "Speak spamd's protocol on this port.")
    spamd_allow_tell: bool = _option(False, "Let any spamd client teach, with no token.")
    spamd_clues: bool = _option(False, "List the clues in spamd's reports, which is much slower.")
    milter_port: _Port | None = _option(None, "Be a milter on this port.")
    milter_reject: _Probability | None = _option(
        None, "The milter rejects from this probability up. By default it only tags."
    )
    milter_timeout: _Seconds = _option(3600, "Seconds that the milter waits between SMTP steps.")
    mail_host: str = _option("127.0.0.1", "The address that spamd and the milter listen on.")
    mail_timeout: _Seconds = _option(30, "Seconds that they wait for the rest of a request.")
    mail_connections: _Count = _option(500, "The most connections to them, for each worker.")
    mail_without_token: bool = _option(False, "Let them score in spite of --token-for-scoring.")
    chosen: frozenset[str] = frozenset()
    """The options that were given, and not left at their defaults."""

    def __post_init__(self) -> None:
        if self.database_url and not self.database_url.startswith(("postgresql://", "postgres://")):
            raise _bad("database_url", "it must start with postgresql://")
        if not all(re.fullmatch(r"[a-z0-9._-]+", name) for name in self.allowed_host):
            raise _bad(
                "allowed_host", "give a bare name such as spam.example.org, with no scheme, port or wildcard"
            )
        if self.ham_cutoff > self.spam_cutoff:
            raise InputError("--ham-cutoff is above --spam-cutoff; lower it")
        if self.milter_reject is not None and self.milter_reject < self.spam_cutoff:
            raise InputError("--milter-reject is below --spam-cutoff; raise it")
        if self.token_for_scoring and self.mail_ports and not self.mail_without_token:
            raise InputError(
                "spamd and the milter have no password, so they would bypass --token-for-scoring; "
                "leave them off, or add --mail-without-token"
            )

    @property
    def mail_ports(self) -> dict[str, int]:
        """The ports of the mail protocols that are on."""
        ports = {"spamd": self.spamd_port, "milter": self.milter_port}
        return {protocol: port for protocol, port in ports.items() if port is not None}

    @property
    def store(self) -> str | Path:
        """Where feedback is kept."""
        return self.database_url or self.state_dir

    @classmethod
    def read(cls, **options: Any) -> Self:
        """Take the options that are not `None`, then the environment, then the defaults."""
        given = {name: value for name in OPTIONS if (value := _from_environment(name)) is not None}
        given |= {name: value for name, value in options.items() if value is not None}
        if "allowed_host" in given:
            given["allowed_host"] = " ".join(given["allowed_host"]).lower().replace(",", " ").split()
        return cls(**{name: _checked(name, value) for name, value in given.items()}, chosen=frozenset(given))


OPTIONS = {option.name: option for option in fields(Settings) if option.metadata}
TYPES = get_type_hints(Settings)
"""Each option's type, without its bounds."""


def _from_environment(name: str) -> Any:
    if not (text := os.environ.get(ENV_PREFIX + name.upper())):
        return None
    kind = TYPES[name]
    if get_origin(kind) is list:
        return list(filter(None, text.split(os.pathsep if name == "model" else ",")))
    if get_origin(kind) is Literal:
        return _one_of(name, text, get_args(kind))
    if kind is bool:
        return _one_of(name, text, _ON + _OFF) in _ON
    return _number(name, text) if {int, float} & {kind, *get_args(kind)} else text


def _one_of(name: str, text: str, words: tuple[str, ...]) -> str:
    if (word := text.strip().lower()) not in words:
        raise _bad(name, f"give one of {', '.join(words)}, not {text!r}")
    return word


def _number(name: str, text: str) -> float:
    """As the command line reads it. msgspec takes only JSON's numbers, and so not `.95`."""
    try:
        return float(text)
    except ValueError:
        raise _bad(name, f"give a plain number, not {text!r}") from None


def _checked(name: str, value: object) -> Any:
    try:
        return convert(value, OPTIONS[name].type, strict=False, dec_hook=lambda _, path: Path(path))
    except ValidationError as error:
        raise _bad(name, str(error)) from None


def _bad(name: str, cause: str) -> InputError:
    return InputError(f"--{name.replace('_', '-')} or {ENV_PREFIX}{name.upper()}: {cause}")
