"""The types of file that can be read, and how each becomes text. The libraries are imported only when needed."""

import csv
import io
import logging
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from dojo.errors import DojoError
from dojo.files import read_text
from dojo.kit.separators import separator_of
from dojo.language import tr

MAX_TEXT_BYTES = 10_000_000
MAX_BINARY_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_PDF_PAGES = 2_000
# A title or a note may stand above a table's header.
_HEADER_WITHIN = 10


class Layout(Enum):
    """How a file is divided, which decides how it is cut and how a place in it is named."""

    TEXT = auto()
    SECTIONS = auto()
    PAGES = auto()
    SLIDES = auto()
    ROWS = auto()
    CODE = auto()


class FileType(NamedTuple):
    """`read` gives the text in parts: one for each page, slide or sheet, or else a single one."""

    layout: Layout
    read: Callable[[Path], Iterable[str]]
    max_bytes: int = MAX_TEXT_BYTES


def _text(path: Path) -> list[str]:
    text = read_text(path, MAX_TEXT_BYTES)
    if "\0" in text:
        raise DojoError(tr("{path} is not UTF-8 text. Save the file as UTF-8.", path=path))
    return [text]


def _pdf(path: Path) -> Iterator[str]:
    import pypdf

    # pypdf logs every oddity that it works round, without saying in which file.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = pypdf.PdfReader(path).pages
        if len(pages) > MAX_PDF_PAGES:
            raise DojoError(tr("{path} has more than the limit of {limit:,} pages.", path=path, limit=MAX_PDF_PAGES))
        yield from (page.extract_text() for page in pages)
    except pypdf.errors.FileNotDecryptedError:
        raise DojoError(tr("{path} is protected by a password. Save a copy without one.", path=path)) from None


def _html(path: Path) -> list[str]:
    # As bytes, because a page names its own encoding.
    return [_markdown(path.read_bytes())]


def _markdown(html: str | bytes) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    converter = MarkdownConverter(
        heading_style="ATX",
        strip=["a", "img", "b", "strong", "i", "em"],
        escape_underscores=False,
        escape_asterisks=False,
        table_infer_header=True,
    )
    return str(converter.convert_soup(BeautifulSoup(html, "html.parser"))).replace("\r\n", "\n").strip()


def _docx(path: Path) -> list[str]:
    import mammoth

    no_images = mammoth.images.img_element(lambda image: {})
    converted = mammoth.convert_to_html(_office_file(path), convert_image=no_images, style_map="p.Title => h1:fresh")
    return [_markdown(converted.value)]


def _pptx(path: Path) -> Iterator[str]:
    from pptx import Presentation

    for slide in Presentation(_office_file(path)).slides:
        title = slide.shapes.title
        lines = [f"# {' '.join(title.text.split())}"] if title and title.text.strip() else []
        lines += _shape_texts(shape for shape in slide.shapes if shape != title)
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
            lines.append(slide.notes_slide.notes_text_frame.text)
        yield "\n".join(lines).replace("\v", "\n")


def _shape_texts(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if shape.has_text_frame:
            yield shape.text_frame.text
        if getattr(shape, "has_table", False):
            yield from (" | ".join(cell.text for cell in row.cells) for row in shape.table.rows)
        yield from _shape_texts(getattr(shape, "shapes", ()))


def _xlsx(path: Path) -> Iterator[str]:
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_filelike(_office_file(path))
    for name in workbook.sheet_names:
        rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        yield f"# {name}\n{_table(rows)}"


def _csv(path: Path) -> list[str]:
    [text] = _text(path)
    return [_table(list(csv.reader(io.StringIO(text), delimiter=separator_of(text))))]


def _table(rows: Sequence[Sequence[object]]) -> str:
    """A line for each row: its number, and each cell with its column's name, so that any chunk can be read alone."""
    filled = [(number, cells) for number, row in enumerate(rows, 1) if any(cells := [_cell(value) for value in row])]
    header_number, header = max(filled[:_HEADER_WITHIN], key=lambda row: sum(map(bool, row[1])), default=(0, []))
    lines = []
    for number, cells in filled:
        names = dict(enumerate(header)) if number > header_number else {}
        named = (f"{names[n]}: {cell}" if names.get(n) else cell for n, cell in enumerate(cells) if cell)
        lines.append(f"({number}) {' | '.join(named)}")
    return "\n".join(lines)


def _cell(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else " ".join(str(value).split())


def _office_file(path: Path) -> io.BytesIO:
    content = io.BytesIO(path.read_bytes())
    if not zipfile.is_zipfile(content):
        raise DojoError(tr("{path} is damaged, or protected by a password. Save a copy without one.", path=path))
    if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > MAX_UNPACKED_BYTES:
        raise DojoError(
            tr("{path} unpacks to more than the limit of {limit:,} bytes.", path=path, limit=MAX_UNPACKED_BYTES)
        )
    content.seek(0)
    return content


def read_parts(path: Path, file_type: FileType) -> list[str]:
    """Raises DojoError, with the file and the cause, if no text can be had from it."""
    parts: list[str] = []
    characters = 0
    try:
        with warnings.catch_warnings(action="ignore"):
            for part in file_type.read(path):
                # A damaged font table can give half of a surrogate pair, which nothing downstream could encode.
                parts.append(part.encode(errors="replace").decode())
                characters += len(part)
                if characters > MAX_TEXT_BYTES:
                    raise DojoError(
                        tr("{path} has more than the limit of {limit:,} characters.", path=path, limit=MAX_TEXT_BYTES)
                    )
    except DojoError:
        raise
    except Exception as error:
        # Besides their own errors, the libraries raise KeyError, TypeError and others on a damaged file.
        kind, cause = path.suffix[1:].upper(), str(error).rstrip(".")
        raise DojoError(tr("{path} cannot be read as a {kind}: {cause}.", path=path, kind=kind, cause=cause)) from None
    if file_type.max_bytes == MAX_BINARY_BYTES and not any(part.strip() for part in parts):
        raise DojoError(tr("{path} has no text, only images or blank pages. A scan needs OCR first.", path=path))
    return parts


# Settings files such as .json, .yaml and .env are not among these, because they often hold secrets.
_CODE = ".py .pyi .js .jsx .ts .tsx .java .kt .scala .go .rs .c .h .cc .cpp .hpp .cs .rb .php .swift .sql .sh .lua .r"
FILE_TYPES = {
    **dict.fromkeys([".md", ".markdown", ".txt", ".rst"], FileType(Layout.TEXT, _text)),
    **dict.fromkeys([".html", ".htm"], FileType(Layout.SECTIONS, _html)),
    **dict.fromkeys([".csv", ".tsv"], FileType(Layout.ROWS, _csv)),
    **dict.fromkeys(_CODE.split(), FileType(Layout.CODE, _text)),
    ".pdf": FileType(Layout.PAGES, _pdf, MAX_BINARY_BYTES),
    ".docx": FileType(Layout.SECTIONS, _docx, MAX_BINARY_BYTES),
    ".pptx": FileType(Layout.SLIDES, _pptx, MAX_BINARY_BYTES),
    ".xlsx": FileType(Layout.ROWS, _xlsx, MAX_BINARY_BYTES),
}


def type_of(path: Path | str) -> FileType:
    """A file of an unknown type is read as text."""
    return FILE_TYPES.get("." + str(path).rpartition(".")[2].lower(), FILE_TYPES[".txt"])
