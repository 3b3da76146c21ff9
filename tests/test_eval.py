import json

import pytest

from postroom.settings import load_settings
from tests.generated import write_folder
from tests.samples import bare_invoice_text, invoice_pdf, pdf


def labelled(folder, documents):
    folder.mkdir(exist_ok=True)
    for at, (content, _) in enumerate(documents):
        (folder / f"{at}.pdf").write_bytes(content)
    labels = (
        {"file": f"{at}.pdf", "category": "invoice", "fields": fields} for at, (_, fields) in enumerate(documents)
    )
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
    return folder


def test_it_counts_touchless_wrong_and_read(postroom, tmp_path):
    documents = [
        (invoice_pdf(), {"issuer": "ACME TOOLS", "total": 119, "date": "31.03.2026"}),
        (invoice_pdf(), {"total": "120.00"}),
        (invoice_pdf(total="191.00"), {"total": ["191.00", "119.00"]}),
    ]
    parts = postroom("eval", labelled(tmp_path / "set", documents), "--all-misses", "--json").records
    totals = {
        key: sum(part["forms"]["all"][key] for part in parts)
        for key in ("documents", "touchless", "wrong", "read", "calls")
    }
    assert totals == {"documents": 3, "touchless": 1, "wrong": 1, "read": 2, "calls": 6}
    misses = {miss["file"]: miss["mistakes"] for part in parts for miss in part["misses"]}
    assert misses == {"1.pdf": {"total": "119.00 instead of 120.00"}, "2.pdf": {}}
    assert postroom.documents() == []


def test_the_held_out_part_shows_only_totals(postroom, tmp_path):
    folder = labelled(tmp_path / "set", [(invoice_pdf(), {"total": "1.00"})] * 6)
    training, held_out = postroom("eval", folder).out.split("Held-out part")
    assert (training.count("WRONG"), held_out.count("WRONG"), "2/2" in held_out) == (4, 0, True)


def test_a_second_run_comes_from_the_cache_and_the_seed_fixes_the_sample(postroom, ollama, tmp_path):
    write_folder(tmp_path / "set", 12, scanned_share=0)
    first = postroom("eval", tmp_path / "set", "--sample", 6, "--json").records
    calls = len(ollama.prompts)
    second = postroom("eval", tmp_path / "set", "--sample", 6, "--json").records
    assert (calls, len(ollama.prompts)) == (12, 12)
    assert [part["fields"] for part in first] == [part["fields"] for part in second]
    ollama.models[0]["digest"] = "another"
    postroom("eval", tmp_path / "set", "--sample", 6)
    assert len(ollama.prompts) == 24


@pytest.mark.parametrize(("issuer", "band"), [("Ann Weaver", 2.0), ("Somebody Else", 3.0)])
def test_calibration_widens_the_band_only_if_no_more_goes_wrong(postroom, tmp_path, issuer, band):
    weakly_named = pdf(bare_invoice_text("Ann Weaver"))
    documents = [(weakly_named, {"issuer": issuer})] * 3 + [(invoice_pdf(total="191.00"), {"total": "191.00"})] * 3
    parts = postroom("eval", labelled(tmp_path / "set", documents), "--calibrate", "--json").records
    assert load_settings(postroom.home).gates.verify_from == band
    assert sum(part["forms"]["all"]["filed"] for part in parts) == (3 if band < 3 else 0)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"file": "0.pdf"}', "line 2: category: Field required"),
        ('{"file": "9.pdf", "category": "invoice"}', "no file 9.pdf"),
        ('{"file": "0.pdf", "category": "invoice", "fields": {"date": "03/04/2026"}}', "not clearly one date"),
        ("0.pdf,invoice", "line 2: Invalid JSON"),
    ],
)
def test_a_faulty_label_is_named(postroom, tmp_path, line, cause):
    folder = labelled(tmp_path / "set", [(invoice_pdf(), {})])
    (folder / "labels.jsonl").write_text(f"\n{line}\n")
    assert cause in postroom("eval", folder, code=1).err
