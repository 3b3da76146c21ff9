"""Seeded business documents in six languages and several layouts, with their right answers.

python -m tests.generated FOLDER COUNT [SEED] writes a folder for `postroom eval`.
"""

import io
import json
import random
import sys
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pypdfium2
from babel.dates import format_date
from babel.numbers import format_currency
from PIL import Image, ImageFilter
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from tests.samples import encoded

CATEGORIES = ("invoice", "credit_note", "receipt", "reminder", "quote", "statement")
_KEYS = "titles number date due customer net tax total reference chase street city form goods"
_LANGUAGES = {
    "en_GB": "Invoice,Credit Note,Receipt,Payment Reminder,Pro Forma Invoice,Statement of Account;{} No.,{} number,"
    "{} #;Date,Date of issue,{} date;Due date;Bill to;Subtotal,Net;VAT;Total,Total due,Amount due;Original invoice;"
    "The invoice below is now overdue.;{} Station Road;Leeds LS1 4AP;Ltd;Consulting,Cable,Shelving",
    "de_DE": "Rechnung,Gutschrift,Quittung,Zahlungserinnerung,Angebot,Kontoauszug;{} Nr.,Belegnummer;Datum,Belegdatum;"
    "Fällig am;Kunde;Nettobetrag,Zwischensumme;MwSt.;Gesamtbetrag,Summe,Endbetrag;Zur Rechnung;"
    "Leider konnten wir keinen Zahlungseingang feststellen.;Lindenstraße {};50667 Köln;GmbH;Beratung,Kabel,Regal",
    "fr_FR": "Facture,Avoir,Reçu,Relance,Devis,Relevé de compte;{} n°,N° de {};Date,Date d'émission;Date d'échéance;"
    "Client;Total HT;TVA;Total TTC,Net à payer;Facture d'origine;Cette facture reste impayée.;{} rue des Lilas;"
    "69002 Lyon;SARL;Conseil,Câble,Étagère",
    "es_ES": "Factura,Factura rectificativa,Recibo,Recordatorio de pago,Presupuesto,Estado de cuenta;{} n.º,Nº de {},"
    "Número;Fecha,Fecha de emisión;Vencimiento;Cliente;Base imponible;IVA;Total,Importe total;Factura original;"
    "Esta factura sigue pendiente.;Calle Mayor {};28013 Madrid;S.L.;Asesoría,Cable,Estante",
    "it_IT": "Fattura,Nota di credito,Ricevuta,Sollecito di pagamento,Preventivo,Estratto conto;{} n.,Numero documento;"
    "Data,Data documento;Scadenza;Destinatario;Imponibile;IVA;Totale,Totale documento;Rif. fattura;"
    "La fattura risulta non pagata.;Via Verdi {};20121 Milano;S.r.l.;Consulenza,Cavo,Scaffale",
    "nl_NL": "Factuur,Creditnota,Kwitantie,Betalingsherinnering,Offerte,Rekeningoverzicht;{}nummer,{} nr.;"
    "Datum,{}datum;Vervaldatum;Aan;Subtotaal;BTW;Totaal,Totaal incl. BTW,Te betalen;Betreft factuur;"
    "Deze factuur is nog niet betaald.;Molenstraat {};3511 AB Utrecht;B.V.;Advies,Kabel,Kast",
}
_SYLLABLES = ["Bran", "Cor", "Del", "Fen", "Hal", "Kes", "Lum", "Mar", "Nor", "Pel", "Ros", "Tal", "Ver", "Wil"]
_ENDINGS = ["via", "tex", "mont", "dor", "lin", "sen", "beck", "ara"]
LAYOUTS = ("letterhead", "window", "columns", "footer")


@dataclass(frozen=True)
class Supplier:
    """A name, and a way of laying documents out."""

    name: str
    locale: str
    layout: str
    words: dict
    date_format: str
    prefix: str

    def renamed(self, **words):
        return replace(self, words=self.words | words)


def supplier(chance, locale=None, layout=None):
    locale = locale or chance.choice(list(_LANGUAGES))
    choices = {key: text.split(",") for key, text in zip(_KEYS.split(), _LANGUAGES[locale].split(";"), strict=True)}
    words = {key: values if key in ("titles", "goods") else chance.choice(values) for key, values in choices.items()}
    name = f"{chance.choice(_SYLLABLES)}{chance.choice(_ENDINGS)} {chance.choice(_SYLLABLES)}{chance.choice(_ENDINGS)}"
    return Supplier(
        f"{name} {words['form']}",
        locale,
        layout or chance.choice(LAYOUTS),
        words,
        chance.choice(["long", "medium", "dd/MM/yyyy", "dd-MM-yy", "dd.MM.yyyy", "yyyy-MM-dd"]),
        chance.choice(["", "F-", "2026/", "RE"]),
    )


def document(by, category, chance):
    """The PDF and its label."""
    words, currency = by.words, "GBP" if by.locale == "en_GB" else "EUR"
    title, issued = words["titles"][CATEGORIES.index(category)], date(2026, 1, 1) + timedelta(chance.randrange(330))
    number = f"{by.prefix}{chance.randrange(1000, 99999)}"
    prices = [Decimal(chance.randrange(500, 150_000)) / 100 for _ in range(chance.randint(1, 4))]
    net, tax = sum(prices), round(sum(prices) * Decimal("0.2"), 2)
    sign = -1 if category == "credit_note" and chance.random() < 0.5 else 1

    def money(amount):
        return " ".join(format_currency(sign * amount, currency, locale=by.locale).split())

    def day(value):
        return format_date(value, by.date_format, by.locale)

    # A reminder is about an invoice, and labels its number so.
    named = words["titles"][0] if category == "reminder" else title
    facts = [(words["number"].format(named), number), (words["date"].format(named), day(issued))]
    facts += [(words["due"], day(issued + timedelta(30)))] * (category in ("invoice", "reminder"))
    facts += [(words["reference"], f"{by.prefix}{chance.randrange(100, 999)}")] * (category == "credit_note")
    rows = [(chance.choice(words["goods"]), money(price)) for price in prices]
    sums = [(words["net"], money(net)), (f"{words['tax']} 20%", money(tax)), (words["total"], money(net + tax))]
    content = _draw(by, title, facts, words["chase"] * (category == "reminder"), rows, sums)
    fields = {"issuer": by.name, "number": number, "date": str(issued), "total": str(net + tax), "currency": currency}
    return content, {"form": "text-pdf", "category": category, "fields": fields}


def _draw(by, title, facts, note, rows, sums):
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=A4, invariant=True)

    def put(x, y, lines, size=10):
        canvas.setFont("Helvetica", size)
        for at, line in enumerate([lines] if isinstance(lines, str) else lines):
            (canvas.drawRightString if x > 500 else canvas.drawString)(x, 842 - y - 1.4 * size * at, line)

    sender = [by.name, by.words["street"].format(len(by.name)), by.words["city"]]
    customer = ["Example Studio Ltd", "5 Market Street", "York YO1 8RS"]
    if by.layout == "letterhead":
        put(50, 60, by.name, 16), put(50, 80, sender[1:]), put(50, 170, [f"{by.words['customer']}:", *customer])
    elif by.layout == "window":
        put(545, 50, sender), put(50, 135, " · ".join(sender), 7), put(50, 155, customer)
    elif by.layout == "columns":
        put(50, 150, sender), put(320, 150, [by.words["customer"], *customer])
    else:
        put(50, 155, customer), put(50, 790, [", ".join(sender), f"www.{by.name.split()[0].lower()}.example"], 8)
    put(50, 260, title, 18)
    for at, (label, value) in enumerate(facts):
        if by.layout == "columns":
            put(50 + 170 * at, 295, [label, value])
        else:
            put(50, 290 + 15 * at, f"{label}:"), put(220, 290 + 15 * at, value)
    put(50, 355, note)
    for at, (text, amount) in enumerate(rows + sums):
        y = 390 + 18 * at + 20 * (at >= len(rows))
        put(50 if at < len(rows) else 330, y, text), put(545, y, amount)
    canvas.save()
    return out.getvalue()


def degraded(content, chance):
    """As a cheap scanner or a hurried photo leaves it."""
    image = pypdfium2.PdfDocument(content)[0].render(chance.uniform(130, 200) / 72, grayscale=True).to_pil()
    image = image.rotate(chance.uniform(-4, 4), Image.Resampling.BICUBIC, fillcolor=255)
    shadow = Image.linear_gradient("L").resize(image.size).point(lambda value: 255 - value // 2)
    image = Image.blend(image.filter(ImageFilter.GaussianBlur(chance.uniform(0.4, 1))), shadow, 0.3)
    return encoded(image.rotate(chance.choice([0, 0, 0, 90, 180, 270]), expand=True), "JPEG", quality=45)


def write_folder(folder, count, seed=1, scanned_share=0.3):
    chance, folder, labels = random.Random(int(seed)), Path(folder), []
    folder.mkdir(parents=True, exist_ok=True)
    for at in range(int(count)):
        content, label = document(supplier(chance), chance.choices(CATEGORIES, [5, 3, 2, 2, 1, 1])[0], chance)
        label["file"] = f"g{at:03}.pdf"
        if chance.random() < scanned_share:
            content, label = degraded(content, chance), label | {"file": f"g{at:03}.jpg", "form": "image"}
        (folder / label["file"]).write_bytes(content)
        labels.append(json.dumps(label) + "\n")
    (folder / "labels.jsonl").write_text("".join(labels))


if __name__ == "__main__":
    write_folder(*sys.argv[1:])
