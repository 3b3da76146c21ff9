import io

import pypdfium2
import pytest

from tests.samples import invoice_pdf, invoice_text, pdf

IBAN, OTHER_IBAN = "GB82WEST12345698765432", "DE89370400440532013000"
USUAL = {
    "root": "Invoice",
    "code": "380",
    "name": "Acme Tools Ltd",
    "number": "R-17",
    "date": "2026-03-31",
    "iban": IBAN,
}
USUAL |= {"net": "100.00", "tax": "19.00", "total": "119.00"}

UBL = """<?xml version="1.0" encoding="UTF-8"?>
<{root} xmlns="urn:oasis:names:specification:ubl:schema:xsd:{root}-2" xmlns:a="urn:a" xmlns:b="urn:b">
<b:ID>{number}</b:ID><b:IssueDate>{date}</b:IssueDate><b:InvoiceTypeCode>{code}</b:InvoiceTypeCode>
<b:DocumentCurrencyCode>EUR</b:DocumentCurrencyCode>
<a:AccountingSupplierParty><a:Party><a:PartyName><b:Name>{name}</b:Name></a:PartyName>
<a:PartyTaxScheme><b:CompanyID>GB123456789</b:CompanyID></a:PartyTaxScheme></a:Party></a:AccountingSupplierParty>
<a:AccountingCustomerParty><a:Party><a:PartyName><b:Name>Buyer Ltd</b:Name></a:PartyName></a:Party>
</a:AccountingCustomerParty>
<a:PaymentMeans><a:PayeeFinancialAccount><b:ID>{iban}</b:ID></a:PayeeFinancialAccount></a:PaymentMeans>
<a:TaxTotal><b:TaxAmount currencyID="SEK">200.00</b:TaxAmount></a:TaxTotal>
<a:TaxTotal><b:TaxAmount currencyID="EUR">{tax}</b:TaxAmount></a:TaxTotal>
<a:LegalMonetaryTotal><b:TaxExclusiveAmount>{net}</b:TaxExclusiveAmount>
<b:TaxInclusiveAmount>{total}</b:TaxInclusiveAmount><b:PayableAmount>0</b:PayableAmount></a:LegalMonetaryTotal>
<a:InvoiceLine><b:LineExtensionAmount>{net}</b:LineExtensionAmount><a:Item><b:Name>Saw</b:Name></a:Item></a:InvoiceLine>
</{root}>"""

CII = """<r:CrossIndustryInvoice xmlns:r="urn:r" xmlns="urn:ram">
<r:ExchangedDocument><ID>{number}</ID><TypeCode>{code}</TypeCode>
<IssueDateTime><DateTimeString format="102">{compact_date}</DateTimeString></IssueDateTime></r:ExchangedDocument>
<r:SupplyChainTradeTransaction><IncludedSupplyChainTradeLineItem><SpecifiedTradeProduct><Name>Saw</Name>
</SpecifiedTradeProduct><SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
<LineTotalAmount>{net}</LineTotalAmount></SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
</IncludedSupplyChainTradeLineItem>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>{name}</Name>
<SpecifiedTaxRegistration><ID schemeID="VA">GB123456789</ID></SpecifiedTaxRegistration></SellerTradeParty>
<BuyerTradeParty><Name>Buyer Ltd</Name></BuyerTradeParty></ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode><SpecifiedTradeSettlementPaymentMeans>
<PayeePartyCreditorFinancialAccount><IBANID>{iban}</IBANID></PayeePartyCreditorFinancialAccount>
</SpecifiedTradeSettlementPaymentMeans><SpecifiedTradeSettlementHeaderMonetarySummation>
<TaxBasisTotalAmount>{net}</TaxBasisTotalAmount><TaxTotalAmount currencyID="EUR">{tax}</TaxTotalAmount>
<GrandTotalAmount>{total}</GrandTotalAmount></SpecifiedTradeSettlementHeaderMonetarySummation>
</ApplicableHeaderTradeSettlement></r:SupplyChainTradeTransaction></r:CrossIndustryInvoice>"""


def xml(template, **values):
    values = USUAL | values
    return template.format(compact_date=values["date"].replace("-", ""), **values).encode()


def hybrid(page, embedded):
    document, out = pypdfium2.PdfDocument(page), io.BytesIO()
    document.new_attachment("factur-x.xml").set_data(embedded)
    document.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        xml(UBL),
        xml(CII),
        b"\xef\xbb\xbf\r\n" + xml(UBL),
        xml(UBL).decode().replace("UTF-8", "UTF-16").encode("utf-16"),
        b"<StandardBusinessDocument><Header/>" + xml(CII) + b"</StandardBusinessDocument>",
        hybrid(invoice_pdf(), xml(CII)),
    ],
    ids=["UBL", "CII", "BOM", "UTF-16", "envelope", "Factur-X"],
)
def test_an_einvoice_is_filed_with_no_model_call(postroom, ollama, content):
    document = postroom.ingest(content, "invoice.xml")
    assert (document["status"], document["category"], ollama.paths) == ("filed", "invoice", [])
    expected = {"issuer": "Acme Tools Ltd", "number": "R-17", "date": "2026-03-31", "total": "119.00", "tax": "19.00"}
    assert document["fields"].items() >= (expected | {"currency": "EUR", "iban": IBAN, "tax_id": "GB123456789"}).items()
    assert postroom.receipt(document)["line_items"] == [{"description": "Saw", "amount": "100.00"}]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (xml(UBL, root="CreditNote", code=""), ("credit_note", "Acme Tools Ltd", "-119.00")),
        (xml(CII, code="381"), ("credit_note", "Acme Tools Ltd", "-119.00")),
        (xml(UBL, net="-100", tax="-19", total="-119"), ("credit_note", "Acme Tools Ltd", "-119.00")),
        (xml(CII, code="325"), ("quote", "Acme Tools Ltd", "119.00")),
        (xml(UBL, root="Order", code=""), ("purchase_order", "Buyer Ltd", "119.00")),
    ],
)
def test_not_every_einvoice_is_an_invoice(postroom, content, expected):
    document = postroom.ingest(content, "a.xml")
    assert (document["category"], document["fields"]["issuer"], document["fields"]["total"]) == expected


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ({"net": "1000.00", "tax": "190.00", "total": "1190.00"}, "total"),
        ({"total": "100.00", "tax": "0"}, "total"),
        ({"number": "R-1"}, "number"),
        ({"date": "2026-01-01"}, "date"),
        ({"name": "Other Works Ltd"}, "supplier"),
        ({"name": "Acme Catering GmbH"}, "supplier"),
        ({"name": "Example Studio Ltd"}, "supplier"),
        ({"code": "381"}, "category"),
        ({"iban": OTHER_IBAN}, "bank account"),
    ],
)
def test_xml_that_contradicts_the_page_is_not_trusted(postroom, values, name):
    document = postroom.ingest(hybrid(pdf(f"{invoice_text()}IBAN: {IBAN}"), xml(CII, **values)))
    assert document["status"] == "parked"
    assert f"gives the {name} as" in document["reasons"][0]
    assert [document["fields"][field] for field in ("number", "total", "iban")] == ["R-17", "119.00", IBAN]


def test_damaged_xml_in_a_pdf_leaves_the_page_to_be_read(postroom):
    document = postroom.ingest(hybrid(invoice_pdf(), xml(CII)[:200]))
    assert (document["status"], document["model_calls"]) == ("filed", 2)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (xml(UBL, total="191.00"), "do not add up"),
        (xml(UBL, total="119.99"), "do not add up"),
        (xml(UBL, date="0001-01-01"), "cannot be right"),
        (xml(UBL, total="NaN"), "gives no total"),
        (xml(UBL, date="2026-02-30"), "gives no date"),
        (xml(UBL)[:300], "not well-formed"),
        (b"<report><total>5</total></report>", "not a UBL or CII"),
        (b'<!DOCTYPE Invoice [<!ENTITY a "b">]>' + xml(CII, name="&a;"), "document type"),
    ],
)
def test_a_faulty_einvoice_is_parked_with_the_cause(postroom, content, reason):
    assert reason in postroom.ingest(content, "a.xml")["reasons"][0]


def test_the_xml_and_the_pdf_of_one_invoice_are_filed_once(postroom):
    assert [postroom.ingest(content)["status"] for content in (xml(UBL), invoice_pdf())] == ["filed", "duplicate"]


def test_an_einvoice_with_new_bank_details_is_parked(postroom):
    postroom.ingest(xml(UBL))
    assert f"from {IBAN} to {OTHER_IBAN}" in postroom.ingest(xml(CII, number="R-2", iban=OTHER_IBAN))["reasons"][0]
