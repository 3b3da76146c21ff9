"""What a person typed into a reply, apart from what their mail program quoted and appended."""

import re
import warnings

from bs4 import BeautifulSoup

from intake.mail import Mail

_QUOTE = re.compile(r"\s*>")
_WROTE = re.compile(
    r"\b(wrote|schrieb|écrit|escribió|scritto|schreef|skrev|escreveu|napisał|napsal)\b|写道", re.IGNORECASE
)
_INTRO = re.compile(r"\s*((On|Am|Le|El|Il|Op|Den|Em|Dne)\s.*\d|\d{1,4}[./年-]\d|.*<\s*$|.*\S@\S)")
_CUT = re.compile(r"\s*(--|-{2,} ?\w[\w ]+ ?-{2,}|Begin forwarded message:)\s*$")
_FROM_HEADER = re.compile(r"\W*(From|Von|De|Da|Van|Från|Fra|Od|От)\W{0,2}:", re.IGNORECASE)
_NEXT_HEADER = re.compile(
    r"\W*(Sent|To|Subject|Gesendet|An|Betreff|Envoyé|À|Objet|Enviado( el)?|Para|Asunto|Inviato|A|Oggetto|Verzonden|Aan|"
    r"Onderwerp|Skickat|Till|Sendt|Til|Отправлено|Кому)\W{0,2}:",
    re.IGNORECASE,
)
_DEVICE = re.compile(
    r"\s*(Sent (from|with) |Get Outlook |Von meinem .* gesendet|Gesendet (von|mit) |Envoyé (de|depuis|à partir) |"
    r"Enviado d|Inviato da|Verstuurd vanaf|Verzonden (vanaf|met)|Skickat från|Obtenir Outlook|Outlook für )"
)
_QUOTED_HTML = "blockquote, .gmail_attr, .moz-cite-prefix, .yahoo_quoted, [name=quote], head, style, script"
_SIGNATURE_HTML = ".gmail_signature, .moz-signature"
_BLOCKS = ("br", "div", "p", "li", "tr", "h1", "h2", "h3")


def whole_text(mail: Mail) -> str:
    """Every body of the mail, quotes and markup included."""
    return "\n".join(_body(mail, kind) for kind in ("plain", "html"))


def typed_text(mail: Mail) -> str:
    text = _body(mail, "plain")
    return strip_quotes(text if text.strip() else _text_of_html(_body(mail, "html")))


def strip_quotes(text: str) -> str:
    lines = text.splitlines()
    typed: list[str] = []
    for at, line in enumerate(lines):
        if _CUT.match(line) or _starts_header_block(lines[at : at + 5]):
            break
        if _QUOTE.match(line) or _DEVICE.match(line):
            continue
        typed.append(line)
        if line.rstrip().endswith((":", "：")) and (length := _attribution_length(typed)):
            del typed[-length:]
            # What follows with no > before it is still the old mail.
            if not _QUOTE.match(next(filter(str.strip, lines[at + 1 : at + 5]), "")):
                break
    return re.sub(r"\n[-_]{3,}$", "", "\n".join(typed).strip()).strip()


def _starts_header_block(lines: list[str]) -> bool:
    return bool(_FROM_HEADER.match(lines[0])) and any(_NEXT_HEADER.match(line) for line in lines[1:])


def _attribution_length(lines: list[str]) -> int:
    """How many of the last lines are "On Monday, Ann <ann@example.com> wrote:", which may be wrapped."""
    length = 0
    for count in (1, 2, 3):
        tail = [line[:300] for line in lines[-count:]]
        if len(tail) < count or not tail[0].strip():
            break
        joined = " ".join(tail)
        if (_WROTE.search(joined) or "@" in joined) and (count == 1 or _INTRO.match(tail[0])):
            length = count
            if re.search(r"\d:\d\d|\d{4}\b", re.sub(r"\S*@\S*", "", tail[0])):
                break
    return length


def _body(mail: Mail, kind: str) -> str:
    part = mail.message.get_body((kind,))
    try:
        return str(part.get_content()) if part is not None else ""
    except LookupError:
        # A character set that does not exist: nothing was typed that we could be sure of.
        return ""


def _text_of_html(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        soup = BeautifulSoup(re.sub(r"\s+", " ", html), "html.parser")
    for tag in soup.select(_QUOTED_HTML):
        tag.replace_with("\n>\n")
    for tag in soup.select(_SIGNATURE_HTML):
        tag.replace_with("\n")
    for tag in soup.find_all(_BLOCKS):
        tag.insert_before("\n")
        tag.insert_after("\n" * (tag.name != "br"))
    return re.sub(r"\n\s*\n", "\n", soup.get_text().replace("\xa0", " "))
