import importlib
from pathlib import Path

import pytest


@pytest.fixture(scope="package")
def specimens():
    """The module of broken and unusual components, which worker processes can import too."""
    from joblib.externals.loky import get_reusable_executor

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "fixtures")
        get_reusable_executor().shutdown()  # Workers take the path with them when they start.
        yield importlib.import_module("specimens")
