"""The process: its streams, its exit status, and interrupts."""

import codecs
import gc
import io
import os
import signal
import socket
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from threading import Event, Thread
from typing import NoReturn

from guha.cli.arguments import parse_arguments
from guha.errors import GuhaError, LimitError

DONE, BAD_INPUT, LIMIT_REACHED, INTERRUPTED = 0, 2, 3, 130

_SECONDS_TO_TIDY_UP = 0.6
_OUT_OF_MEMORY = "the memory ran out. Tighten the quantifiers, shorten the cedents, or use fewer columns."
_IN_ASCII = str.maketrans({"→": "->", "¬": "~", "≥": ">=", "≤": "<=", "−": "-", "≈": "~", "…": "..."})
_SHOW_CURSOR = "\x1b[?25h"


def main() -> NoReturn:
    # Most objects come from imports and stay to the end, so looking among them for garbage only costs time.
    gc.set_threshold(200_000)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed before Python started
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))
    codecs.register_error("spelled_out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelled_out")
    interrupted = _watch_for_interrupt()
    try:
        status = execute(sys.argv[1:])
    except BaseException as error:
        # A library may turn an interrupt into an error of its own.
        if isinstance(error, KeyboardInterrupt) or interrupted.is_set():
            _leave_interrupted()
        raise
    gc.freeze()
    sys.exit(status)


def execute(arguments: Sequence[str]) -> int:
    """Carry out one command line, and give its exit status."""
    options = parse_arguments(arguments)
    from guha.cli.streams import discard, tell

    try:
        getattr(import_module(f"guha.cli.{options.command}"), options.command)(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        discard(sys.stdout)
    except OSError as error:  # such as a full disk under standard output
        discard(sys.stdout)
        tell(f"Error: {error}")
        return BAD_INPUT
    except GuhaError as error:
        tell(f"Error: {error}")
        return LIMIT_REACHED if isinstance(error, LimitError) else BAD_INPUT
    except MemoryError:
        tell(f"Error: {_OUT_OF_MEMORY}")
        return LIMIT_REACHED
    return DONE


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """What stands for characters that the terminal's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end].translate(_IN_ASCII)
    return lacking.encode("ascii", "backslashreplace").decode(), error.end


def _watch_for_interrupt() -> Event:
    """Ctrl-C or `kill` raises KeyboardInterrupt. If compiled code delays that, a thread exits."""
    interrupted = Event()
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def watch() -> None:
        while reader.recv(1)[0] not in (signal.SIGINT, signal.SIGTERM):
            pass
        interrupted.set()
        time.sleep(_SECONDS_TO_TIDY_UP)
        _leave_interrupted()

    Thread(target=watch, daemon=True).start()
    return interrupted


def _leave_interrupted() -> NoReturn:
    """End at once, without waiting for threads. A progress bar may have hidden the cursor."""
    restore = f"{_SHOW_CURSOR}\n" if sys.stderr.isatty() else ""
    try:
        if drafts := sys.modules.get("guha.export.drafts"):  # to import it now would take too long
            drafts.remove_drafts()
        os.write(sys.stderr.fileno(), f"{restore}Interrupted.\n".encode())
    finally:
        os._exit(INTERRUPTED)
