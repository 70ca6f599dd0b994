"""A person at headless Chromium, who works either the mouse or the keyboard."""

from axe_playwright_python.sync_playwright import Axe

_MOST_TABS = 400
_IS_UNCOVERED = """element => {
    const box = element.getClientRects()[0];
    const middle = Math.min(Math.max(box.y + box.height / 2, 1), innerHeight - 1);
    const top = document.elementFromPoint(box.x + Math.min(box.width, 20) / 2, middle);
    return element.contains(top) || element.closest("label")?.contains(top);
}"""
# How many presses of Tab lead from the focus to an element; of Shift+Tab if negative. Counting spares a question after each.
_DISTANCE = """element => {
    const stops = [...document.querySelectorAll("a[href], button, input, select, textarea, summary, [tabindex='0']")]
        .filter(stop => stop.checkVisibility() && !stop.disabled);
    return stops.indexOf(element) - stops.indexOf(document.activeElement);
}"""


class Person:
    def __init__(self, page, uses_keyboard):
        self.page, self.uses_keyboard = page, uses_keyboard

    def reach(self, control):
        """With Tab alone. What has the focus must be in sight."""
        control.wait_for()
        tabs = 0
        while distance := control.evaluate(_DISTANCE):
            tabs += abs(distance)
            assert tabs < _MOST_TABS, control
            for _ in range(abs(distance)):
                self.page.keyboard.press("Tab" if distance > 0 else "Shift+Tab")
        assert control.evaluate(_IS_UNCOVERED), control

    def use(self, control):
        if not self.uses_keyboard:
            return control.click()
        self.reach(control)
        self.page.keyboard.press("Space" if control.get_attribute("type") == "checkbox" else "Enter")

    def press(self, name, within=None):
        self.use((within or self.page).get_by_role("button", name=name, exact=True).first)

    def follow(self, name):
        with self.page.expect_navigation():
            self.use(self.page.get_by_role("link", name=name).first)

    def submit(self, name):
        with self.page.expect_navigation():
            self.press(name)

    def write(self, box, text):
        self.reach(box) if self.uses_keyboard else box.click()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)

    def choose(self, select, label):
        if self.uses_keyboard:
            self.reach(select)
            self.page.keyboard.type(label)
        else:
            select.select_option(label=label)

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path().read_text()

    def look(self):
        """The page must fit the screen, have run no user's script, and satisfy axe-core."""
        assert self.page.evaluate("[document.documentElement.scrollWidth <= innerWidth, window.hacked]") == [True, None]
        faults = Axe().run(self.page).response["violations"]
        serious = [(f["id"], f["nodes"][0]["html"]) for f in faults if f["impact"] in ("serious", "critical")]
        assert not serious, serious
