"""scikit-learn's metadata routing, which loads scikit-learn only when it is used."""

from typing import Any, Self

from shiwake._util.signatures import parameters_of
from shiwake.errors import SettingsError
from shiwake.registry import did_you_mean

Request = bool | str | None
"""Whether an argument is wanted, or the name under which it is passed to the meta-estimator."""


class MetadataRequests:
    """Says which arguments of its methods a `Pipeline` or a search is to pass on."""

    _metadata_request: Any  # scikit-learn's `clone` copies the attribute of this name.

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

        if hasattr(self, "_metadata_request"):
            return get_routing_for_object(self._metadata_request)
        requests = MetadataRequest(owner=type(self).__name__)
        # Weights are then refused until they are asked for or declined, and never dropped.
        for method in requests.fit, requests.partial_fit, requests.score:
            method.add_request(param="sample_weight", alias=None)
        requests.partial_fit.add_request(param="classes", alias=True)
        return requests

    def set_fit_request(self, **requests: Request) -> Self:
        return self._request("fit", requests)

    def set_partial_fit_request(self, **requests: Request) -> Self:
        return self._request("partial_fit", requests)

    def set_score_request(self, **requests: Request) -> Self:
        return self._request("score", requests)

    def _request(self, method: str, requests: dict[str, Request]) -> Self:
        names = parameters_of(getattr(type(self), method)).defaults.keys()
        names_of_metadata = names - {"self", "texts", "labels"}
        routing = self.get_metadata_routing()
        for name, alias in requests.items():
            if name not in names_of_metadata:
                hint = did_you_mean(name, names_of_metadata)
                raise SettingsError(f"{method} takes no metadata called {name!r}. {hint}")
            getattr(routing, method).add_request(param=name, alias=alias)
        self._metadata_request = routing
        return self
