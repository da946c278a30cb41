import shiwake
import shiwake.testing

NAME = "$name"


def test_it_conforms() -> None:
    shiwake.testing.check(NAME, kind="normalizer")


def test_runs_of_letters_are_shortened() -> None:
    model = shiwake.TextClassifier(normalizers=[NAME])
    assert model.analyze("soooo good 1000") == ["soo", "good", "1000"]


def test_the_longest_run_is_an_option() -> None:
    model = shiwake.TextClassifier(normalizers=[(NAME, {"most": 1})])
    assert model.analyze("soooo good") == ["so", "god"]
