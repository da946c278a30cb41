from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest

import shiwake


@dataclass
class Element:
    name: str
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(each if isinstance(each, str) else each.text for each in self.children)

    def walk(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.walk()

    def all(self, selector):
        """By a tag's name, a .class or an #id."""

        def matches(element):
            classes = element.attributes.get("class", "").split()
            names = [element.name, f"#{element.attributes.get('id')}", *(f".{x}" for x in classes)]
            return selector in names

        return [element for element in self.walk() if matches(element)]

    def __getitem__(self, selector):
        return self.all(selector)[0]

    def texts(self, selector):
        return [element.text for element in self.all(selector)]

    def rows(self):
        return [[cell.text for cell in row.children] for row in self.all("tr")]


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("")]

    def handle_starttag(self, name, attributes):
        element = Element(name, dict(attributes))
        self.open[-1].children.append(element)
        if name not in ("meta", "wbr"):
            self.open.append(element)

    def handle_endtag(self, name):
        assert self.open.pop().name == name

    def handle_data(self, text):
        self.open[-1].children.append(text)


@pytest.fixture(scope="session")
def parse():
    """Gives the tree of a page, in which every element must be closed."""

    def parse(path):
        parser = Parser()
        parser.feed(path.read_text(encoding="utf-8"))
        [root] = parser.open
        return root

    return parse


@pytest.fixture(scope="session")
def page(tmp_path_factory, parse):
    """Gives the tree of a report on its arguments."""
    path = tmp_path_factory.mktemp("reports") / "report.html"

    def page(*arguments, **options):
        shiwake.report(path, *arguments, **options)
        return parse(path)

    return page


@pytest.fixture(scope="session")
def model(tickets):
    texts, labels = tickets
    return shiwake.TextClassifier("fast").fit(texts[:120], labels[:120])


@pytest.fixture(scope="session")
def unseen(tickets):
    texts, labels = tickets
    return texts[120:], labels[120:]


@pytest.fixture(scope="session")
def simple():
    """Gives a quick model of words, fitted."""

    def simple(texts, labels, **settings):
        plain = {"tokenizer": "words", "normalizers": [], "validate": False}
        return shiwake.TextClassifier("classic", **plain | settings).fit(texts, labels)

    return simple
