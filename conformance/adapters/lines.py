"""An evaluator that answers JSON lines in one long-lived process: see docs/adapters.md."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from refmap.errors import CannotRun

from ..cases.case import CaseInput
from .inference.convention import Inferred
from .inferred import checked_inference
from .interface import Failed, Identity, Reply
from .messages import decode, encode
from .process import LONGEST_LINE, Launch, LineTooLong, Process
from .replies import brief, reply_of
from .standalone.worker import FACTS, FORMAT_VERSION

GREETING = f'{{"format_version": {FORMAT_VERSION}}}'
START_TIMEOUT = 120.0  # seconds, at least: imports are slow, and are no part of any case
EXIT_PATIENCE = 0.5


@dataclass
class Exchange:
    case: bytes
    reply: Reply | None = None


class LineEvaluator:
    """The process is first waited for by `ask` or `identity`, which start it if `start` has not."""

    def __init__(
        self, named: Identity, launch: Launch, timeout: float, resolution: float, jobs: int = 1
    ) -> None:
        self.jobs = jobs  # how many copies of it may work at once
        self.named, self.launch, self.timeout, self.resolution = named, launch, timeout, resolution
        self.process: Process | None = None
        self.greeted = False
        self.greeting: dict[str, Any] = {}
        self.files = dict(named.files)
        self.missing_modules: set[str] = set()
        self.inferred: Inferred | None = None
        self.is_isolated = False
        self.in_flight: Exchange | None = None
        self.number = 0

    def copy(self) -> "LineEvaluator":
        return LineEvaluator(self.named, self.launch, self.timeout, self.resolution)

    @property
    def identity(self) -> Identity:
        if not self.greeting:
            self.ready()
        version = self.greeting.get("version")
        source_hash = self.named.source_hash or self.greeting.get("source_hash")
        return Identity(
            self.named.name,
            version and str(version),
            source_hash and str(source_hash),
            tuple(self.greeting.get(FACTS, {}).get("methods", ())),
            dict(sorted(self.files.items())),
            tuple(sorted(self.missing_modules)),
            self.inferred and self.inferred.sentence,
        )

    def ask(self, case_inputs: Iterable[CaseInput]) -> Iterator[Reply]:
        """One input ahead: the evaluator works on the next while the caller has a reply."""
        previous = None
        for case_input in case_inputs:
            current = Exchange(encode(case_input))
            reply = previous and self.collect(previous)
            if not isinstance(reply, Failed):  # the caller may well stop at a failure
                self.send(current)
            if reply:
                yield reply
            previous = current
        if previous:
            yield self.collect(previous)

    def restart(self) -> None:
        if self.greeted:
            self.stop()
            self.start()

    def close(self, patience: float = 0) -> None:
        """An idle evaluator gets `patience` seconds to finish by itself."""
        self.stop(patience if self.greeted and not self.in_flight else 0)

    def start(self) -> Process:
        self.process = Process(self.launch)
        # A convention is worked out once, and a new process is told it.
        known = {"format_version": FORMAT_VERSION, FACTS: self.inferred}
        greeting = json.dumps(known) if self.inferred else GREETING
        self.process.write(f"{greeting}\n".encode())
        return self.process

    def stop(self, patience: float = 0) -> str:
        process, self.process, self.in_flight, self.greeted = self.process, None, None, False
        return process.stop(patience) if process else ""

    def ready(self) -> Process:
        process = self.process or self.start()
        if self.greeted:
            return process
        limit = max(START_TIMEOUT, self.timeout)
        try:
            greeting = read_greeting(process, time.monotonic() + limit)
            problem = problem_with(greeting)
        except (TimeoutError, LineTooLong):
            problem = f"it did not answer the line {GREETING} in {limit:g} s (is stdout flushed?)"
        except EOFError:
            problem = f"it {self.stop(EXIT_PATIENCE)} without answering the line {GREETING}"
            if said := process.stderr.take().strip():
                problem += f": {' '.join(said.split())[-300:]}"
        if problem:
            self.stop()
            raise CannotRun(f"cannot start {self.named.name}: {problem}")
        self.greeting, self.greeted = greeting, True
        self.note_facts(greeting)
        process.stderr.take()
        return process

    def note_facts(self, message: dict[str, Any]) -> None:
        """What refmap's own worker adds to its lines: see standalone/watching.py."""
        facts = message.get(FACTS, {})
        self.files |= facts.get("files", {})
        self.missing_modules.update(facts.get("missing_modules", ()))
        if "obstacle" in facts:
            self.stop()
            raise CannotRun(f"cannot run {self.named.name}: {facts['obstacle']}")
        if facts.get("inferred"):
            self.inferred = checked_inference(self.named.name, Inferred(*facts["inferred"]))

    def send(self, exchange: Exchange) -> None:
        if self.in_flight:  # left by an iterator that was abandoned, or is only paused
            self.collect(self.in_flight)
        process = self.ready()
        self.number += 1
        self.in_flight = exchange
        head = b'{"format_version":%d,"id":%d,' % (FORMAT_VERSION, self.number)
        head += b'"isolate":true,"case":' if self.is_isolated else b'"case":'
        process.write(b"".join([head, exchange.case, b"}\n"]))

    def collect(self, exchange: Exchange) -> Reply:
        if exchange.reply is None:
            if self.in_flight is not exchange:
                self.send(exchange)
            exchange.reply = self.receive(self.ready())
            self.in_flight = None
        return exchange.reply

    def receive(self, process: Process) -> Reply:
        try:
            message = checked(process.read_line(time.monotonic() + self.timeout), self.number)
        except (TimeoutError, EOFError, LineTooLong, ValueError) as error:
            return self.failure(process, error)
        self.note_facts(message)
        return reply_of(message["reply"], process.stderr.take())

    def failure(self, process: Process, error: Exception) -> Failed:
        """The conversation is out of step, so the next input gets a new process."""
        ending = self.stop(EXIT_PATIENCE if isinstance(error, EOFError) else 0)
        stderr = process.stderr.take()
        if isinstance(error, EOFError):
            return Failed("died", ending, stderr)
        if isinstance(error, TimeoutError):
            return Failed("timed-out", f"no answer in {self.timeout:g} s (see --timeout)", stderr)
        if isinstance(error, LineTooLong):
            return Failed("garbage", f"printed a line of over {LONGEST_LINE >> 20} MB", stderr)
        return Failed("garbage", str(error), stderr)


def read_greeting(process: Process, deadline: float) -> dict[str, Any]:
    """The first JSON object. Runtimes print banners before it."""
    while True:
        with suppress(ValueError):
            if isinstance(message := decode(process.read_line(deadline)), dict):
                return message


def problem_with(greeting: dict[str, Any]) -> str | None:
    if greeting.get("format_version") != FORMAT_VERSION:
        return (
            f"it must answer the first line with {GREETING}, not {brief(greeting)}; "
            "a script that is run once a case takes {gt} and {dt}"
        )
    return str(greeting["error"]) if greeting.get("error") else None


def checked(line: bytes, number: int) -> dict[str, Any]:
    """The id is null from an evaluator that could not parse the request."""
    with suppress(ValueError):
        message = decode(line)
        if isinstance(message, dict) and "reply" in message:
            reply = message["reply"]
            unparsed = message.get("id") is None and isinstance(reply, dict) and "error" in reply
            if unparsed or message.get("id") == number:
                return message
    printed = brief(line[:1000].decode(errors="replace"))
    raise ValueError(f'printed {printed}, not {{"id": ..., "reply": ...}} with the request\'s id')
