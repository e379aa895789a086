"""Put the offline chart script in the package: making it takes seconds, too long for each page."""

from pathlib import Path
from typing import Any

import vl_convert
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ChartScriptHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        assets = Path(self.root, "src", "statwright", "render", "assets")
        notice = (assets / "vega-licence.txt").read_text("utf-8")
        script = vl_convert.javascript_bundle()
        (assets / "vega.js").write_text(f"/*\n{notice}*/\n{script}", "utf-8")
