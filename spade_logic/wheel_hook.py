"""Hatch runs this while it builds a wheel, to add the compiled rules. It is not in the wheel."""

import os
import sys
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WheelHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # A checkout's rules change, so they go through the user's cache.
        self._scratch = TemporaryDirectory()
        folder = os.path.join(self._scratch.name, "prebuilt")
        os.mkdir(folder)
        os.environ["XDG_CACHE_HOME"] = self._scratch.name
        sys.path.insert(0, self.root)
        from spade_logic.rulebook.precompiling import precompile

        precompile(folder)
        build_data["force_include"][folder] = "spade_logic/_data/prebuilt"
