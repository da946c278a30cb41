"""Finding plugins, and living with faulty ones."""

import sys

import pytest

import shiwake
from shiwake import Registry, ShiwakeWarning, TextClassifier

PLUGIN = """
import shiwake

class Stem:
    def __init__(self, letters=3):
        self.letters = letters

    def normalize_token(self, token):
        return token[: self.letters]

{decorator}
def {hook}():
    return {{"{name}": Stem}}
"""


def plugin(name="stem", hook="shiwake_normalizers", decorator="@shiwake.hookimpl"):
    return PLUGIN.format(name=name, hook=hook, decorator=decorator)


def tokens(registry, normalizer):
    return TextClassifier("fast", normalizers=[normalizer], registry=registry).analyze("Parcels")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a package of one module as an installer does, for the length of the test."""
    packages = []

    def install(package, source):
        metadata = tmp_path / package / f"{package}-1.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0")
        (metadata / "entry_points.txt").write_text(f"[shiwake]\nplugin = {package}")
        (tmp_path / package / f"{package}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path / package)
        packages.append(package)

    yield install
    for package in packages:
        sys.modules.pop(package, None)


@pytest.mark.parametrize(
    ("source", "report"),
    [
        ("import absent_library", "acme failed to load.*absent_library"),
        ("def (", "acme failed to load.*SyntaxError"),
        ("raise SystemExit('no licence')", "acme failed to load.*no licence"),
        (plugin(hook="shiwake_normalisers"), "acme has an unknown hook.*'shiwake_normalizers'"),
        (plugin(decorator=""), "acme has shiwake_normalizers without @shiwake.hookimpl"),
    ],
    ids=["import", "syntax", "exit", "misspelt hook", "unmarked hook"],
)
def test_a_faulty_package_is_named_and_the_rest_keep_working(install, source, report):
    install("acme", source)
    install("sound", plugin("short"))
    with pytest.warns(ShiwakeWarning, match=report):
        registry = Registry()
    assert tokens(registry, "short") == ["Par"]
    assert tokens(registry, "lowercase") == ["parcels"]
    with pytest.raises(shiwake.SettingsError, match=report):
        tokens(registry, "stem")


def test_no_package_takes_a_built_in_name(install):
    install("acme", plugin("lowercase"))
    with pytest.warns(ShiwakeWarning, match="Both shiwake and acme.*'lowercase'"):
        registry = Registry()
    assert tokens(registry, "lowercase") == ["parcels"]
    assert tokens(registry, "acme:lowercase") == ["Par"]


def test_a_saved_model_keeps_its_own_package_when_another_claims_the_name(install, tmp_path):
    install("zenith", plugin())
    model = TextClassifier("fast", normalizers=["stem"], registry=Registry())
    model.fit(["wine", "tea"], [0, 1]).save(tmp_path / "model.shiwake")
    install("acme", plugin().replace("letters=3", "letters=1"))
    with pytest.warns(ShiwakeWarning, match="Both acme and zenith"):
        registry = Registry()
    assert tokens(registry, "stem") == ["P"]
    assert shiwake.load(tmp_path / "model.shiwake", registry=registry).analyze("wine") == ["win"]


def test_a_plugin_registered_twice_is_there_once(install):
    class Plugin:
        @shiwake.hookimpl
        def shiwake_tokenizers(self):
            return {"mine": object}

    install("acme", plugin())
    registry = Registry()
    for again in (Plugin(), Plugin(), Plugin, sys.modules["acme"]):
        registry.register(again)
    assert registry.entries("tokenizer").keys() - Registry().entries("tokenizer") == {"mine"}
    assert [name for name in registry.entries("normalizer") if "stem" in name] == ["stem"]
    assert registry.problems == []


def test_the_core_knows_no_component_itself():
    with pytest.raises(shiwake.SettingsError, match="no preset called 'default'"):
        TextClassifier(registry=Registry(discover=False)).fit(["wine", "tea"], [0, 1])
