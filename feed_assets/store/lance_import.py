"""Importing LanceDB quietly, and in half the time."""

import os
import sys
import threading
import warnings
from collections.abc import Callable
from functools import cache, wraps
from types import ModuleType
from typing import Any

_importing = threading.Lock()


def import_lancedb() -> ModuleType:
    """LanceDB loads a REST client that builds hundreds of validators, and a local table needs none of them.
    So each is built at its first call instead."""
    import pydantic

    with _importing:
        if "lancedb" not in sys.modules:
            os.environ.setdefault("LANCEDB_LOG", "error")
            validate_call = pydantic.validate_call

            def when_called(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
                if function is None:
                    return validate_call(**options)
                validated = cache(lambda: validate_call(**options)(function))
                return wraps(function)(lambda *arguments, **named: validated()(*arguments, **named))

            pydantic.validate_call = when_called
            try:
                import lancedb  # noqa: F401
            finally:
                pydantic.validate_call = validate_call
    # A search opens the table again when its version has been pruned.
    warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than")
    return sys.modules["lancedb"]
