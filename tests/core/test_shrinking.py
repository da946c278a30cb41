import pytest

import shiwake


@pytest.mark.parametrize("preset", ["default", "classic"])
def test_a_model_is_shrunk_to_fit_and_still_works(preset, corpus, tmp_path):
    rows, path = corpus("trec", rows=2000), tmp_path / "model.shiwake"
    whole = shiwake.TextClassifier(preset).fit(*rows)
    whole.save(path)
    limit = path.stat().st_size // 2
    small = shiwake.TextClassifier(preset, max_size=limit).fit(*rows)
    small.save(path)
    assert limit / 2 < path.stat().st_size <= limit
    assert small.validation_["accuracy"] > whole.validation_["accuracy"] - 0.03
    assert shiwake.load(path).describe()["vectorizers"][0]["options"]["max_features"] > 0


def test_a_model_that_fits_is_left_whole():
    rows = ["red apple", "green pear"], ["a", "b"]
    limited = shiwake.TextClassifier(max_size="1.5 MB").fit(*rows)
    assert limited.describe() == shiwake.TextClassifier().fit(*rows).describe()


@pytest.mark.parametrize(
    ("size", "message"), [("100B", "as small as 100 bytes"), ("tiny", "such as"), (-5, "such as")]
)
def test_an_impossible_size_is_refused(size, message):
    with pytest.raises(shiwake.SettingsError, match=message):
        shiwake.TextClassifier(max_size=size).fit(["red apple", "green pear"], ["a", "b"])
