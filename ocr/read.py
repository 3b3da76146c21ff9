from ocr import media
from ocr.errors import Unreadable
from ocr.images import image_pages
from ocr.limits import MAX_BYTES, require_within
from ocr.pdf import pdf_pages
from ocr.plain import read_text
from ocr.sidecar import Sidecar
from ocr.tesseract import Tesseract


def read(content: bytes, tesseract: Tesseract) -> Sidecar:
    """Turn a file into text. Raises Unreadable for a fault of the file, ReaderUnavailable for one of the machine."""
    if not content:
        raise Unreadable("The file is empty.")
    require_within(len(content), MAX_BYTES, "bytes")
    kind = media.media_type(content)
    if kind == media.PDF:
        return Sidecar(tesseract.read_pages(pdf_pages(content)))
    if kind in media.IMAGES:
        return Sidecar(tesseract.read_pages(image_pages(content)))
    if kind == media.UNKNOWN:
        return read_text(content)
    raise Unreadable(f"The file is of a type that Postroom does not read ({kind}).")
