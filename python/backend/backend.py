"""Builds the wheel as maturin does, with the `lifejump` command in it.

Maturin builds a module or a program, not both. The command is the real program, and no wrapper
around Python, so it starts at once and keeps to `--memory`.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

# Maturin packs the folder of this name, and pip installs its scripts.
DATA = Path("lifejump._core.data")

Settings = Mapping[str, Any] | None


@contextmanager
def command_in_place(settings: Settings) -> Iterator[None]:
    options = dict(pairwise(maturin.get_maturin_pep517_args(settings)))
    words = ["cargo", "build", "--bin", "lifejump", "--message-format", "json-render-diagnostics"]
    words += ["--profile", options.get("--profile", "release")]
    messages = subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    [program] = filter(None, (json.loads(line).get("executable") for line in messages))
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(program, DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with command_in_place(config_settings):
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with command_in_place(config_settings):
        return str(maturin.build_editable(wheel_directory, config_settings, metadata_directory))
