"""Where the schemas and templates are, in a checkout and in an installed wheel, and where the cache is."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent


def resource_folder(name: str) -> Path:
    """The `schemas` or `templates` folder."""
    installed = _PACKAGE / "_data" / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


def is_behind_link(folder: Path, name: str) -> bool:
    """Such a template of the user's is never loaded, since it may lead out of the folder."""
    path = folder.resolve() / name
    return os.path.realpath(path) != str(path)


def cache_folder() -> Path | None:
    """None for a user without a home, as in some containers and services."""
    import platformdirs

    try:
        return platformdirs.user_cache_path("ibgen")
    except RuntimeError:
        return None
