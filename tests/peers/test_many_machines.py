"""The recipes of docs/many-machines.md, taken from that page."""

import collections
import concurrent.futures
import contextlib
import http.client
import json
import os
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from support.modules import ID, profile_of, resolve, store_of
from support.paths import BUILD, ROOT
from support.servers import Mock, call, free_port, is_listening, running, serving, wait_until

PAGE = (ROOT / "docs/many-machines.md").read_text()
BACKLOG, _, WORKERS, PROXY = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)
NAMES = [f"lib{number}.so" for number in range(5)]


def need(program):
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    return path or pytest.skip(f"{program} is not on PATH")


def test_a_backlog_spread_by_gnu_parallel():
    need("parallel")

    def add_zip(number):
        with zipfile.ZipFile(f"backlog/run{number}.zip", "w") as archive:
            for page in ("a.json", "b.json"):
                archive.writestr(page, profile_of(NAMES))

    def run_backlog():
        path = f"{BUILD}:{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "STORE": store.url, "HOME": os.getcwd()}
        return subprocess.run(["sh", "-c", BACKLOG], env=environment).returncode

    Path("backlog").mkdir()
    for number in range(15):
        add_zip(number)
    Path("backlog/run15.zip").write_text("an upload that failed")
    with Mock(files=store_of(*NAMES)) as store:
        assert run_backlog() == 1
        assert max(collections.Counter(store.paths()).values()) <= 4
        done = Path("out/run0.zip").stat().st_ino
        store.seen.clear()
        add_zip(15)
        assert run_backlog() == 0
    assert store.seen == [] and Path("out/run0.zip").stat().st_ino == done
    for number in range(16):
        assert json.loads(Path(f"out/run{number}.json").read_text())["coverage"] == 100
        assert b'"outer"' in zipfile.ZipFile(f"out/run{number}.zip").read("b.json")


def test_a_worker_behind_nginx_is_killed_under_load(symbolicate):
    nginx = need("nginx")
    ports = {written: free_port() for written in ("8000", "8001", "8002")}
    clients, requests_each = 8, 400

    def with_ports(text):
        return re.sub("800[012]", lambda match: str(ports[match[0]]), text)

    folders = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    Path("nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        "http { log_format workers $upstream_addr; access_log access.log workers;\n"
        + "".join(f"{folder}_temp_path .;\n" for folder in folders)
        + with_ports(PROXY)
        + "}"
    )
    url = f"http://127.0.0.1:{ports['8000']}/symbols"
    job = {"memoryMap": [[name, ID] for name in NAMES], "stacks": [[[i, 0x1004] for i in range(5)]]}
    outcomes = []

    def load(_):
        for _ in range(requests_each):
            try:
                response = call(url + "/symbolicate/v5", "POST", job)
            except (http.client.IncompleteRead, ConnectionError):
                outcomes.append("cut")
                continue
            assert response.status == 200
            frames = json.loads(response.body)["results"][0]["stacks"][0]
            assert [frame["function"] for frame in frames] == ["outer"] * len(NAMES)
            outcomes.append("right")

    with contextlib.ExitStack() as stack:
        store = stack.enter_context(Mock(files=store_of(*NAMES)))
        commands = with_ports(WORKERS).replace("$STORE", store.url).splitlines()
        workers = [stack.enter_context(serving(*shlex.split(line)[2:])) for line in commands]
        stack.enter_context(running(nginx, "-p", os.getcwd(), "-c", "nginx.conf", "-e", "errors"))
        wait_until(lambda: is_listening(ports["8000"]))
        with concurrent.futures.ThreadPoolExecutor(clients) as pool:
            loads = pool.map(load, range(clients))
            wait_until(lambda: len(outcomes) >= clients * requests_each // 4)
            assert [worker.status()["open_tables"] for worker in workers] == [len(NAMES)] * 2
            workers[0].process.kill()
            list(loads)
        result = resolve(symbolicate, "--server", url, "--no-cache", modules=NAMES)
    assert result.stacks == {"outer;inner"}
    assert len(outcomes) == clients * requests_each and outcomes.count("cut") <= clients
    repeated = f"127.0.0.1:{ports['8001']}, 127.0.0.1:{ports['8002']}"
    assert repeated in Path("access.log").read_text().splitlines()
