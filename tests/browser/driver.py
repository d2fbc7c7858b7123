"""Runs `plush view`, and drives its page in headless Chromium by WebDriver."""

import base64
import http.client
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

PROJECT = Path(__file__).resolve().parents[2]
PLUSH = Path(os.environ.get("PLUSH", PROJECT / "build/plush"))
PATIENCE = 90  # Seconds, for anything that should happen.
ENTER, SELECT_ALL = "\ue007", "\ue009a\ue000"
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
FLAGS = [
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

Place = tuple[float, float]


def request(port: int, method: str, path: str, body: bytes | None = None, **headers: str) -> tuple[int, bytes]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=2 * PATIENCE)
    try:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def has_browser() -> bool:
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


class Viewer:
    """A running `plush view`, with its cache and output in the folder."""

    def __init__(self, folder: Path, *words: str | Path) -> None:
        command = [PLUSH, "view", *words, "--cache", "cache", "--quiet"]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip()
        self.port, self.path = urlsplit(self.address).port or 0, urlsplit(self.address).path

    def post(self, route: str, **body: Any) -> tuple[int, bytes]:
        return request(self.port, "POST", self.path + route, json.dumps(body).encode())

    def ask(self, route: str, **body: Any) -> Any:
        status, reply = self.post(route, **body)
        assert status == 200, reply.decode()
        return json.loads(reply)

    def close(self) -> int:
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=PATIENCE)
        return self.process.returncode


class Browser:
    def __init__(self, width: int = 1366, height: int = 768) -> None:
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        assert self.driver.stdout
        ports = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.port, self.session = int(next(filter(None, ports))[1]), ""
        options = {"binary": shutil.which("chromium"), "args": FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)}
        logging = {"browser": "SEVERE"}
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": logging, "timeouts": {"script": None}}
        self.session = "/" + self.call("", capabilities={"alwaysMatch": wanted})["sessionId"]
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params=size)

    def call(self, path: str, method: str = "POST", **body: Any) -> Any:
        data = json.dumps(body).encode() if method == "POST" else None
        status, reply = request(self.port, method, f"/session{self.session}{path}", data)
        assert status == 200, reply.decode()[:600]
        return json.loads(reply)["value"]

    def close(self) -> None:
        self.call("", "DELETE")
        self.driver.terminate()
        self.driver.communicate()

    def open(self, address: str) -> None:
        self.call("/url", url=address)

    def run(self, code: str) -> Any:
        """The body of an async function that sees the page's own modules."""
        names = "const [{state, set, watch}, {isCurrent}, {stage}] = await Promise.all("
        names += "['state', 'session', 'main'].map((name) => import(`./${name}.js`)));"
        names += "const $ = (selector) => document.querySelector(selector);"
        return self.call("/execute/sync", script=f"return (async () => {{{names} {code}}})()", args=[])

    def value(self, expression: str) -> Any:
        return self.run(f"return {expression}")

    def until(self, expression: str) -> Any:
        limit = time.monotonic() + PATIENCE
        while not (value := self.value(expression)):
            assert time.monotonic() < limit, f"never true: {expression}\n{self.value('document.body.innerText')}"
            time.sleep(0.05)
        return value

    def settle(self) -> None:
        """Waits until the picture and the panels show every edit."""
        described = "state.take.number === state.picture.take && state.graph.revision === state.take.revision"
        self.until(f"isCurrent() && {described}")

    def place(self, selector: str, across: float = 0.5, down: float = 0.5) -> Place:
        self.until(f"Boolean($({selector!r})?.checkVisibility())")
        box = self.run(
            f"const found = $({selector!r});"
            "if (found.closest('aside')) found.scrollIntoView({block: 'nearest'});"
            "return found.getBoundingClientRect()"
        )
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def pointer(self, *steps: Place | str) -> None:
        """Each step is a place to move to, "down" or "up"."""
        actions = [
            {"type": f"pointer{step.title()}", "button": 0}
            if isinstance(step, str)
            else {"type": "pointerMove", "x": round(step[0]), "y": round(step[1]), "duration": 0}
            for step in steps
        ]
        self.call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def click(self, selector: str) -> None:
        self.pointer(self.place(selector), "down", "up")

    def type(self, selector: str, text: str) -> None:
        """Replaces a field's text, and presses Enter."""
        self.click(selector)
        field = self.call("/element/active", "GET")[ELEMENT]
        self.call(f"/element/{field}/value", text=SELECT_ALL + text + ENTER)

    def choose(self, selector: str, label: str) -> None:
        path = f"//select[@id='{selector[1:]}']/option[.='{label}']"
        self.until(f"[...$({selector!r}).options].some((option) => option.text === {label!r})")
        self.call(f"/element/{self.call('/element', using='xpath', value=path)[ELEMENT]}/click")

    def errors(self) -> list[str]:
        """From the console, since the last call."""
        return [entry["message"] for entry in self.call("/se/log", type="browser")]

    def screenshot(self, path: str | Path) -> None:
        Path(path).write_bytes(base64.b64decode(self.call("/screenshot", "GET")))
