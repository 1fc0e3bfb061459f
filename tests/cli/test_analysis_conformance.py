"""The analyses agree with the folded output on every public profile and report."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest


def totals_by_leaf(folded):
    totals = {}
    for line in folded.splitlines():
        stack, _, count = line.rpartition(" ")
        leaf = stack.rpartition(";")[2]
        totals[leaf] = totals.get(leaf, 0) + float(count)
    return totals


@pytest.mark.parametrize(
    "folder",
    "profiles/gecko profiles/processed profiles/devtools profiles/own reports/sample "
    "reports/spindump reports/xctrace reports/perf reports/folded".split(),
)
def test_every_format_can_be_ranked_merged_cut_and_drawn(symbolicate, conformance, folder):
    source = conformance / folder, "--no-system"

    def total_of(*arguments):
        output = Path(f"out{len(list(Path().iterdir()))}")
        symbolicate(*arguments, "-f", "folded", "-o", f"{output}/")
        files = output.rglob("*.folded")
        return sum(sum(totals_by_leaf(it.read_text(errors="replace")).values()) for it in files)

    whole = total_of(*source)
    assert whole > 0
    assert total_of("merge", *source) == pytest.approx(whole)
    assert total_of("merge", *source, "--by-name") == pytest.approx(whole)
    assert 0 < total_of(*source, "--split", "pages", "--measured-only") <= whole
    ranking = json.loads(symbolicate("top", *source, "--json").out)
    assert sum(it["self"] for it in ranking["functions"]) == pytest.approx(whole)
    symbolicate(*source, "-f", "flamegraph", "--cpu", "-o", "graphs/")
    assert [ElementTree.parse(it) for it in Path("graphs").rglob("*.svg")]
