import shiwake
import shiwake.testing

NAME = "$name"


def test_it_conforms() -> None:
    shiwake.testing.check(NAME, kind="tokenizer")


def test_signs_stay_on_their_words() -> None:
    model = shiwake.TextClassifier(tokenizer=NAME, normalizers=[])
    assert model.analyze("Late again, @shop! #fail") == ["Late", "again", "@shop", "#fail"]


def test_the_signs_are_an_option() -> None:
    model = shiwake.TextClassifier(tokenizer=(NAME, {"signs": "+"}), normalizers=[])
    assert model.analyze("+1 #fail") == ["+1", "fail"]
