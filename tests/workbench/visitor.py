"""What a person does in the workbench, by the names that they see."""

import json
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, expect

from statwright.workbench.desk import Desk


@dataclass
class Visitor:
    page: Page
    desk: Desk

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).first

    def click(self, *names):
        for name in names:
            self.button(name).click()

    def choose_from(self, menu, item):
        self.click(menu)
        self.page.get_by_role("menuitem", name=item).click()

    def pick(self, label, *values):
        box = self.page.get_by_role("combobox", name=label, exact=True)
        for value in values:
            box.fill(value)
            self.page.get_by_role("option", name=value).first.wait_for()
            box.press("Enter")

    def add(self, search):
        """An analysis or a step, from the searchable menu."""
        self.button("Analyses").wait_for()
        self.page.keyboard.press("Control+k")
        self.page.locator("dialog input").fill(search)
        self.page.locator("dialog [role=option]").first.click()

    def ask(self, outcome, *others):
        self.click("Ask a question")
        self.pick("Outcome", outcome)
        self.pick("What may go with it", *others)

    def browse_to(self, path):
        box = self.page.get_by_label("Folder, file or address")
        expect(box).not_to_have_value("")
        box.fill(str(path))
        box.press("Enter")

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text)

    def concludes(self, text):
        """The last result is current, and says this."""
        current = self.page.locator(".entry:last-child[aria-busy=false] .conclusion")
        expect(current).to_contain_text(text)

    def cell(self, row, column):
        """Both count from 1, as they are shown."""
        at = f"[aria-rowindex='{row + 1}'] [aria-colindex='{column + 1}']"
        return self.page.locator(f".sheet:not([inert])[aria-busy=false] {at}")

    def download(self, item) -> Path:
        with self.page.expect_download() as started:
            self.choose_from("Export", item)
        return started.value.path()

    def saved(self):
        """The project, as its file now has it."""
        expect(self.page.locator(".saved")).to_have_text("Saved")
        return json.loads(self.desk.path.read_bytes())
