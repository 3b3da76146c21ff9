"""The Tesseract program."""

import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import pytesseract
from PIL import Image

from ocr.errors import ReaderUnavailable, Unreadable
from ocr.sidecar import Box, Line, Page, Word

PAGE_TIMEOUT_SECONDS = 180
# Mode 6 reads rows straight across, which keeps a label beside its amount.
_OPTIONS = "--psm 6 --dpi 300"


@dataclass(frozen=True)
class Tesseract:
    command: str = "tesseract"
    languages: tuple[str, ...] = ("eng",)

    def check(self) -> None:
        """Raise ReaderUnavailable unless the program runs and has every language."""
        pytesseract.pytesseract.tesseract_cmd = self.command
        try:
            installed = pytesseract.get_languages()
        except pytesseract.TesseractNotFoundError as error:
            raise ReaderUnavailable("Tesseract is not installed. Run `postroom setup`.") from error
        if missing := [language for language in self.languages if language not in installed]:
            raise ReaderUnavailable(
                f"Tesseract has no data for the language {', '.join(missing)}. Install it "
                f"(Debian: apt install tesseract-ocr-{missing[0]}) or change `reading.languages`."
            )

    def read_pages(self, pages: Iterable[Page | Image.Image]) -> tuple[Page, ...]:
        """Read the images among the pages, one on each core, keeping the order and few images in memory."""
        cores = os.cpu_count() or 1
        results: list[Page | Future[Page]] = []
        running: deque[Future[Page]] = deque()
        with ThreadPoolExecutor(cores) as pool:
            for page in pages:
                if isinstance(page, Page):
                    results.append(page)
                    continue
                if not running:
                    self.check()
                if len(running) == cores:
                    running.popleft().result()
                running.append(pool.submit(self._read, page))
                results.append(running[-1])
        return tuple(page if isinstance(page, Page) else page.result() for page in results)

    def _read(self, image: Image.Image) -> Page:
        # Tesseract's own threads make it slower on few cores.
        os.environ["OMP_THREAD_LIMIT"] = "1"
        # pytesseract saves the image in its `format`, and PNG compression would be wasted time.
        image.format = "PPM"
        try:
            table = pytesseract.image_to_data(image, "+".join(self.languages), _OPTIONS, timeout=PAGE_TIMEOUT_SECONDS)
        except pytesseract.TesseractError:
            raise
        except RuntimeError as error:
            raise Unreadable(f"Reading one page took more than {PAGE_TIMEOUT_SECONDS} seconds.") from error
        return Page(image.width, image.height, "tesseract", _lines(table))


def _lines(table: str) -> tuple[Line, ...]:
    lines: dict[tuple[str, ...], list[Word]] = {}
    for row in table.split("\n")[1:]:
        cells = row.split("\t")
        if len(cells) == 12 and (text := cells[11].strip()):
            left, top, width, height = map(int, cells[6:10])
            word = Word(text, Box(left, top, left + width, top + height), round(float(cells[10]) / 100, 2))
            lines.setdefault(tuple(cells[2:5]), []).append(word)
    return tuple(Line(tuple(words)) for words in lines.values())
