"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import os
import sys

import typer

from spamodds.cli.classify import classify
from spamodds.cli.evaluate import evaluate
from spamodds.cli.filter import FilterCommand, filter_mail
from spamodds.cli.interrupts import INTERRUPTED, is_ctrl_c
from spamodds.cli.learn import ManyPaths, erase, forget, learn
from spamodds.cli.serve import compile_kernels, serve
from spamodds.cli.train import train
from spamodds.cli.transfer import export, import_
from spamodds.errors import SpamoddsError
from spamodds.lazy import collect_seldom

app = typer.Typer(
    help="Tell spam from ham, in raw e-mail and short texts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve, train, evaluate, classify):
    app.command()(command)
app.command("filter", cls=FilterCommand)(filter_mail)
app.command(cls=ManyPaths)(learn)
app.command()(forget)
app.command()(erase)
app.command()(export)
app.command("import")(import_)
app.command("compile")(compile_kernels)


@app.callback(invoke_without_command=True)
def _version(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        from importlib import metadata

        print(metadata.version("spamodds"))
        raise typer.Exit


def main() -> None:
    # No step uses BLAS on anything large, and its idle threads spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pydantic would read the metadata of every installed package, to look for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    collect_seldom()
    try:
        app(prog_name="spamodds")
    except SpamoddsError as error:
        sys.exit(f"spamodds: {error}")
    except SystemError as error:
        if not is_ctrl_c(error):
            raise
        sys.exit(INTERRUPTED)
    finally:
        # Python would otherwise walk every object once more on its way out.
        gc.freeze()
