"""Builds the web app along with the package, since no bundle is kept in the repository."""

import runpy
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

web_app = runpy.run_path(str(Path(__file__).with_name("web_app.py")))


class WebAppHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if web_app["has_node"]() else ["py-rattler>=0.30"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            web_app["build"]()
        except web_app["WebError"] as error:
            if version != "editable":
                raise
            # A checkout can build it later, and everything else works meanwhile.
            print(f"The web app was not built: {error}", file=sys.stderr)
        if version != "editable":
            build_data["force_include"][str(web_app["DIST"])] = "iriis/_shipped/web/dist"
