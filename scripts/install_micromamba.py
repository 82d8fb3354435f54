"""Installs conda-forge's micromamba into the folder given as the only argument."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def install_micromamba(prefix: str) -> None:
    packages = await solve(["conda-forge"], ["micromamba"], virtual_packages=VirtualPackage.detect())
    await install(packages, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_micromamba(sys.argv[1]))
