"""Read a written report and its manuscript as a person would: the words, and the tables."""

import html
import re

import docx


def page_text(folder, section=None):
    """The words of report.html or of one section, those in figures included."""
    page = re.sub(r"<style.*?</style>", "", (folder / "report.html").read_text(), flags=re.DOTALL)
    if section:
        page = re.search(rf'<section id="{section}">(.*?)</section>', page, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.replace("<wbr>", ""))).split())


def word_tables(folder):
    """Each table of manuscript.docx as rows of text, by the paragraph above it."""
    found, caption = {}, None
    for block in docx.Document(folder / "manuscript.docx").iter_inner_content():
        if isinstance(block, docx.table.Table):
            found[caption] = [[cell.text for cell in row.cells] for row in block.rows]
        else:
            caption = block.text
    return found


def word_text(folder):
    paragraphs = [each.text for each in docx.Document(folder / "manuscript.docx").paragraphs]
    cells = [cell for table in word_tables(folder).values() for row in table for cell in row]
    return "\n".join([*paragraphs, *cells])


def everything_shared(folder):
    """All that is written for passing on."""
    return "\n".join([page_text(folder), word_text(folder), (folder / "summary.json").read_text()])
