"""Working a queue page in a browser, as a moderator does."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import spacy_gaosd

from .assets import write_csv


class Page:
    def __init__(self, browser, nlp, folder):
        self.browser, self.nlp, self.folder = browser, nlp, folder

    def open(self, rows, **options):
        write_csv(source := self.folder / "<in>.csv", rows)
        summary = spacy_gaosd.scan(
            source, model=self.nlp, html=self.folder / "queue.html", **options
        )
        self.browser.get((self.folder / "queue.html").as_uri())
        return summary

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def ids(self):
        return self.texts(".cells > :nth-child(2) > :last-child")

    def decided(self):
        return {
            key: word for key, word in zip(self.ids(), self.texts(".decided"), strict=True) if word
        }

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def search(self, query):
        self.one("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, query)
        return sorted(self.ids())

    def wait(self, condition):
        return WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def export(self, name="decisions.csv"):
        (path := self.folder / "decisions.csv").unlink(missing_ok=True)
        if self.browser.name != "firefox":
            behaviour = {"behavior": "allow", "downloadPath": str(self.folder)}
            self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        self.one("#export").click()
        self.wait(lambda: path.exists() and path.stat().st_size)
        return path.replace(self.folder / name)

    def take(self, path):
        self.run("document.getElementById('message').textContent = ''")
        self.one("#file").send_keys(str(path))
        return self.wait(lambda: self.one("#message").text)
