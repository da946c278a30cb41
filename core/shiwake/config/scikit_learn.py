"""The one adapter to scikit-learn's objects. It recognizes them without importing scikit-learn."""

from typing import Any

from shiwake.errors import SettingsError


def is_estimator(value: Any) -> bool:
    return hasattr(value, "__sklearn_clone__") and not isinstance(value, type)


def clone(estimator: Any) -> Any:
    return estimator.__sklearn_clone__()


def params_of(value: Any, *, deep: bool) -> dict[str, Any] | None:
    """None unless it follows scikit-learn's convention for parameters."""
    follows = hasattr(value, "get_params") and not isinstance(value, type)
    return value.get_params(deep=deep) if follows else None


def set_params(value: Any, params: dict[str, Any]) -> bool:
    """Gives whether it has that method."""
    if not hasattr(value, "set_params"):
        return False
    try:
        value.set_params(**params)
    except ValueError as error:
        raise SettingsError(str(error)) from error
    return True


def unset_seeds(estimator: Any) -> list[str]:
    """The parameters called `random_state` that are None, in it or in any estimator within it."""
    params = estimator.get_params(deep=True).items()
    return [key for key, value in params if key.split("__")[-1] == "random_state" and value is None]


def implied_capabilities(kind: str, instance: Any) -> dict[str, Any]:
    """What scikit-learn's conventions say, in the terms of `contracts.capabilities`."""
    if kind in ("vectorizer", "classifier") and _tokenizes(instance):
        return {"takes": "texts" if kind == "vectorizer" else "rows"}
    if kind != "classifier":
        return {}
    if getattr(instance, "decision_function_shape", None) == "ovo":
        name = type(instance).__name__
        raise SettingsError(f'The classifier {name!r} must score each label: use "ovr", not "ovo".')
    if not is_estimator(instance):
        return {}
    tags = instance.__sklearn_tags__().input_tags
    return {"takes": "matrix" if tags.sparse else "dense", "needs_nonnegative": tags.positive_only}


def _tokenizes(instance: Any) -> bool:
    """Whether it is a text vectorizer, or a pipeline that starts with one."""
    if is_estimator(instance) and isinstance(getattr(instance, "steps", None), list):
        return _tokenizes(instance.steps[0][1])
    return hasattr(instance, "build_analyzer")


def text_classifier_tags() -> Any:
    """How a `TextClassifier` describes itself to scikit-learn."""
    from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

    return Tags(
        estimator_type="classifier",
        target_tags=TargetTags(required=True),
        classifier_tags=ClassifierTags(multi_label=True),
        input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
    )


def text_vectorizer_tags() -> Any:
    from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

    return Tags(
        estimator_type=None,
        target_tags=TargetTags(required=False),
        transformer_tags=TransformerTags(preserves_dtype=[]),
        input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
    )
