"""Tesseract and Ollama: from PATH when they are there, else from Postroom's own cache."""

import asyncio
import shutil
import sys
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from postroom.errors import UserError

Program = Literal["tesseract", "ollama"]
_PACKAGES: dict[Program, str] = {"tesseract": "tesseract 5.*", "ollama": "ollama 0.24.*"}


def cache() -> Path:
    return user_cache_path("postroom")


def find_program(name: Program) -> str | None:
    prefix = cache() / name
    if (prefix / "installed").exists():
        return shutil.which(name) or shutil.which(
            name, path=prefix / ("Library/bin" if sys.platform == "win32" else "bin")
        )
    return shutil.which(name)


def install_program(name: Program) -> None:
    """From conda-forge, without root."""
    import rattler

    async def install() -> None:
        gateway = rattler.Gateway(cache() / "conda" / "index")
        machine = rattler.VirtualPackage.detect()
        packages = await rattler.solve(["conda-forge"], [_PACKAGES[name]], gateway, virtual_packages=machine)
        await rattler.install(packages, cache() / name, cache_dir=cache() / "conda" / "packages", show_progress=True)

    try:
        asyncio.run(install())
    except Exception as error:
        # py-rattler's exceptions have no common base.
        raise UserError(
            f"Could not install {name} from conda-forge: {error}\nCheck the network, or put it on PATH."
        ) from error
    (cache() / name / "installed").touch()
