"""One run of the state cases on an evaluator."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ..adapters.interface import Declined, Evaluator
from ..adapters.standalone.stateful import METHODS
from ..cases.case import Case, reference_answer
from ..grading.grades import Graded
from ..progress import Progress, quietly
from ..suite.scope import Scope
from .calls import check_calls, with_calls
from .isolating import isolate
from .own_answers import OwnAnswers, state_case, untested
from .padding import padding_of
from .record import State
from .scenes import Scene, scenes
from .sequences import CHECKS

TIME_OUTS_TO_GIVE_UP = 2


@dataclass(eq=False)
class Driver:
    """Make it before the evaluator is asked anything else, which shared state would spoil."""

    evaluator: Evaluator
    scope: Scope
    graded: list[Graded] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.own = OwnAnswers(self.evaluator, self.scope.tolerance)
        self.is_stateful = bool(self.own.methods)
        self.scene = scene_for(self.scope, self.own) if self.is_stateful else None
        self.is_steady = self.scene is not None and isolate(self.own, self.scene)

    def set_aside(self, cases: Iterable[Case]) -> Iterator[Case]:
        """The cases with no calls. One with calls, as a replay may have, is graded here."""
        for case in cases:
            if "calls" in case.question:
                check_calls(case.name, case.question)
                self.graded.append(self.own.graded(case.name, case.question, case.title))
            else:
                yield case

    def run(self, progress: Progress = quietly) -> State:
        """Grades the state cases."""
        if self.scope.is_replay and self.is_stateful:
            return State(bool(self.graded), "only the replayed calls" if self.graded else "state")
        if not self.is_stateful:
            return State()
        if not (self.scene and self.is_steady):
            why = "its answers vary" if self.scene else "it declines the data, or that is left out"
            return State(summary=f"state, since {why}")
        time_outs = 0
        for case in cases_on(self.scene):
            progress(f"calls: {case.name}")
            if not self.scope.includes(case):
                self.left_out.append(case.name)
            elif time_outs >= TIME_OUTS_TO_GIVE_UP:
                self.graded.append(untested(case, "it timed out on earlier calls"))
            else:
                self.graded.append(self.own.graded(case.name, case.question, case.title))
                time_outs += any(e.actual == "timed-out" for e in self.graded[-1].differences)
        return self.summary(self.scene, is_patient=time_outs < TIME_OUTS_TO_GIVE_UP)

    def summary(self, scene: Scene, is_patient: bool) -> State:
        outcomes = [each.outcome for each in self.graded if each.outcome != "untested"]
        if not outcomes:
            return State(summary="state, since it gives no answer for the data in one batch")
        text = f"passed {outcomes.count('passed')} of {len(outcomes)} sequences of calls"
        if lacking := [name for name in METHODS if name not in self.own.methods]:
            text += f"; it has no {' or '.join(lacking)} to test"
        if padding := padding_of(self.own, scene.data) if is_patient else None:
            text += f"; outside the verdict, {padding.sentence}"
        return State(True, text, padding)


def scene_for(scope: Scope, own: OwnAnswers | None = None) -> Scene | None:
    """The richest that is within the scope, and that the evaluator does not decline."""
    for scene in scenes(scope):
        is_within = scope.includes(Case("", "required", scene.sample, None))
        if is_within and not (own and isinstance(own.to(scene.sample), Declined)):
            return scene
    return None


def cases_on(scene: Scene) -> Iterator[Case]:
    for check in CHECKS:
        case_input = with_calls(scene.data, check.calls, scene.other)
        yield state_case(f"state/{check.name}", case_input, None, check.title)


def state_cases(scope: Scope) -> Iterator[Case]:
    """With the reference's answers, for a caller that has no one evaluator to grade."""
    scene = scene_for(scope)
    for case in filter(scope.includes, cases_on(scene) if scene else ()):
        yield replace(case, expected=reference_answer(case.question))
