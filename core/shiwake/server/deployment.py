"""The model in service, which follows its file."""

import hashlib
import io
import logging
import os
import threading
import time
import weakref
from collections.abc import Iterable
from pathlib import Path

from shiwake._util.files import StrPath, file_errors
from shiwake.errors import ShiwakeError
from shiwake.model import TextClassifier, load
from shiwake.server.limits import Limits
from shiwake.server.metrics import Metrics
from shiwake.server.service import Service
from shiwake.writing.values import as_json

POLL_SECONDS = 0.25
ID_LENGTH = 12

log = logging.getLogger("shiwake.server")


class Deployment:
    """Holds the current `service`. A new one takes its place only when it is loaded and warm."""

    def __init__(
        self,
        model: TextClassifier | StrPath,
        min_confidence: float | None,
        limits: Limits,
        trusted: Iterable[str],
    ) -> None:
        self.min_confidence, self.limits, self.metrics = min_confidence, limits, Metrics()
        self.trusted = [trusted] if isinstance(trusted, str) else list(trusted)
        if not isinstance(model, str | os.PathLike):
            # Not at random, since each worker of one server must give the same.
            self._serve(model, hashlib.sha256(as_json(model.describe()).encode()).hexdigest())
            return
        self.name, self.path = model, Path(model).absolute()
        self._tried = self._seen = self._signature()
        self._serve(*self._load(model))
        threading.Thread(target=_watch, args=[weakref.ref(self)], daemon=True).start()

    def poll(self) -> None:
        """Load the file if it has changed, and is no longer being written."""
        before, self._seen = self._seen, self._signature()
        if self._seen != before or self._seen == self._tried:
            return
        self._tried = self._seen
        try:
            self._serve(*self._load(self.path))
        except Exception as error:
            self.metrics.reloads.labels("refused").inc()
            cause = error if isinstance(error, ShiwakeError) else repr(error)
            log.warning("The model in service stays, since the new one cannot be used. %s", cause)
        else:
            self.metrics.reloads.labels("served").inc()
            log.info("Serving the new %s (%s).", self.name, self.service.model_id)

    def _signature(self) -> tuple[int, ...]:
        """It follows links, so pointing one at another file is a change too."""
        try:
            status = self.path.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _load(self, path: StrPath) -> tuple[TextClassifier, str]:
        """The model, and the SHA-256 of the very bytes that it came from."""
        with file_errors("read", path):
            content = Path(path).read_bytes()
        file = io.BytesIO(content)
        file.name = os.fspath(path)  # For errors.
        return load(file, trusted=self.trusted, n_jobs=1), hashlib.sha256(content).hexdigest()

    def _serve(self, model: TextClassifier, digest: str) -> None:
        service = Service(model, digest[:ID_LENGTH], self.min_confidence, self.limits)
        self.metrics.set_model(service.model_id, service.labels)
        self.service = service


def _watch(reference: weakref.ref[Deployment]) -> None:
    """Until the app is gone. An app that is mounted in another gets no event for that."""
    while deployment := reference():
        deployment.poll()
        del deployment
        time.sleep(POLL_SECONDS)
