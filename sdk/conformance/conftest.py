"""Servers and drivers that end with their test."""

import contextlib
import functools
import shutil

import pytest
from driver import Driver, build
from servers import WORLD, Proxy, Server

build_once = functools.cache(build)


@pytest.fixture
def stopped_server(tmp_path):
    """The scenarios' own world, for a test that starts it with flags."""
    world = shutil.copytree(WORLD, tmp_path / "world")
    server = Server(world, tmp_path / "data")
    yield server
    server.kill()


@pytest.fixture
def server(stopped_server):
    return stopped_server.start()


@pytest.fixture
def demo(tmp_path):
    server = Server(None, tmp_path / "data")
    yield server.start()
    server.kill()


@pytest.fixture
def start_driver():
    with contextlib.ExitStack() as drivers:

        def start(library):
            build_once(library)
            return drivers.enter_context(contextlib.closing(Driver(library)))

        yield start


@pytest.fixture
def start_proxy():
    with contextlib.ExitStack() as proxies:
        yield lambda upstream: proxies.enter_context(contextlib.closing(Proxy(upstream)))
