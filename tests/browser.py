"""Real, headless browsers.

`browser` is Playwright's Chromium. `tabs` runs a test once in Chromium and once in Firefox. Playwright drives
only its own build of Firefox, so an ordinary one is driven through WebDriver BiDi, the W3C's protocol.
"""

import base64
import itertools
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

PATIENCE = 60  # seconds
_KEYS = {"Tab": 4, "Enter": 7, "Shift": 8, "Control": 9, "Escape": 12, "Backspace": 3, "F2": 0x32}
_KEYS |= {"ArrowLeft": 0x12, "ArrowUp": 0x13, "ArrowRight": 0x14, "ArrowDown": 0x15}  # from U+E000


def _missing(reason):
    (pytest.fail if os.environ.get("TEXTCOMB_REQUIRE_DATA") else pytest.skip)(reason)


def _program(variable, *names):
    return os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="session")
def browser():
    """The Chromium that TEXTCOMB_BROWSER names, else one on PATH, else Playwright's own."""
    from playwright.sync_api import Error, sync_playwright

    path = _program("TEXTCOMB_BROWSER", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=path)
        except Error as error:
            _missing(f"no browser: run `playwright install chromium` ({error.message[:200]})")
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    """The Firefox that TEXTCOMB_FIREFOX names, else one on PATH."""
    path = _program("TEXTCOMB_FIREFOX", "firefox-esr", "firefox") or _missing("Firefox is not installed")
    with launch_firefox(path, tmp_path_factory.mktemp("firefox")) as session:
        yield session


@pytest.fixture(params=["chromium", "firefox"])
def tabs(request):
    """Opens an address in a new tab. The test fails if a tab logs an error that it does not expect."""
    kind, driver = (ChromiumTab, "browser") if request.param == "chromium" else (FirefoxTab, "firefox")
    opened = []

    def open_tab(address):
        opened.append(kind(request.getfixturevalue(driver)))
        opened[-1].resize(1280, 800)
        opened[-1].goto(address)
        return opened[-1]

    yield open_tab
    for tab in opened:
        tab.close()
    faults = [fault for tab in opened for fault in tab.faults]
    assert not faults, faults


class Tab:
    """What a reader does with the report. Each action returns when the page has done with it."""

    def run(self, script, *arguments):
        """The value of a JavaScript expression, or of a function on the arguments."""
        call = f"({script})(...{json.dumps(arguments)})" if arguments else script
        return json.loads(self._evaluate(f"(async () => JSON.stringify(await ({call}) ?? null))()"))

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not self.run(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"never true: {condition}; {self.faults}"
            time.sleep(0.02)

    def settle(self):
        self.run("new Promise(done => setTimeout(done, 25))")
        busy = "document.body.ariaBusy === 'true' || flight || typing || settling || pause || isEditing"
        self.wait_for(f"!(document.getElementById('map') && ({busy}))")

    def texts(self, selector):
        return self.run(
            "css => [...document.querySelectorAll(css)].map(found => found.textContent)", selector
        )

    def text(self, selector="body"):
        return self.run("css => document.querySelector(css).innerText", selector)

    def click(self, selector, containing=""):
        point = self.run(
            """(css, words) => {
              const found = [...document.querySelectorAll(css)].find(one => one.textContent.includes(words));
              found?.scrollIntoView({ block: "nearest", inline: "nearest" });
              const box = found?.getClientRects()[0];
              return box && [box.x + box.width / 2, box.y + box.height / 2];
            }""",
            selector,
            containing,
        )
        assert point, f"no {selector} shows {containing!r}"
        self.drag(point)

    def drag(self, *points):
        """Press at the first point and let go at the last."""
        self._drag([[round(along) for along in point] for point in points])
        self.settle()

    def wheel(self, point, turn):
        self._wheel(*map(round, point), turn)
        self.settle()

    def press(self, *keys):
        """Each is a key or a chord, such as Control+z."""
        for key in keys:
            self._press(key.split("+") if len(key) > 1 else [key])
            self.settle()

    def fill(self, selector, text):
        self.run(
            "css => { const field = document.querySelector(css); field.focus(); field.select() }", selector
        )
        self._press(["Backspace"])
        self._type(text)
        self.settle()

    def choose(self, selector, label):
        """A headless browser shows no menu to click in."""
        self.run(
            """(css, label) => {
              const menu = document.querySelector(css);
              [...menu.options].find(option => option.text.startsWith(label)).selected = true;
              menu.dispatchEvent(new Event("change"));
            }""",
            selector,
            label,
        )
        self.settle()

    def back(self):
        self.run("new Promise(done => { addEventListener('popstate', () => done()); history.back() })")
        self.settle()

    def goto(self, address):
        self._goto(address)
        self.settle()

    def reload(self):
        self._reload()
        self.settle()

    def resize(self, width, height):
        self._resize(width, height)
        self.settle()


class ChromiumTab(Tab):
    def __init__(self, browser):
        self.page, self.faults = browser.new_page(), []
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", lambda message: self.faults.append(message.text))
        self._evaluate, self._goto, self._reload = self.page.evaluate, self.page.goto, self.page.reload
        self._type, self.close = self.page.keyboard.type, self.page.close

    def _drag(self, points):
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def _wheel(self, x, y, turn):
        self.page.mouse.move(x, y)
        self.page.mouse.wheel(0, turn)

    def _press(self, keys):
        self.page.keyboard.press("+".join(keys))

    def _resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def screenshot(self, path):
        self.page.screenshot(path=path)


class BiDi:
    """A WebDriver BiDi session. It keeps what each tab logs."""

    def __init__(self, socket):
        self.socket, self.numbers, self.logs = socket, itertools.count(), {}
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(PATIENCE))).get("id") != number:
            entry = answer["params"]
            self.logs.setdefault(entry["source"].get("context"), []).append(entry["text"])
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def launch_firefox(path, profile):
    from websockets.sync.client import connect

    log = profile / "log"
    with ExitStack() as stack:
        command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        output = stack.enter_context(log.open("w"))
        process = stack.enter_context(subprocess.Popen(command, stdout=output, stderr=output))
        stack.callback(process.terminate)
        deadline = time.monotonic() + PATIENCE
        while not (address := re.search(r"BiDi listening on (\S+)\s", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield BiDi(stack.enter_context(connect(f"{address[1]}/session", max_size=None, proxy=None)))


class FirefoxTab(Tab):
    def __init__(self, session):
        self.session = session
        self.context = session.send("browsingContext.create", type="window")["context"]
        self.faults = session.logs.setdefault(self.context, [])

    def _send(self, method, **params):
        return self.session.send(method, context=self.context, **params)

    def _act(self, kind, actions):
        self._send("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def _evaluate(self, expression):
        target = {"context": self.context}
        answer = self.session.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]["value"]

    def _goto(self, address):
        self._send("browsingContext.navigate", url=address, wait="complete")

    def _reload(self):
        self._send("browsingContext.reload", wait="complete")

    def _drag(self, points):
        first, *rest = ({"type": "pointerMove", "x": x, "y": y} for x, y in points)
        self._act(
            "pointer",
            [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}],
        )

    def _wheel(self, x, y, turn):
        self._act("wheel", [{"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": turn}])

    def _press(self, keys):
        values = [chr(0xE000 + _KEYS[key]) if key in _KEYS else key for key in keys]
        down = [{"type": "keyDown", "value": value} for value in values]
        self._act("key", down + [{"type": "keyUp", "value": value} for value in reversed(values)])

    def _type(self, text):
        self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def _resize(self, width, height):
        self._send("browsingContext.setViewport", viewport={"width": width, "height": height})

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self._send("browsingContext.captureScreenshot")["data"]))

    def close(self):
        self._send("browsingContext.close")
