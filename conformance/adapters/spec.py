"""How the user named and configured an evaluator."""

from dataclasses import dataclass, fields

from .known.registry import KNOWN, Known

DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True)
class ScriptOptions:
    """For a command that is run once a case. Each field is the option of the same name."""

    view: str = "coco"  # of the ground truth and the detections, or of each: "voc,text"
    place: tuple[str, ...] = ()  # NAME=PATH
    copy: tuple[str, ...] = ()
    integers: str | None = None
    pattern: str | None = None
    scale: float = 1.0
    digits: int | None = None
    undefined: float | None = None
    decline_code: int = 77
    jobs: int | None = None

    @property
    def resolution(self) -> float:
        """Half of the last digit printed."""
        return 0.0 if self.digits is None else 0.5 * 10.0**-self.digits / self.scale

    def arguments(self) -> list[str]:
        words = []
        for field in fields(self):
            value = getattr(self, field.name)
            if value != field.default:
                for each in value if isinstance(value, tuple) else [value]:
                    words += [f"--{field.name.replace('_', '-')}", str(each)]
        return words


@dataclass(frozen=True)
class EvaluatorSpec:
    """Has a target (a known name, file.py:function or module:function) or a command."""

    target: str | None = None
    command: str | None = None
    python: str | None = None
    timeout: float = DEFAULT_TIMEOUT  # seconds for one case
    script: ScriptOptions = ScriptOptions()

    @property
    def name(self) -> str:
        return self.target or self.command or ""

    @property
    def known(self) -> Known | None:
        return KNOWN.get(self.target.lower().replace("_", "-")) if self.target else None

    @property
    def default_protocol(self) -> str:
        return self.known.protocol if self.known else "coco"

    def arguments(self) -> list[str]:
        """What names this evaluator again, after `refmap certify`."""
        words = [self.target] if self.target else ["--command", self.name]
        if self.python:
            words += ["--python", self.python]
        if self.timeout != DEFAULT_TIMEOUT:
            words += ["--timeout", f"{self.timeout:g}"]
        return words + self.script.arguments()
