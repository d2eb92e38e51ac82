"""Find a written answer wherever the student put it, and get it ready for the marker."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import takewhile
from urllib.parse import unquote

from nbformat import NotebookNode

from subword._course.grading.notebook import syntax
from subword._course.grading.notebook.cells import is_answer, role_of
from subword._course.grading.run.pairing import Pairing

MAX_TEXT = 100_000
MAX_IMAGES = 7_000_000 * 4 // 3
"""In characters of base64, for all the images of one answer."""

_OPENING = 60
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_DATA = re.compile(rf"data:(?:{'|'.join(_IMAGE_TYPES)});base64,[A-Za-z0-9+/]+=*")
_NAME = r"""(?:[^()"'<>\n]|\(\w*\))+"""
# Jupyter attaches a pasted image to the cell, and Colab puts it into the text.
_IMAGE = re.compile(rf"{_DATA.pattern}|(?<=[(\"'<])attachment:({_NAME})")
# An image that stayed on the student's disk, or on the web, from where no page of ours loads any.
_LINKED = re.compile(
    r"""(?:!\[[^\[\]]*\]\(|<img\b[^<>]*\bsrc=)(?![\s"'<]*attachment:)""", re.IGNORECASE
)


def beside(
    slot: int, released: list[NotebookNode], cells: list[NotebookNode], pairing: Pairing
) -> list[int]:
    """Find what was added just above or below a written answer. Between two, the upper has it."""
    known = {cell.source.strip() for cell in released} | {""}
    # The text below the answer is known by its opening, since its links differ from copy to copy.
    below = (cell.source.strip() for cell in released[slot + 1 :] if not is_answer(cell))
    openings = tuple(text[:_OPENING] for text in below if len(text) > _OPENING)
    found = []
    for copy in pairing.copies.get(slot, []):
        for way in (range(copy + 1, len(cells)), range(copy - 1, -1, -1)):
            run = list(takewhile(lambda index: index not in pairing.slots, way))
            end = pairing.slots.get(copy - len(run) - 1)
            if way.step > 0 or end is None or role_of(released[end]) != "written":
                found += run
    return sorted(
        index
        for index in found
        if cells[index].source.strip() not in known
        if not cells[index].source.strip().startswith(openings)
        if cells[index].cell_type != "code" or released[slot].cell_type == "code"
    )


def misplaced(
    slot: int, released: list[NotebookNode], cells: list[NotebookNode], pairing: Pairing
) -> dict[int, NotebookNode]:
    """Find all that a student wrote within a question, outside its answer cell."""
    found = {}
    asked = _functions(cell.source for cell in released if role_of(cell) == "answer")
    for index, lines in pairing.written.items():
        cell, original = cells[index], pairing.slots.get(index)
        if pairing.questions.get(index) != slot:
            continue
        if original is not None and (original < slot - 1 or is_answer(released[original])):
            continue  # Only the last cell of the statement is sure to be this question's.
        text = "\n".join(lines)
        if cell.cell_type != "code":
            found[index] = NotebookNode(cell, source=text)
        elif not asked & _functions([cell.source]):
            found[index] = NotebookNode(
                cell, source=_as_markdown(cell.source if original is None else text)
            )
    return found


def strays(released: list[NotebookNode], cells: list[NotebookNode], pairing: Pairing) -> list[int]:
    """Find the text that was added outside every written question."""
    written = {slot for slot, cell in enumerate(released) if role_of(cell) == "written"}
    return [
        index
        for index in pairing.written.keys() - pairing.slots.keys()
        if cells[index].cell_type != "code" and pairing.questions.get(index) not in written
    ]


def _functions(sources: Iterable[str]) -> set[str]:
    body = syntax.parse_all(sources).body
    return {node.name for node in body if isinstance(node, syntax.DEFINITIONS)}


def _as_markdown(code: str) -> str:
    """Comments alone, or what is not Python, are prose. In that, a # would make a heading."""
    if syntax.parse(code).body:
        return f"````python\n{code.strip()}\n````"
    return re.sub(r"(?m)^[ \t]*#+ ?", "", code)


def for_marker(cells: list[NotebookNode]) -> tuple[str, dict[str, str], list[str]]:
    """Return the cells' text, the images that it refers to, and what had to be left out."""
    images: dict[str, str] = {}
    left_out: list[str] = []

    def keep(match: re.Match[str], cell: NotebookNode) -> str:
        name = unquote(match[1] or "").strip() or "pasted"
        image = _attached(cell, name) if match[1] else match[0]
        if not image or sum(map(len, images.values())) + len(image) > MAX_IMAGES:
            left_out.append("an image that is missing, too large or of an unusual kind")
            return "attachment:left-out"
        # Jupyter calls the first image of every cell image.png.
        if images.setdefault(name, image) == image:
            return match[0] if match[1] else f"attachment:{name}"
        images[name := f"image-{len(images) + 1}"] = image
        return f"attachment:{name}"

    text = "\n\n".join(_IMAGE.sub(partial(keep, cell=cell), cell.source) for cell in cells)
    if _LINKED.search(text[:MAX_TEXT]):
        left_out.append("an image that was linked to, and not pasted into the cell")
    if len(text) > MAX_TEXT:
        left_out.append(f"what follows the first {MAX_TEXT:,} characters")
    return text[:MAX_TEXT], images, list(dict.fromkeys(left_out))


def _attached(cell: NotebookNode, name: str) -> str:
    bundle = cell.get("attachments", {}).get(name, {})
    for kind in _IMAGE_TYPES:
        data = bundle.get(kind, "")
        joined = "".join(map(str, data)) if isinstance(data, list) else str(data)
        if _DATA.fullmatch(image := f"data:{kind};base64,{''.join(joined.split())}"):
            return image
    return ""
