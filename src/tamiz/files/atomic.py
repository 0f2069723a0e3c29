"""An output appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tamiz.errors import TamizError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output that cannot be written, or that is one of the inputs."""
    target = Path(path)
    if target.is_dir():
        raise TamizError(f"Cannot write {target}: it is a folder. Name a file.")
    if not target.parent.is_dir():
        raise TamizError(
            f"Cannot write {target}: the folder {target.parent} does not exist. Create it first."
        )
    if not target.exists():
        return
    if any(_is_read_from(source, target) for source in inputs):
        raise TamizError(
            f"The output {target} is also an input, or is in an input folder. Write it elsewhere."
        )
    if not target.is_file():
        raise TamizError(f"Cannot write {target}: it is a device or a pipe. Name a file.")
    try:
        target.open("ab").close()
    except OSError as error:
        raise unwritable(target, error) from error


def _is_read_from(source: PathLike, target: Path) -> bool:
    if str(source) == "-":
        return os.path.samestat(os.fstat(0), target.stat())
    if Path(source).is_dir():
        from tamiz.files.reading import files_in  # which brings in Polars

        return any(map(target.samefile, files_in(Path(source))))
    return Path(source).exists() and target.samefile(source)


def unwritable(path: PathLike, error: OSError) -> TamizError:
    return TamizError(
        f"Cannot write {path}: {error.strerror or error}. Check that the disk has room, that you "
        "may write there, and that the file is not open in another program."
    )


@contextmanager
def atomic_path(path: PathLike, *, within: Path | None = None) -> Iterator[Path]:
    """Give a temporary path, with the same extension, that replaces `path` if the block ends well.

    A place that cannot be written is refused on entry, before any work is done. The temporary
    file is beside `path`, or in the folder `within` on the same disk.
    """
    check_output(path)
    target = Path(path).resolve()
    temporary = (within or target.parent) / f".{secrets.token_hex(4)}-{target.name[-50:]}"
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
    except OSError as error:
        raise unwritable(path, error) from error
    try:
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
