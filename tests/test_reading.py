"""Real pdfplumber and real Tesseract."""

import io

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from ocr.errors import Unreadable
from ocr.read import read
from tests.samples import encoded, invoice_pdf, invoice_text, pdf, picture


def readers(sidecar):
    return [page.reader for page in sidecar.pages]


def drawn(draw):
    out = io.BytesIO()
    canvas = Canvas(out)
    canvas.drawString(60, 760, "Invoice from the Acme company")
    draw(canvas)
    canvas.save()
    return out.getvalue()


def test_each_page_gets_the_reader_that_it_needs(tesseract):
    sidecar = read(pdf(invoice_text(), picture("Delivery address on a scanned page")), tesseract)
    assert readers(sidecar) == ["text-layer", "tesseract"]
    first, second = sidecar.text.split("\f")
    assert "Total   119.00 EUR\n" in first
    assert "scanned page" in second
    word = sidecar.pages[1].lines[0].words[0]
    assert 0.5 < word.confidence < 1
    assert word.box.left == pytest.approx(250, abs=15)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_images_are_recognised_by_content(tesseract, kind):
    assert "119.00" in read(encoded(picture(invoice_text()), kind), tesseract).text


@pytest.mark.parametrize(("kind", "pages"), [("TIFF", ["First sheet", "Second sheet"]), ("MPO", ["First sheet"])])
def test_frames_are_pages_in_a_tiff_but_not_in_a_phones_jpeg(tesseract, kind, pages):
    content = encoded(picture("First sheet"), kind, save_all=True, append_images=[picture("Second sheet")])
    assert [page.strip() for page in read(content, tesseract).text.split("\f")] == pages


def test_a_photo_is_turned_as_its_camera_says(tesseract):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert (
        "Foundry" in read(encoded(picture(invoice_text()).rotate(90, expand=True), "JPEG", exif=exif), tesseract).text
    )


def test_transparent_and_16_bit_images_are_read(tesseract):
    grey = picture(invoice_text())
    ink = Image.merge("LA", [Image.new("L", grey.size), grey.point(lambda value: 255 - value)])
    deep = grey.convert("I").point(lambda value: value * 200 + 5000).convert("I;16")
    for image in (ink, deep):
        assert "Foundry" in read(encoded(image, "PNG"), tesseract).text


def test_invisible_text_is_not_believed(tesseract):
    sidecar = read(pdf(invoice_text(), invisible=True), tesseract)
    assert (readers(sidecar), sidecar.text) == (["tesseract"], "")


def test_a_garbled_text_layer_goes_to_ocr(tesseract):
    assert readers(read(pdf("!\"# $%&'()* +%, /0// \n" * 5), tesseract)) == ["tesseract"]


def test_fake_bold_and_dotted_leaders_do_not_garble_words(tesseract):
    def draw(canvas):
        canvas.drawString(60, 700, "." * 60)
        for shift in (0, 0.3):
            canvas.drawString(60 + shift, 700, "Total")

    assert read(drawn(draw), tesseract).text.splitlines()[1] == "Total"


def test_what_was_typed_into_a_form_is_read(tesseract):
    content = drawn(
        lambda canvas: (canvas.acroForm.textfield(value="4711.00", x=60, y=600, borderWidth=0), canvas.showPage())
    )
    assert "4711.00" in read(content, tesseract).text


def test_sidecars_can_be_read_again(tesseract):
    sidecar = read(invoice_pdf(), tesseract)
    assert read(sidecar.to_json(), tesseract) == sidecar
    assert read(sidecar.text.encode(), tesseract).text == sidecar.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_is_read_as_editors_save_it(tesseract, encoding):
    assert (
        read("Müller & Söhne\r\nSumme: 5,00 €\r\n".encode(encoding), tesseract).text
        == "Müller & Söhne\nSumme: 5,00 €\n"
    )


UNREADABLE = {
    "empty": b"",
    "damaged or cut off": invoice_pdf()[:300],
    "password": pdf(invoice_text(), encrypt="secret"),
    "image is damaged": encoded(picture("Text"), "PNG")[:200],
    "application/zip": b"PK\x03\x04" + bytes(60),
    "not a PDF": bytes(range(256)) * 9,
    "sidecar is damaged": b'{"postroom_sidecar": 1}',
    "501 pages": pdf(*["page"] * 501),
    "pixels": encoded(Image.new("1", (12_000, 12_000)), "PNG"),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_names_the_cause(tesseract, cause):
    with pytest.raises(Unreadable, match=cause):
        read(UNREADABLE[cause], tesseract)
