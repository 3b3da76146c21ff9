"""What the receiving server found out about the sender (RFC 8601)."""

from typing import Any, Literal

import authres

from intake.mail import Mail

# "absent": never checked, as with mail to self. "unproven": checked, but the domain publishes nothing to check.
Authentication = Literal["pass", "absent", "unproven", "fail"]

_RECEIVER = "mx.google.com"
_FAILURES = {"fail", "softfail", "hardfail"}


def authentication_of(mail: Mail) -> Authentication:
    # Only the topmost header is the receiver's own. Anyone can write the ones below it.
    header = mail.header("authentication-results")
    if header.replace(";", " ").lower().split()[:1] != [_RECEIVER]:
        return "absent"
    try:
        results = authres.AuthenticationResultsHeader.parse_value(header).results
    except authres.AuthResError:
        return "fail"
    return _verdict([result for result in results if result.method in ("dmarc", "dkim", "spf")], domain_of(mail.sender))


def domain_of(address: str) -> str:
    return address.rpartition("@")[2].lower()


def _verdict(results: list[Any], domain: str) -> Authentication:
    if any(result.method == "dmarc" and result.result == "fail" for result in results):
        return "fail"
    proven = {_domain_checked(result) for result in results if result.result == "pass"}
    if domain and any(other == domain or other.endswith(f".{domain}") for other in proven):
        return "pass"
    if any(result.result in _FAILURES for result in results):
        return "fail"
    # A Workspace with no DKIM key of its own signs so. Hyphens stand for dots, which makes it short of proof.
    stand_in = f"{domain.replace('.', '-')}."
    if any(other.startswith(stand_in) and other.endswith(".gappssmtp.com") for other in proven):
        return "unproven"
    # A pass for some other domain is just what a forger gets.
    return "fail" if proven else "unproven"


def _domain_checked(result: Any) -> str:
    names = {"dmarc": ("from",), "dkim": ("d", "i"), "spf": ("mailfrom",)}[result.method]
    return next((domain_of(item.value) for item in result.properties if item.name in names), "")
