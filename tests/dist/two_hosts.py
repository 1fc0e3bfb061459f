"""usage: two_hosts.py COMMAND

Runs the shell command with two SSH hosts, `one` and `two`, and a symbol store in $STORE. Host `one`
loses its power in the middle of a job. Run it as root of new user, mount and network namespaces.
"""

import http.server
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from support.modules import store_of
from support.servers import Exchange, wait_until

HERE = Path.cwd()
STORE_ADDRESS = "10.0.0.1"


def shell(script, *before):
    subprocess.run([*before, "sh", "-ec", script], check=True)


def make_accounts():
    """sshd needs no privileges if it serves the user whom it runs as."""
    Path("passwd").write_text(f"root:x:0:0::{HERE}:/bin/sh\nworker:x:1000:1000::{HERE}:/bin/sh\n")
    shell("mount --bind passwd /etc/passwd; mkdir .ssh; ssh-keygen -q -N '' -t ed25519 -f .ssh/key")
    Path(".ssh/config").write_text(
        "Host one\nHostName 10.0.1.2\nHost two\nHostName 10.0.2.2\n"
        "Host *\nPort 2222\nUser worker\nIdentityFile ~/.ssh/key\n"
        "StrictHostKeyChecking no\nLogLevel ERROR\n"
    )
    Path(".ssh/sshd_config").write_text(
        f"HostKey {HERE}/.ssh/key\nAuthorizedKeysFile .ssh/key.pub\nStrictModes no\n"
        "Port 2222\nPidFile none\n"
    )


class Host:
    """A network and a tree of processes of its own, which all end together."""

    def __init__(self, number):
        self.cable = f"to{number}"
        own = "unshare --net --pid --fork --kill-child unshare --map-user=1000 --map-group=1000"
        log = HERE / f"sshd{number}.log"
        sshd = [shutil.which("sshd"), "-D", "-E", log, "-f", HERE / ".ssh/sshd_config"]
        self.process = subprocess.Popen([*own.split(), *sshd])
        wait_until(lambda: log.exists() and "listening" in log.read_text())
        pid, net = self.process.pid, f"10.0.{number}"
        shell(
            f"ip link add {self.cable} type veth peer name eth0 netns {pid}\n"
            f"ip address add {net}.1/24 dev {self.cable}; ip link set {self.cable} up"
        )
        inside = f"ip address add {net}.2/24 dev eth0; ip link set eth0 up"
        shell(f"{inside}; ip route add default via {net}.1", "nsenter", f"--net=/proc/{pid}/ns/net")

    def lose_power(self):
        shell(f"ip link set {self.cable} down")  # First, so that no connection is closed in order.
        self.process.kill()


def serve_symbols(doomed):
    """Each job asks once. The fifth job of the doomed host gets no answer."""
    server = http.server.ThreadingHTTPServer((STORE_ADDRESS, 80), Exchange)
    files = store_of(*(f"lib{number}.so" for number in range(100)))
    asked = []

    def answer(exchange):
        if exchange.client_address[0] == "10.0.1.2":
            asked.append(exchange.path)
            if asked.index(exchange.path) == 4:
                Path("interrupted").write_text(exchange.path.split("/")[1])
                doomed.lose_power()
        exchange.reply_from(files)

    server.seen, server.answer = [], answer
    threading.Thread(target=server.serve_forever, daemon=True).start()


if __name__ == "__main__":
    shell(f"ip link set lo up; ip address add {STORE_ADDRESS} dev lo")
    make_accounts()
    hosts = [Host(1), Host(2)]
    serve_symbols(doomed=hosts[0])
    environment = os.environ | {"HOME": str(HERE), "STORE": f"http://{STORE_ADDRESS}"}
    sys.exit(subprocess.run(["sh", "-c", sys.argv[1]], env=environment).returncode)
