import pytest

from tests.conftest import Postroom
from tests.samples import REVIEWER, invoice_pdf


@pytest.mark.real_model
def test_one_invoice_through_real_ollama(tmp_path):
    postroom = Postroom(tmp_path / "home")
    postroom("init", "--mailbox", "folder", "--reviewer", REVIEWER, "--model", "postroom-compact")
    document = postroom.ingest(invoice_pdf(issuer="Birch & Vale Ltd", number="BV-2207"))
    assert document["path"] == "archive/Invoices/2026/Birch & Vale Ltd/2026-03-31 Birch & Vale Ltd BV-2207.pdf"
    assert (document["fields"]["total"], document["model_calls"]) == ("119.00", 2)
    assert len(postroom.receipt(document)["model"]["digest"]) == 64
