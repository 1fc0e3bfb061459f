"""What the analyses return. The fields are those of each command's `--json`."""

from dataclasses import dataclass, field
from typing import Literal

from ._report import Notice, Report


@dataclass(frozen=True)
class Answer:
    report: Report = field(repr=False)
    """What failed, the warnings, and the gates. See to it before you trust the rest."""
    json: str = field(repr=False)
    text: str = field(repr=False)
    """What the command prints for a person."""

    @property
    def exit_code(self) -> int:
        return self.report.exit_code


@dataclass(frozen=True)
class Cost:
    name: str
    library: str | None
    self: float
    total: float
    file: str | None = None
    line: int | None = None
    process: str | None = None


@dataclass(frozen=True)
class Ranking(Answer):
    metric: str
    metrics: list[str]
    unit: str
    total: float
    functions: list[Cost]
    """Or whatever `by` says. The heaviest come first."""


@dataclass(frozen=True)
class Change:
    """Means per run. `low` and `high` bound `change`, and need repeats on both sides."""

    before: float
    after: float
    change: float
    low: float | None
    high: float | None
    significant: bool
    percent: float | None


@dataclass(frozen=True)
class Runs:
    before: list[float]
    after: list[float]


@dataclass(frozen=True)
class FunctionChange(Change):
    """Of its self time; `total` is with its callees."""

    name: str
    library: str | None
    script: str | None
    total: Change
    status: Literal["new", "vanished"] | None


@dataclass(frozen=True)
class Sensitivity:
    percent: float
    runs_for_half: int


@dataclass(frozen=True)
class PageChange(Change):
    name: str
    runs_before: int
    runs_after: int
    runs: Runs
    sensitivity: Sensitivity | None
    functions: list[FunctionChange]
    callers: list[FunctionChange]


@dataclass(frozen=True)
class Growth:
    name: str
    library: str | None
    change: float


@dataclass(frozen=True)
class Cause(Change):
    page: str
    name: str
    library: str | None
    script: str | None
    runs: Runs
    path: list[str]
    caller: str | None
    below: list[Growth]


@dataclass(frozen=True)
class Comparison(Answer):
    verdict: str
    metric: str
    unit: str
    confidence: float
    causes: list[Cause]
    pages: list[PageChange]
    only_before: list[str]
    only_after: list[str]
    functions: list[FunctionChange]
    markdown: str = field(repr=False)
    """A review comment."""


@dataclass(frozen=True)
class CallCost:
    name: str
    value: float


@dataclass(frozen=True)
class LineCost:
    file: str
    line: int
    self: float
    total: float


@dataclass(frozen=True)
class InstructionCost:
    address: str
    text: str
    self: float
    total: float
    line: int | None


@dataclass(frozen=True)
class SourceExcerpt:
    file: str
    path: str
    first_line: int
    lines: list[str]


@dataclass(frozen=True)
class Listing(Answer):
    name: str
    """Empty if no profile could be read."""
    library: str | None
    script: str | None
    metric: str
    unit: str
    self: float
    total: float
    all: float
    callers: list[CallCost]
    callees: list[CallCost]
    lines: list[LineCost]
    instructions: list[InstructionCost]
    source: list[SourceExcerpt]


@dataclass(frozen=True)
class IoCounter:
    thread: str
    stage: str
    counter: str
    value: int


@dataclass(frozen=True)
class FileIo:
    name: str
    normalized: str
    tid: int
    thread: str
    stage: str
    read_count: int
    read_bytes: int
    write_count: int
    write_bytes: int
    allowed: bool


@dataclass(frozen=True)
class IoReport(Answer):
    pid: int | None
    executable: str | None
    session_restore_ms: float | None
    counters: list[IoCounter]
    files: list[FileIo]
    warnings: list[Notice]
    failed_gates: list[str]
    csv: str = field(repr=False)
    files_csv: str = field(repr=False)


@dataclass(frozen=True)
class Dumped:
    path: str
    name: str
    debug_id: str


@dataclass(frozen=True)
class CacheEntry:
    path: str
    source: str
    bytes: int
    last_used: int
    """Seconds since 1970."""
