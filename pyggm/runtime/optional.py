"""Libraries that only some features need."""

import importlib
from types import ModuleType


def require(module: str, purpose: str, package: str | None = None) -> ModuleType:
    """Import `module`, or say how to install `package` (by default the module's own name)."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = package or module.partition(".")[0]
        raise ImportError(f"{purpose} needs {package}. Install it with: pip install {package}") from error
