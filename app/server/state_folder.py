"""Where the server keeps what must outlast it."""

from pathlib import Path

from platformdirs import user_state_path


def state_folder() -> Path:
    return user_state_path("spa-lab", appauthor=False)
