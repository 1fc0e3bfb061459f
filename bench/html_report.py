"""The HTML of a comparison of 200 pages and of 2,000, beside the same comparison without it."""

from bench.harness import PROGRAM, WORK, Command, Table, measure
from bench.profiles import relative


def run(table: Table) -> None:
    for pages in 200, 2000:
        folder = WORK / f"pages-{pages}"
        for side in "before", "after":
            (folder / side).mkdir(parents=True, exist_ok=True)
            for page in range(pages):
                lines = (f"main;page{page};step{it} {it + len(side)}\n" for it in range(50))
                (folder / side / f"p{page}.folded").write_text("".join(lines))
        command: Command = [PROGRAM, "diff", folder / "before", folder / "after", "-q"]
        floor = measure(command)
        table.add(f"{pages} pages", "symbolicate diff", floor)
        ours = measure([*command, "-o", folder / "diff.html"])
        table.add(f"{pages} pages", "the same, to HTML", ours, relative(ours, floor, "diff"))
