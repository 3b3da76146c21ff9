"""Mail that no person typed (RFC 3834, and the many servers that ignore it)."""

import re

from intake.mail import Mail

_DAEMON = re.compile(r"(mailer-daemon|mail-daemon)@")
# Billing services send from postmaster@ too.
_UNDELIVERED = re.compile(
    r"undeliver|deliver\w* (status|fail)|failure notice|returned mail|unzustellbar|non remis", re.I
)
_REPLY_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-auto-reply")
_REPLY_SUBJECT = re.compile(
    r"\W*(auto(matic|mated)?[ -]?(reply|response)|auto:|out of (the )?office|automatische antwort|abwesenheit|"
    r"r[ée]ponse automatique|respuesta autom[aá]tica|risposta automatica|automatisch antwoord|afwezig|"
    r"automatyczna odpowied|odpowiedź automatyczna|autosvar|automatiskt svar)",
    re.IGNORECASE,
)


def is_report(mail: Mail) -> bool:
    """A bounce or a read receipt. What it carries is somebody's own mail coming back."""
    return (
        mail.header("content-type").lower().startswith("multipart/report")
        or bool(_DAEMON.match(mail.sender))
        or (mail.sender.startswith("postmaster@") and bool(_UNDELIVERED.search(mail.subject)))
        or bool(mail.header("x-failed-recipients"))
    )


def is_automatic(mail: Mail) -> bool:
    return (
        is_report(mail)
        or mail.sender.startswith("postmaster@")
        or mail.header("auto-submitted").lower().partition(";")[0].strip() not in ("", "no")
        or mail.header("precedence").lower() in ("auto_reply", "bulk", "junk")
        or mail.header("return-path") == "<>"
        or bool(mail.headers(*_REPLY_HEADERS))
        or bool(_REPLY_SUBJECT.match(mail.subject))
    )
