"""Drives the page as a user does, and reads back what it shows."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np

# On a fresh checkout the first page waits for every kernel to compile.
FIRST_RESULT_SECONDS = 240
PATIENCE_SECONDS = 15


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


def server_command(*arguments, port=0):
    launch = "import sys; from spa_lab.cli import main; sys.exit(main())"
    return [sys.executable, "-c", launch, "--port", str(port), "--no-browser", *arguments]


def running_server(*arguments, **popen_options):
    """Start `spa` on a free port, and yield its address. It saves no work."""
    return running(server_command(*arguments, "--no-autosave"), **popen_options)


@contextmanager
def running(command, **popen_options):
    """Yield the first address that the command prints, and end it afterwards."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen_options) as process:
        try:
            yield next(
                word for line in process.stdout for word in line.split() if word.startswith("http")
            )
        finally:
            process.kill()


class Dashboard:
    """One browser tab. `problems` collects console errors and requests to other hosts."""

    def __init__(self, page, url):
        self.page, self.url, self.problems = page, url, []
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self.problems.append(f"page error: {error}"))
        page.on("request", self._on_request)
        page.on("dialog", lambda dialog: dialog.accept())

    def _on_console(self, message):
        if message.type == "error":
            self.problems.append(f"console error: {message.text}")

    def _on_request(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.netloc != urlsplit(self.url).netloc:
            self.problems.append(f"outside request: {request.url}")

    def open(self, query=""):
        """Load the page and wait for the demo's fit."""
        self.page.goto(self.url + query)
        self.until(lambda: self.rows("fit.force.windows"), seconds=FIRST_RESULT_SECONDS)
        # The data can arrive before the figures have been laid out.
        self.page.wait_for_function(
            """() => {
                const figure = Bokeh.documents[0].get_model_by_name("fit.work_histograms")
                const view = Bokeh.index.find_one(figure)
                return view?.is_displayed && view.has_finished() && view.frame.bbox.height > 0
            }"""
        )
        self.until(lambda: self.notes("list"))
        return self

    def select_titin(self):
        """The long, slow demo curve, whose teeth have thousands of samples."""
        self.curves().filter(has_text="Titin (simulated)").click()
        self.until(
            lambda: self.readout("Speed").startswith("50") and self.rows("fit.curve.teeth") == 5
        )

    def until(self, condition, seconds=PATIENCE_SECONDS):
        """Poll until `condition` returns something true and raises no AssertionError."""
        deadline = time.monotonic() + seconds
        while True:
            late = time.monotonic() > deadline
            try:
                if outcome := condition():
                    return outcome
                assert not late, f"waited in vain; the page says: {self.notes()} {self.problems}"
            except AssertionError:
                if late:
                    raise
            self.page.wait_for_timeout(50)

    def data(self, source):
        """The columns of the source named "<page>.<figure>.<layer>"; empty if it is not there."""
        columns = self.page.evaluate(
            """(name) => {
                const data = window.Bokeh?.documents[0]?.get_model_by_name(name)?.data ?? {}
                return Object.entries(data).map(([column, values]) => [column, [...values]])
            }""",
            source,
        )
        return {name: np.array(values) for name, values in columns}

    def rows(self, source):
        return max(map(len, self.data(source).values()), default=0)

    def x_range(self, figure):
        script = """(name) => {
            const {start, end} = Bokeh.documents[0].get_model_by_name(name).x_range
            return [start, end]
        }"""
        return tuple(self.page.evaluate(script, figure))

    def pixel(self, figure, x, y=None):
        """Where a data point lies in the window; without `y`, at half height."""
        return self.page.evaluate(
            """([name, x, y]) => {
                const view = Bokeh.index.find_one(Bokeh.documents[0].get_model_by_name(name))
                const {left, top} = view.canvas_view.el.getBoundingClientRect()
                const {x_scale, y_scale, bbox} = view.frame
                const down = y == null ? bbox.vcenter : y_scale.compute(y)
                return [left + x_scale.compute(x), top + down]
            }""",
            [figure, x, y],
        )

    def click_plot(self, figure, x, y=None):
        self.page.mouse.click(*self.pixel(figure, x, y))

    def drag_plot(self, figure, start, end):
        self.page.mouse.move(*self.pixel(figure, start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(figure, end), steps=4)
        self.page.mouse.up()

    def upload(self, *paths):
        self.page.locator("input[type=file]").first.set_input_files(paths)

    def upload_folder(self, path):
        self.page.locator("input[webkitdirectory]").set_input_files(path)

    def slide(self, label, position):
        """Move a slider to a value or, if it is stepped, to the step with that index."""
        self.page.get_by_role("slider", name=label).fill(str(position))

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("menuitem", name=option, exact=True).click()
        self.page.locator(".MuiPopover-root").wait_for(state="detached")

    def type(self, label, value):
        box = self.page.get_by_role("textbox", name=label).first
        box.fill(str(value))
        box.press("Tab")

    def press(self, label):
        self.page.get_by_role("button").filter(has_text=re.compile(f"^{re.escape(label)}$")).click()

    def show_tab(self, title):
        self.page.get_by_role("tab", name=title).click()

    def curves(self):
        """The rows of the list of curves that are in sight."""
        return self.page.get_by_role("listbox", name="Curves").get_by_role("option")

    def notes(self, look=""):
        """Every sentence on the page, or those of one look: "banner", "list", "toast", "notice"."""
        return self.page.locator(f"{look and '.'}{look} .note p").all_inner_texts()

    def heading(self):
        """What the banner says that it is about."""
        return " ".join(self.page.locator(".banner h3").all_inner_texts())

    def readout(self, label):
        """The value beside a label, and the line under it."""
        term = self.page.get_by_text(label, exact=True)
        return " ".join(self.page.locator("dl > div", has=term).locator("dd").all_inner_texts())
