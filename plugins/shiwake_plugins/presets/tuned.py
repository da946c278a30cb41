import shiwake


def default(survey: shiwake.Survey) -> shiwake.Preset:
    """The most accurate model that needs no download and no tuning."""
    return shiwake.Preset(
        tokenizer={"ja": "janome", "und": "words"},
        normalizers=["nfkc", "lowercase"],
        vectorizer="tfidf",
        classifier="linear-svm",
    )


fast = default
