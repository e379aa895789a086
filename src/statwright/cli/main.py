"""The ``statwright`` command."""

import atexit
import codecs
import errno
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Group, Parameter

from statwright.cli import process
from statwright.cli.workbench import OPEN, RUN, attach_open
from statwright.core.errors import StatwrightError
from statwright.core.spelling import COMMAND_LINE, spelled_for
from statwright.core.version import __version__
from statwright.render.safe import visible
from statwright.verbs.registry import STAGES

USER_ERROR = 2
_STAGES = {"The workbench": (OPEN, RUN), **STAGES}
_INTERRUPTED = 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _application(tokens: list[str]) -> App:
    """Load the command that was typed, which may rewrite its tokens; or else list them all."""
    app = App(
        name="statwright",
        help="From a messy table to a defensible answer.",
        help_epilogue="Start with: statwright demo\nEach command has its own --help.",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=(), allow_leading_hyphen=False),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    app["--help"].group = app["--version"].group = Group("About", sort_key=len(_STAGES))
    known = any(command.name in tokens[:1] for stage in _STAGES.values() for command in stage)
    for rank, (stage, commands) in enumerate(_STAGES.items()):
        group = Group(stage, sort_key=rank)
        for place, command in enumerate(commands):
            *family, name = path = command.name.split()
            if path[0] not in tokens[:1] and (family or known):
                continue
            child = App(name=name, help=command.summary, sort_key=place, version_flags=())
            if command is OPEN and tokens[:1] == path:
                attach_open(child)
            elif command.example and tokens[: len(path)] == path:
                from statwright.cli.adapter import attach

                tokens[len(path) :] = attach(child, command, tokens[len(path) :])
            if not family:
                child.group = group
            (app[family[0]] if family else app).command(child)
    return app


def main(tokens: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    tokens = list(tokens)
    try:
        with spelled_for(COMMAND_LINE):
            return _application(tokens)(tokens, exit_on_error=False, print_error=False) or 0
    except CycloptsError as error:
        asked = " ".join(["statwright", *(error.command_chain or ())])
        cause = error.__cause__ if isinstance(error.__cause__, StatwrightError) else error
        print(f"{visible(str(cause))}\nSee: {asked} --help", file=sys.stderr)
    except StatwrightError as error:
        print(visible(str(error)), file=sys.stderr)
    except MemoryError:
        print("This machine ran out of memory. Try fewer columns or rows.", file=sys.stderr)
    except KeyboardInterrupt:
        return _INTERRUPTED
    return USER_ERROR


def _in_plain_letters(error: UnicodeError) -> tuple[str, int]:
    from anyascii import anyascii

    assert isinstance(error, UnicodeEncodeError)
    return anyascii(error.object[error.start : error.end]), error.end


def _leave(ending: list[int]) -> None:
    """Once all else that runs at exit has, spare Python the freeing of its modules and arrays."""
    if ending:
        os._exit(ending[0])


def run() -> NoReturn:
    atexit.register(_leave, ending := list[int]())
    process.tune(sys.argv[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Help has signs that a code page such as cp1252 lacks.
        codecs.register_error("anyascii", _in_plain_letters)
        sys.stdout.reconfigure(errors="anyascii")
    sys.stdout = sys.stdout or io.StringIO()
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, *_NO_ROOM):
            raise
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A broken pipe only means that its reader has seen enough.
        status = 0 if error.errno == errno.EPIPE else USER_ERROR
        if status:
            print(f"Cannot write the output: {error.strerror}.", file=sys.stderr)
    ending.append(status)
    sys.exit(status)
