"""Clean-up of mail: quotations, signatures and other boilerplate."""

from collections.abc import Callable, Mapping

import shiwake


def _mail() -> shiwake.Normalizer:
    """Drops quoted replies, headers, greetings, signatures and the boilerplate that it learns."""
    from shiwake_plugins.mail.normalizer import MailNormalizer  # Its patterns take time to compile.

    return MailNormalizer()


@shiwake.hookimpl
def shiwake_normalizers() -> Mapping[str, Callable[..., shiwake.Normalizer]]:
    return {"mail": _mail}
