"""Joins a running server with no generated code, shows its bag, says hello, and leaves.

pip install websockets
python examples/client.py ws://127.0.0.1:8080/ws
"""

import json
import os
import sys

from websockets import Subprotocol
from websockets.sync.client import connect


def play(url: str) -> None:
    with connect(url, subprotocols=[Subprotocol("marchland.v1.json")]) as server:
        server.send(json.dumps({"hello": {"version": 1, "name": f"Py {os.getpid()}"}}))
        server.send(json.dumps({"chat": {"text": "Hello from Python"}}))
        for message in server:
            frame = json.loads(message)
            for notice in frame.get("notices", []):
                if "loginRefused" in notice:
                    sys.exit(notice["loginRefused"]["detail"])
                for stack in notice.get("bag", {}).get("stacks", []):
                    print("has", stack["count"], stack["item"])
            if any(event.get("said") == "Hello from Python" for event in frame.get("events", [])):
                server.send(json.dumps({"logOut": True}))
                return


if __name__ == "__main__":
    play(sys.argv[1] if len(sys.argv) > 1 else "ws://127.0.0.1:8080/ws")
