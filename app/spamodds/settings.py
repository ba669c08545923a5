"""The server's settings. Each is an option of `spamodds serve` and a `SPAMODDS_*` environment variable."""

import os
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from spamodds import defaults
from spamodds.errors import InputError

ENV_PREFIX = "SPAMODDS_"


def _default_state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path("~/.local/state").expanduser()) / "spamodds"


class Settings(BaseModel):
    # pydantic-settings would add a tenth to the start of every command.
    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True)

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The HTTP port.")
    workers: int = Field(1, ge=1, description="How many processes serve.")
    model: list[Path] = Field(
        [], description="A model file to serve instead of the shipped ones. Repeat it for one of each kind."
    )
    state_dir: Path = Field(
        default_factory=_default_state_dir,
        description="The folder for the token and what is learned. By default ~/.local/state/spamodds.",
    )
    spam_cutoff: float = Field(defaults.SPAM_CUTOFF, gt=0, le=1, description="Spam from this probability up.")
    ham_cutoff: float = Field(defaults.HAM_CUTOFF, ge=0, le=1, description="Ham up to this probability.")
    max_body_bytes: int = Field(64 << 20, ge=1, description="The largest request body.")
    max_batch: int = Field(10_000, ge=1, description="The most messages in one batch.")
    max_pending_bytes: int = Field(
        128 << 20, ge=1, description="The most bytes of large bodies that a worker holds at once."
    )
    max_requests: int = Field(512, ge=1, description="The most requests that a worker holds at once.")
    max_connections: int = Field(1024, ge=1, description="The most HTTP connections to a worker.")
    client_timeout: float = Field(
        20, gt=0, description="Seconds for a client to send its headers, or to move another 64 KiB."
    )
    idle_timeout: float = Field(75, gt=0, description="Seconds that a connection is kept between requests.")
    drain_seconds: int = Field(0, ge=0, description="Seconds to go on taking requests after SIGTERM.")
    stop_timeout: int = Field(20, ge=1, description="Seconds that requests then have to finish.")
    allowed_host: list[str] = Field(
        [], description="A name under which browsers reach the server, besides localhost. Repeat it for more."
    )
    log_format: Literal["plain", "json"] = Field("plain", description="The form of the log's lines.")
    log_requests: bool = Field(False, description="Log each request's route, status and duration.")
    token: SecretStr | None = Field(
        None,
        description="The token that feedback needs. By default one is made and kept in the state folder.",
    )
    token_for_scoring: bool = Field(False, description="Require the token for scoring too.")
    database_url: SecretStr | None = Field(
        None, description="A postgresql:// URL. Feedback goes there instead of into the state folder."
    )
    max_reports: int = Field(defaults.MAX_REPORTS, ge=1, le=5_000_000, description="The most reports kept.")
    max_store_bytes: int = Field(defaults.MAX_STORE_BYTES, ge=1, description="The most reported text kept.")
    max_user_reports: int = Field(
        defaults.MAX_USER_REPORTS, ge=1, description="The most reports of one user."
    )
    spamd_port: int | None = Field(None, ge=0, le=65535, description="Speak spamd's protocol on this port.")
    spamd_allow_tell: bool = Field(False, description="Let any spamd client teach, with no token.")
    spamd_clues: bool = Field(False, description="List the clues in spamd's reports, which is much slower.")
    milter_port: int | None = Field(None, ge=0, le=65535, description="Be a milter on this port.")
    milter_reject: float | None = Field(
        None, gt=0, le=1, description="The milter rejects from this probability up. By default it only tags."
    )
    milter_timeout: float = Field(3600, gt=0, description="Seconds that the milter waits between SMTP steps.")
    mail_host: str = Field("127.0.0.1", description="The address that spamd and the milter listen on.")
    mail_timeout: float = Field(30, gt=0, description="Seconds that they wait for the rest of a request.")
    mail_connections: int = Field(500, ge=1, description="The most connections to them, for each worker.")
    mail_without_token: bool = Field(False, description="Let them score in spite of --token-for-scoring.")

    @property
    def mail_ports(self) -> dict[str, int]:
        """The ports of the mail protocols that are on."""
        ports = {"spamd": self.spamd_port, "milter": self.milter_port}
        return {protocol: port for protocol, port in ports.items() if port is not None}

    @property
    def store(self) -> str | Path:
        """Where feedback is kept."""
        return self.database_url.get_secret_value() if self.database_url else self.state_dir

    @field_validator("database_url")
    @classmethod
    def _check_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("postgresql://", "postgres://")):
            raise ValueError("it must start with postgresql://")
        return url

    @field_validator("model", mode="before")
    @classmethod
    def _split_paths(cls, value: object) -> object:
        return value.split(os.pathsep) if isinstance(value, str) else value

    @field_validator("allowed_host", mode="before")
    @classmethod
    def _split_names(cls, value: str | list[str]) -> list[str]:
        names = (value if isinstance(value, str) else ",".join(value)).lower().replace(",", " ").split()
        if not all(re.fullmatch(r"[a-z0-9._-]+", name) for name in names):
            raise ValueError("give a bare name such as spam.example.org, with no scheme, port or wildcard")
        return names

    @model_validator(mode="after")
    def _check_cutoffs(self) -> Self:
        if self.ham_cutoff > self.spam_cutoff:
            raise ValueError("--ham-cutoff is above --spam-cutoff; lower it")
        return self

    @model_validator(mode="after")
    def _check_mail_ports(self) -> Self:
        if self.token_for_scoring and self.mail_ports and not self.mail_without_token:
            raise ValueError(
                "spamd and the milter have no password, so they would bypass --token-for-scoring; "
                "leave them off, or add --mail-without-token"
            )
        if self.milter_reject is not None and self.milter_reject < self.spam_cutoff:
            raise ValueError("--milter-reject is below --spam-cutoff; raise it")
        return self

    @classmethod
    def read(cls, **options: Any) -> Self:
        """Take the options that are not `None`, then the environment, then the defaults."""
        given = {name: os.environ.get(ENV_PREFIX + name.upper()) for name in cls.model_fields}
        given = {name: value for name, value in given.items() if value}
        given |= {name: value for name, value in options.items() if value is not None}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            names = [
                f"--{str(name).replace('_', '-')} or {ENV_PREFIX}{str(name).upper()}: "
                for name in first["loc"]
            ]
            raise InputError("".join(names[:1]) + first["msg"].removeprefix("Value error, ")) from None
