"""A tool that tries what any script could do."""

import os
import socket
from pathlib import Path

from ivd import Arguments, Tools


@Tools.add(
    name="help_python",
    description="Tells its edition, or reaches for something.",
    parameters={"what": {"type": "string", "default": "nothing"}, "target": {"type": "string"}},
)
def reach(arguments: Arguments) -> object:
    target = arguments.get("target", "")
    match arguments["what"]:
        case "file":
            return Path(target).read_text()
        case "socket":
            host, port = target.split(":")
            return socket.socket().connect((host, int(port)))
        case "environment":
            return os.environ[target]
        case _:
            return "the first edition"
