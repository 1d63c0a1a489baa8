"""Make room for a result before it is paid for, and then see that it reaches the user."""

import base64
import io
import json
import os
import secrets
import select
import sys
import tempfile
from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from fractions import Fraction
from pathlib import Path
from typing import IO, Any, Self

from hushgraph.cli.options import open_ledger
from hushgraph.errors import InputError
from hushgraph.mechanisms.releasing import UNTRACKED, charge
from hushgraph.privacy.guarantee import Cost
from hushgraph.system.disks import reserved
from hushgraph.system.memory import in_units, require_bytes
from hushgraph.system.writing import drafted, new_file, take_free_name

Writer = Callable[[IO[bytes]], object]

# Enough for a count or a list of degrees, and for the templates and fonts that show a result.
_LEAST_STORED, _LEAST_MEMORY = 1 << 18, 32 << 20
_MISHAPS = (Exception, KeyboardInterrupt)


class Delivery:
    """One command's purchase. Pass it as ``ledger=``, and then call `hand_over`."""

    def __init__(self, ledger: Path | None, out: Path | None, overwrite: bool) -> None:
        _require_stdout()
        self._ledger, self._out, self._overwrite = open_ledger(ledger), out, overwrite
        self.protect = self._ledger.protect if self._ledger else "tie"
        self._stored: float = _LEAST_STORED
        self._memory: float = _LEAST_MEMORY
        self._room = ExitStack()
        self._spent: Cost | None = None
        self._troubles: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._room.close()
        if self._spent is None:
            return
        if self._ledger is None:
            tell(UNTRACKED.format("--ledger"))
        spent = f"{self._spent} was spent" + (f" from {self._ledger.path}" if self._ledger else "")
        if error is not None:
            tell(f"{spent}, and the run did not finish.")
        elif self._troubles:
            raise InputError(" ".join([*self._troubles, f"{spent}. Another run spends again."]))

    def expect(self, *, stored: float = 0, memory: float = 0) -> None:
        """Count on so many more bytes in the output file, and in memory to write or print it."""
        self._stored += stored
        self._memory += memory

    def spend(self, what: str, epsilon: Fraction, delta: Fraction, protect: str = "tie") -> None:
        """Take the room that is expected, and pay."""
        require_bytes("Showing the result", self._memory)
        if self._out:
            try:
                self._room.enter_context(reserved(self._out.parent, int(self._stored)))
            except OSError as error:
                raise InputError(
                    f"Can't hold up to {in_units(self._stored)} for {self._out}: {error.strerror}. "
                    "Nothing was spent. Make room, or name a file on another disk."
                ) from None
            what += f", in {self._out.name.encode(errors='backslashreplace').decode()}"
        if self._ledger:
            charge(self._ledger, what, Cost(epsilon, delta), protect)
        self._spent = Cost(epsilon, delta)

    def hand_over(self, result: Any, write: Writer, show: Callable[[Path | None], object]) -> None:
        """Write the output file, if one was named, and print. What fails goes somewhere else.

        ``show`` is told where the file is. Both functions may be called several times.
        """
        path = self._out
        if path and not (path := self.save(path, write, result)):
            return
        if not self.show(lambda: show(path)) and (not path or hasattr(result, "to_dict")):
            self._last_resort(result, write)

    def save(self, path: Path, write: Writer, result: Any = None) -> Path | None:
        """Write one file that was paid for, and say where it is, unless it had to be printed."""
        try:
            self._room.close()
            with new_file(path, self._overwrite) as file:
                write(file)
        except _MISHAPS as error:
            if not (spare := self._rescue(f"write {path}", error, path, write)):
                self._last_resort(result, write)
            return spare
        return path

    def show(self, show: Callable[[], object]) -> bool:
        """Print, or else save what would have been printed. Says whether either worked."""
        try:
            show()
            sys.stdout.flush()
        except _MISHAPS as error:
            return bool(self._rescue("print", error, Path("output.txt"), _printed(show)))
        return True

    def _rescue(self, task: str, error: BaseException, path: Path, write: Writer) -> Path | None:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        self._troubles.append(f"Can't {task}: {cause.rstrip('.')}.")
        name = f"hushgraph-{secrets.token_hex(4)}{path.suffix}"
        for folder in (path.parent.absolute, tempfile.gettempdir, Path.home):
            with suppress(*_MISHAPS):
                spare = Path(folder(), name)
                with drafted(spare, take_free_name, private=True) as file:
                    write(file)
                self._troubles.append(f"All of it is saved in {spare}.")
                return spare
        return None

    def _last_resort(self, result: Any, write: Writer) -> None:
        if hasattr(result, "to_dict"):
            form, text = "as JSON", json.dumps(result.to_dict())
        else:
            write(content := io.BytesIO())
            form, text = "in base64", base64.encodebytes(content.getbuffer()).decode()
        for stream, name in ((sys.stdout, "output"), (sys.stderr, "error")):
            with suppress(OSError):
                print(text, file=stream, flush=True)
                self._troubles.append(f"The result is on standard {name}, {form}.")
                return


def label_bytes(labels: Sequence[Hashable]) -> int:
    """No less than the labels take in a file, with quotes and separators."""
    parts = (labels[start : start + 65_536] for start in range(0, len(labels), 65_536))
    return sum(len(json.dumps(part, default=str)) for part in parts)


def tell(message: str) -> None:
    """Print on standard error, if it can be written to."""
    if sys.stderr:
        with suppress(OSError):
            print(message, file=sys.stderr, flush=True)


def _printed(show: Callable[[], object]) -> Writer:
    def write(file: IO[bytes]) -> None:
        text, notes = io.TextIOWrapper(file, "utf-8", "backslashreplace"), io.StringIO()
        # Standard error may lead into the same broken pipe.
        with redirect_stdout(text), redirect_stderr(notes):
            show()
        text.detach()
        if notes.getvalue():
            tell(notes.getvalue().rstrip())

    return write


def _require_stdout() -> None:
    try:
        # Python gives None for a stream that was closed at the start.
        os.write(descriptor := sys.stdout.fileno(), b"")
        if hasattr(select, "poll"):
            (watch := select.poll()).register(descriptor, select.POLLOUT)
            if any(events & (select.POLLERR | select.POLLHUP) for _, events in watch.poll(0)):
                raise BrokenPipeError
    except io.UnsupportedOperation:
        return  # a stream in memory
    except (AttributeError, OSError):
        raise InputError(
            "Standard output is closed or full, so the result would be lost. Nothing was spent."
        ) from None
