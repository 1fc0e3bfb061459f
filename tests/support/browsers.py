"""Headless Chromium and Firefox behind one small interface, each without a network."""

import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

ISOLATED = "unshare -rn sh -c 'ip link set lo up && exec \"$@\"' sh"
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "Space": " "}
KEYS |= {"Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}
VISIBLE = """const visible = (selector) => Array.from(document.querySelectorAll(selector))
               .filter((it) => it.checkVisibility());"""


def can_isolate():
    return subprocess.run(ISOLATED + " true", shell=True).returncode == 0


class Browser:
    """A subclass has `command(name, parameters)`, for WebDriver's commands, and `close()`."""

    def open(self, path, fragment=""):
        self.url = Path(path).resolve().as_uri()
        self.command("Navigate", {"url": "about:blank"})
        self.command("Navigate", {"url": self.url + fragment})
        self.run("window.errors = []; window.onerror = (text) => errors.push(text)")

    def run(self, script, *arguments):
        return self.command("ExecuteScript", {"script": VISIBLE + script, "args": list(arguments)})

    def settle(self):
        script = "requestAnimationFrame(() => setTimeout(arguments[0]))"
        self.command("ExecuteAsyncScript", {"script": script, "args": []})

    def resize(self, width, height):
        self.command("SetWindowRect", {"width": width, "height": height})
        self.settle()

    def texts(self, selector):
        return self.run("return visible(arguments[0]).map((it) => it.textContent)", selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def rows(self, selector):
        """The cells of each row of the tables under `selector`."""
        return self.run(
            """return visible(arguments[0] + " tbody tr")
                 .map((row) => Array.from(row.cells, (cell) => cell.textContent))""",
            selector,
        )

    def box(self, selector, text=None, scroll=False):
        return self.run(
            """const [selector, text, scroll] = arguments;
               const it = visible(selector).find((it) => text === null || it.textContent === text);
               if (scroll) it.scrollIntoView({block: "nearest"});
               return it.getBoundingClientRect().toJSON()""",
            selector,
            text,
            scroll,
        )

    def point(self, selector, text=None, then=()):
        box = self.box(selector, text, scroll=True)
        x, y = int(box["x"] + min(box["width"] / 2, 20)), int(box["y"] + box["height"] / 2)
        self.act("pointer", [{"type": "pointerMove", "x": x, "y": y, "duration": 0}, *then])

    def click(self, selector, text=None):
        presses = [{"type": it, "button": 0} for it in ("pointerDown", "pointerUp")]
        self.point(selector, text, presses)

    def press(self, *keys):
        """Each is the name of a key, or text to type."""
        values = "".join(KEYS.get(key, key) for key in keys)
        self.act("key", [{"type": it, "value": v} for v in values for it in ("keyDown", "keyUp")])

    def choose(self, name, value):
        self.run(
            """const [menu] = visible(`select[name=${arguments[0]}]`);
               menu.value = arguments[1];
               menu.dispatchEvent(new Event("change"))""",
            name,
            value,
        )

    def act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.command("PerformActions", {"actions": [source]})
        self.settle()

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.command("TakeScreenshot", {"full": False})))


class Chromium(Browser):
    PROGRAMS = "chromium", "chromedriver"
    COMMANDS = {
        "Navigate": "get",
        "Back": "goBack",
        "Refresh": "refresh",
        "ExecuteScript": "w3cExecuteScript",
        "ExecuteAsyncScript": "w3cExecuteScriptAsync",
        "PerformActions": "actions",
        "SetWindowRect": "setWindowRect",
        "TakeScreenshot": "screenshot",
    }

    def __init__(self, folder):
        from selenium import webdriver

        launcher = folder / "chromium"
        launcher.write_text(f'#!/bin/sh\nexec {ISOLATED} chromium "$@"\n')
        launcher.chmod(0o755)
        options = webdriver.ChromeOptions()
        options.binary_location = str(launcher)
        for flag in "headless=new", "no-sandbox", "remote-debugging-pipe":
            options.add_argument("--" + flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)

    def command(self, name, parameters):
        return self.driver.execute(self.COMMANDS[name], dict(parameters))["value"]

    def close(self):
        self.driver.quit()


class Firefox(Browser):
    """Debian has no geckodriver, so this speaks Firefox's own protocol, Marionette. This file, run
    as a program, carries it in and out of the network namespace."""

    PROGRAMS = ("firefox-esr",)

    def __init__(self, folder):
        self.relay = subprocess.Popen(
            ["sh", "-c", f'exec {ISOLATED} "$@"', "sh", sys.executable, __file__, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "HOME": str(folder)},
            start_new_session=True,
        )
        self.receive()
        self.command("NewSession", {})

    def receive(self):
        length = b"".join(iter(lambda: self.relay.stdout.read(1).strip(b":"), b""))
        return json.loads(self.relay.stdout.read(int(length)))

    def command(self, name, parameters):
        message = json.dumps([0, 1, "WebDriver:" + name, parameters]).encode()
        self.relay.stdin.write(b"%d:%s" % (len(message), message))
        self.relay.stdin.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result and result.get("value")

    def close(self):
        os.killpg(self.relay.pid, signal.SIGKILL)
        self.relay.communicate()


def relay_marionette(profile):
    command = "firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    firefox = subprocess.Popen(command, **quiet)
    while (link := socket.socket()).connect_ex(("127.0.0.1", 2828)) != 0:
        assert firefox.poll() is None, "Firefox did not start"
        time.sleep(0.2)

    def answer():
        while data := link.recv(1 << 16):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        os._exit(1)

    threading.Thread(target=answer, daemon=True).start()
    while data := os.read(0, 1 << 16):
        link.sendall(data)
    firefox.kill()


if __name__ == "__main__":
    relay_marionette(sys.argv[1])
