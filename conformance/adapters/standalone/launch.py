"""Run as a file, starts the worker in an environment where refmap is not installed."""

import sys

if __name__ == "__main__":
    if sys.version_info < (3, 8):  # noqa: UP036
        sys.exit("the evaluator's Python must be 3.8 or later")
    import importlib
    import types
    from pathlib import Path

    here = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    # Bare packages stand in for the two whose own __init__ needs refmap's dependencies.
    for name, folder in (("_refmap", here.parent.parent), ("_refmap.adapters", here.parent)):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [str(folder)]
    importlib.import_module("_refmap.adapters.standalone.worker").main()
