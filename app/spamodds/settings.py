"""The server's settings. Each is an option of `spamodds serve` and a `SPAMODDS_*` environment variable."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from spamodds import defaults
from spamodds.errors import InputError

ENV_PREFIX = "SPAMODDS_"


def _default_state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path("~/.local/state").expanduser()) / "spamodds"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True)

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The HTTP port.")
    workers: int = Field(1, ge=1, description="How many processes serve.")
    model: Annotated[list[Path], NoDecode] = Field(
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

    @field_validator("model", mode="before")
    @classmethod
    def _split_paths(cls, value: object) -> object:
        return value.split(os.pathsep) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_cutoffs(self) -> Self:
        if self.ham_cutoff > self.spam_cutoff:
            raise ValueError("--ham-cutoff is above --spam-cutoff; lower it")
        return self

    @classmethod
    def read(cls, **options: Any) -> Self:
        """Take the options that are not `None`, then the environment, then the defaults."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            names = [
                f"--{str(name).replace('_', '-')} or {ENV_PREFIX}{str(name).upper()}: "
                for name in first["loc"]
            ]
            raise InputError("".join(names[:1]) + first["msg"].removeprefix("Value error, ")) from None
