"""All commands. Each imports what it needs when it runs, so that `--help` is quick."""

import sys
from collections.abc import Sequence

import typer

from mlrule_gui.cli import console, streams
from mlrule_gui.cli.check import check, update
from mlrule_gui.cli.compare import compare
from mlrule_gui.cli.explain import explain
from mlrule_gui.cli.export import export
from mlrule_gui.cli.import_rules import import_rules
from mlrule_gui.cli.info import info
from mlrule_gui.cli.learn import learn
from mlrule_gui.cli.predict import evaluate, predict
from mlrule_gui.errors import InputError

app = typer.Typer(
    help="Learn multi-label decision lists, and look inside them. `mlrule-gui` opens the app.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (info, learn, predict, evaluate, check, update, explain, export, compare):
    app.command()(command)
app.command("import")(import_rules)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"mlrule {metadata.version('mlrule-gui')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Show the version."),
) -> None:
    pass


def run(arguments: Sequence[str] | None) -> None:
    with streams.guarded_stderr():
        try:
            with streams.guarded_stdout():
                app(arguments, prog_name="mlrule")
        except InputError as error:
            console.note(f"Error: {console.in_options(str(error))}")
            sys.exit(2)
        except MemoryError:
            console.note("Error: There is not enough memory for this job.")
            sys.exit(2)
