"""Conformance checks, for the authors of plugins: `shiwake.testing.check("my-component")`."""

from collections.abc import Iterator

from shiwake.contracts.presets import Spec
from shiwake.errors import DataError, FileError, MissingDependencyError, SettingsError
from shiwake.registry import Registry, default_registry
from shiwake.testing.finding import kind_of
from shiwake.testing.fixtures import Data
from shiwake.testing.outcomes import Outcome
from shiwake.testing.suites import SUITES

__all__ = ["Outcome", "check", "run_checks"]


def check(
    component: Spec, *, kind: str | None = None, registry: Registry | None = None, data: Data = None
) -> None:
    """Raise an AssertionError that says what to fix, if a component fails any check.

    Args:
        component: A name, a `(name, options)` pair or an object.
        kind: Such as "tokenizer". It is needed only if the component could be of several.
        registry: Where names are looked up. By default, among all installed plugins.
        data: A few dozen rows with one label each, as a path or as `(texts, labels)`, for a
            component that needs other rows than the usual ones. For a reader, a file to read.

    Raises:
        ShiwakeError: Nothing could be checked, as when a name or an option is unknown.
    """
    __tracebackhide__ = True  # pytest then points at the test.
    outcomes = run_checks(component, kind=kind, registry=registry, data=data)
    if failures := [outcome for outcome in outcomes if outcome.status == "failed"]:
        lines = [f"- {failure.check}: {failure.message}" for failure in failures]
        heading = f"{component!r} does not keep its contract."
        raise AssertionError("\n".join([heading, *lines])) from failures[0].error


def run_checks(
    component: Spec, *, kind: str | None = None, registry: Registry | None = None, data: Data = None
) -> Iterator[Outcome]:
    """As `check`, but gives the outcome of each check that applies, as soon as it is known."""
    registry = registry or default_registry()
    kind = kind_of(component, kind, registry)
    suite = SUITES[kind]
    subject = suite.subject(kind, component, registry, data)
    try:
        subject.set_up()
    except DataError, FileError, MissingDependencyError, SettingsError:
        raise
    except Exception as error:
        return iter([suite.first.failure(error)])
    return suite.run(subject)
