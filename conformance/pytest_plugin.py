"""The suite as pytest tests. pytest loads this module in every run, so it imports nothing."""

from collections.abc import Callable
from typing import Any


def conformance_tests(
    evaluator: Callable[[Any], Any] | str, protocol: str | None = None, **options: Any
) -> Callable[..., None]:
    """One test a case, and one for the verdict. Assign the result to a name starting `test_`.

        from refmap_conformance.pytest_plugin import conformance_tests
        from my_adapter import evaluate
        test_conformance = conformance_tests(evaluate, protocol="coco")

    The arguments are those of `refmap_conformance.certify`, apart from `diagnose` and those for
    data. With `baseline=FILE`, written by `refmap certify --update-baseline`, only a change fails.
    """
    from .pytest_cases import parametrized_test

    return parametrized_test(evaluator, protocol, **options)
