"""Where Synapses keeps the user's settings, caches and data."""

import os
from pathlib import Path


def settings_file() -> Path:
    return _folder("", "user_config_path") / "settings.json"


def cache_folder() -> Path:
    return _folder("cache", "user_cache_path")


def data_folder() -> Path:
    return _folder("data", "user_data_path")


def _folder(under_home: str, platform_folder: str) -> Path:
    if home := os.environ.get("SYNAPSES_HOME"):
        return Path(home).absolute() / under_home
    import platformdirs

    return Path(getattr(platformdirs.PlatformDirs("synapses", appauthor=False), platform_folder))
