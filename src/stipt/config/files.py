"""Reading the files that an operator writes: the config and definitions. Both formats prescribe UTF-8."""

from pathlib import Path

from stipt.errors import ScheduleError, StiptError

CONFIG_NAME = "stipt.toml"
MAX_BYTES = 20_000_000


def find_config(path: Path | None) -> Path | None:
    """The config that was named, which must exist, or else `./stipt.toml` if there is one."""
    if path is None:
        return Path(CONFIG_NAME) if Path(CONFIG_NAME).is_file() else None
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise StiptError(f"the config {path} does not exist", "`stipt init` writes one") from None
    except OSError as error:
        raise StiptError(f"cannot read {path}: {error.strerror}") from None
    return path


def read_text(path: Path) -> str:
    """The file's text, without a byte order mark and with plain line ends."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ScheduleError(f"{path} is larger than {MAX_BYTES // 1_000_000} MB", kind="usage")
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise ScheduleError(f"cannot read {path}: {error.strerror}", kind="usage") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ScheduleError(f"{path}:{line}: this is not UTF-8", "save the file as UTF-8", "usage") from None


def at_home(path: str) -> Path:
    """A path with its leading `~` or `~user` filled in."""
    try:
        return Path(path).expanduser()
    except (RuntimeError, ValueError):
        raise StiptError(f"{path!r} lies in a home folder that does not exist") from None
