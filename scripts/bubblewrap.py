"""Installs conda-forge's bubblewrap and git into the cache, and prints the folder for PATH."""

import asyncio

from iriis.core.settings import load_settings
from iriis.embedded.programs import Program, install

BUBBLEWRAP = Program("bubblewrap", "bwrap", ("bubblewrap >=0.8", "git"))

if __name__ == "__main__":
    print(asyncio.run(install(BUBBLEWRAP, load_settings())).parent)
