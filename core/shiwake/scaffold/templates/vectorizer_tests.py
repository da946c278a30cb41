import shiwake
import shiwake.testing

NAME = "$name"


def test_it_conforms() -> None:
    shiwake.testing.check(NAME, kind="vectorizer")


def test_words_that_begin_alike_are_one_feature() -> None:
    model = shiwake.TextClassifier(vectorizer=NAME)
    model.fit(["late delivery", "wrong charge"], ["parcels", "billing"])
    assert model.predict(["not delivered", "charged twice"]).tolist() == ["parcels", "billing"]
