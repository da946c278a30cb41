"""Finding plugins, and living with faulty ones."""

import os
import sys
import warnings
from importlib.metadata import version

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

    def install(package, source, version="1.0", points=None):
        site = tmp_path / f"{package}-{version}"
        metadata = site / f"{package}-{version}.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text(f"Name: {package}\nVersion: {version}")
        (metadata / "entry_points.txt").write_text(points or f"[shiwake]\nplugin = {package}")
        (site / f"{package}.py").write_text(source)
        monkeypatch.syspath_prepend(site)
        sys.modules.pop(package, None)
        packages.append(package)
        return site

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


# Every Python refuses the first, and Python 3.15 the second too.
MALFORMED = ["no equals sign", "name = not a module!"]


@pytest.mark.parametrize("line", MALFORMED)
def test_a_malformed_entry_point_of_a_plugin_is_named(install, line):
    install("acme", plugin(), points=f"[shiwake]\n{line}")
    install("sound", plugin("short"))
    with pytest.warns(ShiwakeWarning, match="of acme"):
        assert tokens(Registry(), "short") == ["Par"]


def test_malformed_entry_points_of_other_packages_do_no_harm(install, python):
    sites = [
        str(install(f"other{number}", "", points=f"[console_scripts]\n{line}"))
        for number, line in enumerate(MALFORMED)
    ]
    script = """
        import shiwake, shiwake.cli
        shiwake.TextClassifier().fit(["wine", "tea"] * 20, [0, 1] * 20).save("model")
        shiwake.cli.main(["plugins", "check", "stopwords"], standalone_mode=False)
        print(shiwake.load("model").warm_up().classify("tea").label)
    """
    path = os.pathsep.join([*sites, *sys.path])
    assert python(script, PYTHONPATH=path, PYTHONWARNINGS="error").endswith("\n1")


@pytest.fixture(params=["alone", "in an ensemble"])
def saved_with_acme(request, install, tmp_path):
    """A model's file, and a registry without the package that it needs."""
    without = Registry()
    install("acme", plugin())
    install("unused", plugin("short"))
    settings = {"preset": "fast", "normalizers": ["stem"]}
    if request.param == "in an ensemble":
        settings = {"classifier": ("voting", {"members": ["fast", settings]})}
    model = TextClassifier(**settings, registry=Registry())
    model.fit(["wine", "tea"], [0, 1]).save(tmp_path / "model")
    return tmp_path / "model", without


def test_a_file_records_the_packages_that_it_uses_and_warns_of_other_versions(
    install, saved_with_acme, reloaded
):
    path, _ = saved_with_acme
    install("unused", plugin("short"), "2.0")
    model = shiwake.load(path, registry=Registry())
    assert model.pipeline_.saved_with == {"shiwake": version("shiwake"), "acme": "1.0"}

    install("acme", plugin(), "2.0")
    upgraded = Registry()
    with pytest.warns(ShiwakeWarning, match=r"acme 1\.0, and 2\.0 is in use") as caught:
        model = shiwake.load(path, registry=upgraded)
    assert len(caught) == 1
    assert reloaded(model, registry=upgraded).pipeline_.saved_with["acme"] == "2.0"
    with warnings.catch_warnings(action="error"), pytest.raises(ShiwakeWarning):
        shiwake.load(path, registry=upgraded)


def test_another_version_of_shiwake_gives_no_warning(install, saved_with_acme):
    registry = Registry()
    registry.versions["shiwake"] = "99"
    model = shiwake.load(saved_with_acme[0], registry=registry)
    assert model.pipeline_.saved_with["shiwake"] == version("shiwake")


def test_a_missing_plugin_is_not_to_be_fetched_by_its_name(install, saved_with_acme):
    path, without = saved_with_acme
    with pytest.raises(shiwake.MissingDependencyError, match=r"acme 1\.0, which is not") as raised:
        shiwake.load(path, registry=without)
    assert "pip install" not in str(raised.value)

    install("acme", plugin("renamed"), "2.0")
    with (
        pytest.warns(ShiwakeWarning, match="acme"),
        pytest.raises(shiwake.MissingDependencyError, match=r"acme 1\.0\. Version 2\.0 is"),
    ):
        shiwake.load(path, registry=Registry())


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


def offering_normalizer(name, normalize, **marks):
    hook = shiwake.hookimpl(**marks)(lambda self: {name: lambda: normalize})
    return type("Plugin", (), {"shiwake_normalizers": hook})()


def test_plugins_of_one_class_are_told_apart_by_name_and_can_be_removed():
    registry, upper = Registry(), offering_normalizer("upper", str.upper)
    assert registry.register(upper, name="first") == "first"
    registry.register(offering_normalizer("swap", str.swapcase), name="second")
    assert tokens(registry, "upper") + tokens(registry, "swap") == ["PARCELS", "pARCELS"]
    registry.unregister(upper)
    assert tokens(registry, "swap") == ["pARCELS"]
    registry.unregister(name="second")
    assert registry.entries("normalizer") == Registry().entries("normalizer")
    with pytest.raises(shiwake.PluginError, match="No plugin 'second'"):
        registry.unregister("second")
    with pytest.raises(shiwake.PluginError, match="'shiwake' is an installed package"):
        registry.register(upper, name="shiwake")


def test_the_default_registry_registers_and_unregisters():
    name = shiwake.register(offering_normalizer("upper", str.upper), name="mine")
    assert tokens(None, "upper") == ["PARCELS"]
    shiwake.unregister(name)
    with pytest.raises(shiwake.SettingsError, match="no normalizer called 'upper'"):
        tokens(None, "upper")


def test_tryfirst_takes_a_name_and_trylast_yields_it():
    registry = Registry()
    registry.register(offering_normalizer("lowercase", str.upper, tryfirst=True), name="eager")
    registry.register(offering_normalizer("case", str.upper, trylast=True), name="modest")
    registry.register(offering_normalizer("case", str.swapcase), name="usual")
    names = "lowercase", "shiwake:lowercase", "case", "modest:case"
    assert [tokens(registry, name)[0] for name in names] == [
        "PARCELS",
        "parcels",
        "pARCELS",
        "PARCELS",
    ]
    assert registry.problems == []
    registry.unregister("eager")
    assert tokens(registry, "lowercase") == ["parcels"]


@pytest.mark.parametrize(
    ("plugin", "message"),
    [
        (object(), "has no hooks"),
        (sys, "sys has no hooks"),
        (type("Bare", (), {"shiwake_tokenizers": dict}), "shiwake_tokenizers without @shiwake"),
    ],
)
def test_an_object_with_no_hooks_is_an_error(plugin, message):
    with pytest.raises(shiwake.PluginError, match=message):
        Registry().register(plugin)


def test_instances_of_one_class_stand_side_by_side_until_each_is_removed():
    class Named:
        def __init__(self, name):
            self.name = name

        @shiwake.hookimpl
        def shiwake_normalizers(self):
            return {self.name: lambda: str.upper}

    registry, first = Registry(), Named("one")
    for plugin in (first, Named("two")):
        provider = registry.register(plugin)
    assert tokens(registry, "one") == tokens(registry, f"{provider}:two") == ["PARCELS"]
    registry.unregister(first)
    assert registry.entries("normalizer").keys() & {"one", "two"} == {"two"}


def test_workers_use_the_plugins_of_the_moment(english):
    def accuracy(n_jobs):
        comparison = shiwake.compare(["classic"], *english, folds=2, n_jobs=n_jobs)
        return comparison.results["classic"].mean["accuracy"]

    usual = accuracy(1)
    shiwake.register(offering_normalizer("fold", lambda _: "parcel", tryfirst=True), "blind")
    try:
        assert accuracy(2) == accuracy(1) < usual
    finally:
        shiwake.unregister("blind")
    assert accuracy(2) == usual


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
@pytest.mark.parametrize(
    "constructor",
    [
        "def __init__(self, letters: absent.Count = 3) -> Absent:\n        self.letters = letters",
        "letters: absent.Count[int] = 3",
    ],
    ids=["written", "dataclass"],
)
def test_annotations_need_not_be_resolvable(install, reloaded, tickets, header, constructor):
    source = f"""{header}
import dataclasses
import shiwake

@dataclasses.dataclass
class Stem:
    {constructor}

    def normalize_token(self, token: Absent) -> Absent:
        return token[: self.letters]

@shiwake.hookimpl
def shiwake_normalizers() -> dict[str, Absent]:
    return {{"stem": Stem}}
"""
    install("acme", source)
    registry, stem = Registry(), ("stem", {"letters": 4})
    model = TextClassifier("fast", normalizers=[stem], registry=registry).fit(*tickets)
    assert reloaded(model, registry=registry).analyze("parcels") == ["parc"]
    with pytest.raises(shiwake.SettingsError, match="letters"):
        tokens(registry, ("stem", {"leters": 4}))
