"""Files given on the command line, through the same steps as mail."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from archive.naming import COMPANIONS
from archive.records import Change, Document, MailRecord
from archive.store import Store
from intake.folder import files_under, is_mail_file, read_file
from intake.mail import Mail, one_line
from intake.parts import Part
from pipeline.context import Context
from pipeline.decision import Decision
from postroom import admission
from postroom.analyst import Analyst, context_for, decided
from postroom.console import say
from postroom.errors import OUTAGES, UserError
from postroom.processor import Processor, describe_failure


def expand(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        found = files_under(path) if path.is_dir() else [path]
        files += [file for file in found if file is path or not _is_sidecar(file)]
    if not files:
        raise UserError(f"There are no files in {', '.join(map(str, paths))}.")
    return files


def _is_sidecar(file: Path) -> bool:
    """Whether it is one of the files that an archive keeps beside an original."""
    originals = (str(file).removesuffix(suffix) for suffix in COMPANIONS[1:] if file.name.endswith(suffix))
    return any(Path(original).is_file() and Path(original + COMPANIONS[-1]).is_file() for original in originals)


def dry_run(file: Path, analyst: Analyst) -> Iterator[Document]:
    content = read_file(file)
    parts = _unpack(file, content)[1] if is_mail_file(file) else [Part(one_line(file.name), content)]
    for at, part in enumerate(parts):
        document = admission.new_document(part, f"dry run {at}")
        if document.status == "pending":
            decision = decide_once(part.content, analyst, context_for(analyst.settings))
            document = decided(document, decision, analyst.settings)
        yield document


def decide_once(content: bytes, analyst: Analyst, context: Context) -> Decision:
    """With no store to count attempts in, a failure is the decision."""
    try:
        return analyst.analyse(content, context).decision
    except OUTAGES:
        raise
    except Exception as error:  # noqa: BLE001 - whatever one file sets off, the others must go on
        return Decision(reasons=(f"Working on it failed: {describe_failure(error)}.",))


def take_in(file: Path, store: Store) -> Sequence[Document]:
    """Store the file, and return its documents as pending."""
    content, seed = read_file(file), f"ingest-{secrets.token_hex(8)}"
    if is_mail_file(file):
        now = datetime.now(UTC)
        record = MailRecord(id=seed, arrived=now, origin="ingest", path=store.keep_mail(seed, now, content))
        mail, parts, reason = _unpack(file, content)
        change = admission.opened(admission.described(record, mail) if mail else record, parts, reason, store)
    else:
        document = admission.admit(Part(one_line(file.name), content), seed, None, store)
        change = Change(action="file stored", documents=(document,))
    store.commit(replace(change, by="terminal"))
    return change.documents


def finish(document: Document, processor: Processor) -> Document:
    while document.status == "pending":
        document = processor.process(document.id)
    return document


def _unpack(file: Path, content: bytes) -> tuple[Mail | None, list[Part], str]:
    try:
        mail = Mail(content)
        parts, reason = admission.files_in(mail)
    except Exception:  # noqa: BLE001 - the mail library raises all sorts on malformed mail
        return None, [admission.as_unreadable(content)], ""
    if not parts:
        say(f"{file}: {reason}")
    return mail, parts, reason
