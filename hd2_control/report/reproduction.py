"""Report sections with the papers' figures beside ours."""

from hd2_control.report.page import Section
from hd2_control.reproduction.row import Row

NOTE = "Every figure of ours comes from a simulation."


def sections(papers: dict[str, list[Row]]) -> list[Section]:
    """A table for each paper, with its notes numbered above it."""
    found = []
    for name, rows in papers.items():
        table, notes = [("Figure", "Published", "Ours (range, runs)", "Note")], list[str]()
        for row in rows:
            figure, published, ours, note = row.cells()
            if note:
                notes.append(f"[{len(notes) + 1}] {note}")
            table.append((figure, published, ours, f"[{len(notes)}]" if note else ""))
        found.append(Section(name, " ".join(notes), table))
    return found
