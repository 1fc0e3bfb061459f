"""Turns raw-address profiles into profiles people can read.

    report = Symbolicator(symbols=["symbols.zip"]).run(["profiles.zip"], output="out/")
"""

from . import _c
from ._background import Profiles, Server
from ._c import Cancelled, Error, MachineError, NetworkError, UsageError
from ._module import DetailedFrame, Frame, Module
from ._profile import Marker, Profile, Sample, StackFrame, Thread
from ._report import Attempt, ModuleReport, Notice, ProfileReport, Report
from ._results import (
    CacheEntry,
    CallCost,
    Cause,
    Change,
    Comparison,
    Cost,
    Dumped,
    FileIo,
    FunctionChange,
    Growth,
    InstructionCost,
    IoCounter,
    IoReport,
    LineCost,
    Listing,
    PageChange,
    Ranking,
    Runs,
    Sensitivity,
    SourceExcerpt,
)
from ._symbolicator import Symbolicator

__all__ = [
    "Attempt",
    "CacheEntry",
    "CallCost",
    "Cancelled",
    "Cause",
    "Change",
    "Comparison",
    "Cost",
    "DetailedFrame",
    "Dumped",
    "Error",
    "FileIo",
    "Frame",
    "FunctionChange",
    "Growth",
    "InstructionCost",
    "IoCounter",
    "IoReport",
    "LineCost",
    "Listing",
    "MachineError",
    "Marker",
    "Module",
    "ModuleReport",
    "NetworkError",
    "Notice",
    "PageChange",
    "Profile",
    "ProfileReport",
    "Profiles",
    "Ranking",
    "Report",
    "Runs",
    "Sample",
    "Sensitivity",
    "Server",
    "SourceExcerpt",
    "StackFrame",
    "Symbolicator",
    "Thread",
    "UsageError",
    "__version__",
]
__version__: str = _c.version().decode()
