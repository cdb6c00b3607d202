"""The real server, and a proxy that stands for the network between it and a client."""

import contextlib
import json
import os
import socket
import subprocess
from pathlib import Path
from threading import Thread

BINARY = os.environ.get("MARCHLAND", str(Path(__file__).resolve().parents[2] / "target/debug/marchland"))
WORLD = Path(__file__).resolve().parent / "world"


class Server:
    """Serves a world, or the demo if that is None, on the same ports each time."""

    def __init__(self, world, data):
        self.world = world
        self.data = data
        self.http = self.tcp = self.admin = "127.0.0.1:0"
        self.process = None

    def start(self, *flags):
        addresses = ["--http", self.http, "--tcp", self.tcp, "--admin", self.admin]
        world = [self.world] if self.world else []
        command = [BINARY, "serve", *world, "--data", self.data, *addresses, "--log-format", "json", *flags]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE)
        events = map(json.loads, self.process.stderr)
        last = next(event for event in events if event["message"] in ("ready", "failed"))
        assert last["message"] == "ready", last
        self.http, self.tcp, self.admin = last["http"], last["tcp"], last["admin"]
        Thread(target=self.process.stderr.read, daemon=True).start()
        return self

    def address(self, scheme):
        return self.http if scheme.startswith("ws") else self.tcp

    def operate(self, *words):
        subprocess.run([BINARY, "admin", *words, "--admin", self.admin, "--data", self.data], check=True)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


def url(scheme, address):
    return f"{scheme}://{address}{'/ws' if scheme.startswith('ws') else ''}"


class Proxy:
    """Relays connections to an address, and can lose the server's bytes or cut the connections."""

    def __init__(self, upstream):
        host, port = upstream.rsplit(":", 1)
        self.upstream = (host, int(port))
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.sockets = []
        self.loses_answers = False
        self.is_down = False
        Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                if self.is_down:
                    client.close()
                    continue
                server = socket.create_connection(self.upstream)
                self.sockets += [client, server]
                Thread(target=self.relay, args=(client, server, False), daemon=True).start()
                Thread(target=self.relay, args=(server, client, True), daemon=True).start()

    def relay(self, source, sink, is_answers):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if not (is_answers and self.loses_answers):
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        """Ends every connection, and refuses new ones until `restore`."""
        self.is_down = True
        for each in self.sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def restore(self):
        self.loses_answers = False
        self.is_down = False

    def close(self):
        self.cut()
        self.listener.shutdown(socket.SHUT_RDWR)
        for each in [self.listener, *self.sockets]:
            each.close()
