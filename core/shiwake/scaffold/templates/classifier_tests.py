import shiwake
import shiwake.testing

NAME = "$name"


def test_it_conforms() -> None:
    shiwake.testing.check(NAME, kind="classifier")


def test_it_learns() -> None:
    texts = ["my parcel is late", "my parcel is lost", "my bill is wrong", "my bill is too high"]
    model = shiwake.TextClassifier(classifier=NAME)
    model.fit(texts, ["delivery", "delivery", "billing", "billing"])
    assert model.predict(["a late parcel", "a high bill"]).tolist() == ["delivery", "billing"]
