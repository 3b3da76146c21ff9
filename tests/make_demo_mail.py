"""Writes the demo's mails: python -m tests.make_demo_mail"""

from pathlib import Path

from tests.samples import encoded, invoice_pdf, mail, picture

RECEIPT = """\
Quayside Stationery Ltd
8 Harbour Road
Bristol BS1 5TY

RECEIPT

Date: 14 April 2026 10:42

Printer paper\t12.50
Envelopes\t7.50

Subtotal\t20.00
VAT 20%\t4.00
Total\t24.00 GBP
Cash\t30.00
Change\t6.00
"""

if __name__ == "__main__":
    invoice = invoice_pdf()
    scan = encoded(picture(RECEIPT).crop((80, 100, 1400, 1200)).rotate(0.4, fillcolor=255), "JPEG", quality=60)
    wrong = invoice_pdf(
        issuer="Northlight Print Ltd", number="2026-088", date="20 April 2026", tax="18.00", total="181.00"
    )
    mails = {
        "1-invoice": ("Fwd: Invoice R-17 (a text PDF)", "invoice-R-17.pdf", invoice),
        "2-scan": ("Stationery receipt (a scan)", "scan0042.jpg", scan),
        "3-repeat": ("Invoice R-17 (sent a second time)", "R-17 copy.pdf", invoice),
        "4-doubtful": ("Fwd: Invoice 2026-088 (its total has a typing error)", "2026-088.pdf", wrong),
    }
    for name, (subject, *file) in mails.items():
        raw = mail(file, sender="purchasing@example.com", subject=subject)
        (Path(__file__).parents[1] / "postroom" / "demo_mail" / f"{name}.eml").write_bytes(raw)
