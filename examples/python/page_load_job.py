#!/usr/bin/python3
"""The end of a Talos- or Raptor-style job, in place of its samply and profiler-edit steps.

PROFILES is this push's zip, with a folder for each page and a profile for each cycle. BASELINE is
the profiles.zip that this script left for an earlier push: it has its names already, so that
build's symbols are not needed. The folder ARTIFACTS gets, even if a gate fails:

    profiles.zip   the profiles with names, for the Firefox Profiler and as the next baseline
    report.json    what was read, and where each module's symbols came from
    report.html    where each page's time went
    comment.md     what to post on the review
    diff.html      what got slower, if there is a baseline
"""

import argparse
import sys
from pathlib import Path

import symbolicate

MIN_COVERAGE = 90
"""Percent of frames that must have a name."""
MAX_RISE = 5
"""Percent by which a page may get slower."""


def problems_in(report: symbolicate.Report) -> list[str]:
    failures = [profile.error for profile in report.profiles if profile.error]
    return failures + report.errors + report.failed_gates


def finish_job(profiles: Path, symbols: str, baseline: Path | None, artifacts: Path) -> list[str]:
    """Returns why the job fails, if it does."""
    artifacts.mkdir(parents=True, exist_ok=True)
    named = artifacts / "profiles.zip"

    # No server is started, and no process for each profile.
    report = symbolicate.Symbolicator(symbols=[symbols]).run(
        profiles, named, min_coverage=MIN_COVERAGE
    )
    (artifacts / "report.json").write_text(report.json, encoding="utf-8")
    for module in report.modules:
        if module.cause:
            print(f"{module.name} lacks names: {module.cause}; {module.remedy}")
    if not report.output:
        return problems_in(report)

    # From here on the profiles have their names. Only what the test measured counts.
    analyst = symbolicate.Symbolicator(system=False)
    reports = [
        report,
        analyst.check(named, measured_only=True),
        analyst.run(named, artifacts / "report.html", measured_only=True, cpu=True),
    ]
    if baseline is None:
        ranking = analyst.top(named, measured_only=True, cpu=True)
        comment = f"There is no baseline. The time went to:\n\n```\n{ranking.text}```\n"
    else:
        page = artifacts / "diff.html"
        comparison = analyst.diff(
            baseline, named, page, fail_above=MAX_RISE, measured_only=True, cpu=True
        )
        for cause in comparison.causes:
            print(f"{cause.page}: {cause.name} takes {cause.change:.0f} {comparison.unit} more")
        reports.append(comparison.report)
        comment = comparison.markdown
    (artifacts / "comment.md").write_text(comment, encoding="utf-8")
    return [problem for each in reports for problem in problems_in(each)]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("profiles", type=Path, metavar="PROFILES")
    parser.add_argument("symbols", metavar="SYMBOLS", help="a symbols zip, a folder or a URL")
    parser.add_argument("artifacts", type=Path, metavar="ARTIFACTS")
    parser.add_argument("--baseline", type=Path)
    given = parser.parse_args()
    try:
        problems = finish_job(given.profiles, given.symbols, given.baseline, given.artifacts)
    except symbolicate.Error as error:
        problems = [str(error)]
    for problem in problems:
        print(f"TEST-UNEXPECTED-FAIL | profiles | {problem}")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
