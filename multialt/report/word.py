"""A plain Word document, in which text stays text and tables can be edited."""

import io
from collections.abc import Iterable
from dataclasses import replace

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph

from multialt.report.drawing import printable
from multialt.report.tables import Cell, Table

_MARGIN = 1.0  # inches, as the next three
_TEXT_WIDTH = 6.5
_PADDING = 0.16
_LETTER = 0.075
_LONGEST_WORD = 24
_MOST_KEPT_TOGETHER = 15
_LONGEST_LINE = 45
_MOST_UNSTACKED = 5


class WordFile:
    """A document that is written from top to bottom."""

    def __init__(self, title: str) -> None:
        self.document = docx.Document()
        properties = self.document.core_properties
        properties.author = ""
        properties.comments = ""
        section = self.document.sections[0]
        section.left_margin = section.right_margin = Inches(_MARGIN)
        styles = self.document.styles
        for name in ("Title", "Heading 1", "Caption"):
            styles[name].font.color.rgb = RGBColor(0, 0, 0)
        styles["Title"].font.size = Pt(20)
        styles["Caption"].paragraph_format.space_before = Pt(12)
        styles["Caption"].paragraph_format.space_after = Pt(4)
        styles["Table Grid"].font.size = Pt(9)
        self.paragraph(title, "Title")

    def heading(self, text: str) -> None:
        self.paragraph(text, "Heading 1")

    def paragraph(self, text: str, style: str | None = None) -> Paragraph:
        return self.document.add_paragraph(printable(text), style)

    def items(self, texts: Iterable[str], style: str = "List Bullet") -> None:
        for text in texts:
            self.paragraph(text, style)

    def figure(self, caption: str, png: bytes) -> None:
        holder = self.paragraph("")
        holder.add_run().add_picture(io.BytesIO(png))
        holder.paragraph_format.keep_with_next = True
        self.paragraph(caption, "Caption")

    def table(self, caption: str, table: Table) -> None:
        """A short table stays on one page. A long one repeats its header."""
        self.paragraph(caption, "Caption").paragraph_format.keep_with_next = True
        lines = [[printable(name) for name in table.header]]
        lines += [[_text(cell, len(table.header) > _MOST_UNSTACKED) for cell in row] for row in table.rows]
        grid = self.document.add_table(0, len(table.header), "Table Grid")
        grid.autofit = False
        for place, width in enumerate(_widths(lines)):
            grid.columns[place].width = Inches(width)
        is_short = len(lines) <= _MOST_KEPT_TOGETHER
        for number, line in enumerate(lines):
            cells = grid.add_row().cells
            is_heading = number == 0 or len(line) < len(cells)
            if len(line) < len(cells):
                cells[0].merge(cells[-1])
            for place, (cell, text) in enumerate(zip(cells, line, strict=False)):
                paragraph = cell.paragraphs[0]
                run = paragraph.add_run(text)
                if is_heading:
                    run.bold = True
                if is_heading or (is_short and line is not lines[-1]):
                    paragraph.paragraph_format.keep_with_next = True
                if place >= table.text_columns:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        rows = self.document.element.xpath("(//w:tbl)[last()]/w:tr")
        for row in rows:
            row.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        rows[0].get_or_add_trPr().append(OxmlElement("w:tblHeader"))


def _text(cell: str | Cell, is_stacked: bool) -> str:
    """A flag gets a line of its own, and so does the detail in a table of many columns."""
    if isinstance(cell, str):
        return printable(cell)
    parts = [cell.text, cell.detail and f"({cell.detail})"] if is_stacked else [str(replace(cell, flag=""))]
    return "\n".join(printable(part) for part in [*parts, cell.flag] if part)


def _widths(lines: list[list[str]]) -> list[float]:
    """Each column gets room for its longest word, and a share of what is left by its longest line."""
    columns = list(zip(*(line for line in lines if len(line) == len(lines[0])), strict=True))
    words = [max((len(word) for text in texts for word in text.split()), default=0) for texts in columns]
    least = [_PADDING + _LETTER * min(word, _LONGEST_WORD) for word in words]
    wanted = [min(max(map(len, "\n".join(texts).split("\n"))), _LONGEST_LINE) + 1 for texts in columns]
    spare = _TEXT_WIDTH - sum(least)
    if spare < 0:
        return [width * _TEXT_WIDTH / sum(least) for width in least]
    return [width + spare * want / sum(wanted) for width, want in zip(least, wanted, strict=True)]
