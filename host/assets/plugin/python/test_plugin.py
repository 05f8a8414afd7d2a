"""Builds the plugin where it is out of date, and calls it through ivd-mcp on schema.sql."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def setUpModule() -> None:
    component = ROOT / "my_plugin.wasm"
    built = component.stat().st_mtime if component.exists() else 0
    if any(source.stat().st_mtime > built for source in (ROOT / "src").rglob("*.py")):
        subprocess.run([sys.executable, ROOT / "build.py"], check=True)


def call(tool: str, *arguments: str) -> object:
    server = shutil.which(os.environ.get("IVD_MCP", "ivd-mcp"))
    assert server, "put ivd-mcp on the PATH, or set IVD_MCP to its path"
    command = [server, "call", tool, "--config", str(ROOT / "ivd.toml"), *arguments]
    called = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert called.returncode == 0, called.stderr
    assert "was refused" not in called.stderr, called.stderr
    return json.loads(called.stdout)


class PluginTest(unittest.TestCase):
    def test_it_writes_a_select_and_its_joins(self) -> None:
        expected = {
            "select": 'SELECT id, customer_id, total FROM "order"',
            "joins": ['JOIN customer ON "order".customer_id = customer.id'],
        }
        self.assertEqual(call("ivd__my_plugin_select", "table=order"), expected)
