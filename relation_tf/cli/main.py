"""Chooses a command, parses its flags, and turns failures into messages and exit statuses."""

import logging
import os
import signal
import sys
import textwrap
from collections.abc import Sequence
from importlib.metadata import version
from types import ModuleType
from typing import NoReturn

from absl import flags

from relation_tf.cli import (
    compare,
    convert,
    distill,
    evaluate,
    explain,
    extract,
    inspect,
    options,
    pipeline,
    predict,
    serve,
    train,
    tune,
)
from relation_tf.errors import RelationError, unknown

COMMANDS = {
    "train": train,
    "evaluate": evaluate,
    "predict": predict,
    "explain": explain,
    "extract": extract,
    "convert": convert,
    "inspect": inspect,
    "compare": compare,
    "tune": tune,
    "distill": distill,
    "serve": serve,
    "pipeline": pipeline,
}

_HELP = {"-h", "-help", "--help", "--helpshort", "--helpfull"}


def main(command: ModuleType | None = None) -> NoReturn:
    """Runs a command's module on the program's arguments. With none, the first one names it."""
    logger = logging.getLogger("relation_tf")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    sys.exit(run(sys.argv[1:], command))


def run(arguments: Sequence[str], command: ModuleType | None = None) -> int:
    try:
        if command:
            _run_command(command, arguments)
        else:
            _dispatch(*arguments or ["--help"])
        sys.stdout.flush()
    except flags.Error as error:
        print(f"Error: {str(error).rstrip('.? ')}. Add --help to see the flags.", file=sys.stderr)
        return 2
    except RelationError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"Error: {error}. Check the path, its permissions and free space.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0


def _dispatch(name: str, *arguments: str) -> None:
    if name in _HELP or name == "help":
        print("Usage: relation-tf COMMAND [flags]\n")
        for listed, module in COMMANDS.items():
            print(f"  {listed:10}{str(module.__doc__).splitlines()[0]}")
        print("\nrelation-tf COMMAND --help lists a command's flags.")
    elif name == "--version":
        print(f"relation-tf {version('relation-tf')}")
    elif name in COMMANDS:
        _run_command(COMMANDS[name], arguments)
    else:
        raise unknown("command", name, COMMANDS)


def _run_command(module: ModuleType, arguments: Sequence[str]) -> None:
    values = flags.FlagValues()  # Not the global one, where libraries put their own flags.
    module.define(values)
    if _HELP.intersection(arguments):
        _print_help(module, values)
        return
    options.parse(values, arguments, module.REQUIRED)
    module.run(values)


def _print_help(module: ModuleType, values: flags.FlagValues) -> None:
    print(module.__doc__)
    for name in values:
        flag = values[name]
        note = " Required." if name in module.REQUIRED else ""
        note += f" Default: {flag.default}." if flag.default else ""
        meaning = " ".join(f"{flag.help}".split()).rstrip(".") + "." + note
        print(
            textwrap.fill(meaning, 80, initial_indent=f"  --{name:16}", subsequent_indent=" " * 20)
        )
