"""The settings: `postroom.toml` in the home folder, overridden by POSTROOM_* variables."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError
from tomlkit.exceptions import TOMLKitError

from archive.files import write_over
from archive.naming import DEFAULT_TEMPLATE, check_template, default_folder
from pipeline.categories import DEFAULT_CATEGORIES, Categories, Category
from pipeline.companies import LEGAL_FORM, is_among
from pipeline.context import VERIFY_FROM
from pipeline.fields import FieldName
from pipeline.ollama_model import is_cloud_name
from postroom.errors import UserError

RECOMMENDED_MODEL = "qwen3:4b-instruct"
FILE_NAME = "postroom.toml"


def _as_list(value: object) -> object:
    """A list as typed in a variable: JSON, or items between commas. The comma of "Acme, Inc." stays."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return json.loads(value)
    return [item.strip() for item in re.split(rf";|,(?! ?{LEGAL_FORM.pattern} ?(?:[,;]|$))", value) if item.strip()]


def _as_passwords(value: object) -> object:
    """A password may hold a comma, and may have been typed as a number."""
    items = json.loads(value) if isinstance(value, str) and value.startswith('["') else value
    return [str(item) for item in (items if isinstance(items, list | tuple) else [items])]


def _address(text: str) -> str:
    address = re.sub(r"^[^<>]*<(.*)>$", r"\1", text.strip()).lower()
    if not re.fullmatch(r"[\w.+'%=-]+@[a-z0-9-]+(\.[a-z0-9-]+)*", address, re.ASCII):
        raise ValueError(f"{text!r} is not an email address")
    return address


def _local_model(name: str) -> str:
    if is_cloud_name(name):
        raise ValueError(f"{name} is a cloud model, and would send your documents off this machine")
    return name


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Template = Annotated[str, AfterValidator(check_template)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class MailboxSettings(Section):
    kind: Annotated[Literal["gmail", "folder"], BeforeValidator(lambda kind: str(kind).strip().lower())] | None = None
    since: date | None = None
    query: str = ""
    poll_seconds: float = Field(default=60, ge=1)
    api_root: str | None = None


class ReviewSettings(Section):
    reviewers: Annotated[tuple[Annotated[str, AfterValidator(_address)], ...], BeforeValidator(_as_list)] = ()


class CompanySettings(Section):
    names: Texts = ()


class ModelSettings(Section):
    name: Annotated[str, Field(min_length=1), AfterValidator(_local_model)] = RECOMMENDED_MODEL
    host: str | None = None
    context_tokens: int = Field(default=4096, ge=512)
    timeout_seconds: float = Field(default=300, gt=0)


class ReadingSettings(Section):
    languages: Texts = Field(default=("eng",), min_length=1)

    passwords: Annotated[tuple[str, ...], BeforeValidator(_as_passwords)] = Field(default=(), repr=False)

    @field_validator("languages")
    @classmethod
    def _split_tesseract_style(cls, languages: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(code.strip().lower() for entry in languages for code in entry.split("+"))


class GateSettings(Section):
    verify_from: float = Field(default=VERIFY_FROM, ge=1, le=3)


class ArchiveSettings(Section):
    path: Template = DEFAULT_TEMPLATE


class CategorySettings(Section):
    description: str | None = None
    titles: Texts = ()
    fields: Annotated[tuple[FieldName, ...], BeforeValidator(_as_list)] | None = None
    folder: str | None = None
    path: Template | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="POSTROOM_", env_nested_delimiter="__", env_ignore_empty=True, enable_decoding=False, extra="forbid"
    )

    mailbox: MailboxSettings = MailboxSettings()
    review: ReviewSettings = ReviewSettings()
    company: CompanySettings = CompanySettings()
    model: ModelSettings = ModelSettings()
    reading: ReadingSettings = ReadingSettings()
    gates: GateSettings = GateSettings()
    archive: ArchiveSettings = ArchiveSettings()
    categories: dict[Annotated[str, Field(pattern=r"^\w+$")], CategorySettings] = Field(default_factory=dict)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @cached_property
    def all_categories(self) -> Categories:
        merged = dict(DEFAULT_CATEGORIES)
        for name, own in self.categories.items():
            words = name.replace("_", " ")
            base = merged.get(name, Category(words, (words,)))
            fields = base.fields if own.fields is None else own.fields
            titles = base.titles + tuple(filter(None, own.titles))
            merged[name] = replace(base, description=own.description or base.description, titles=titles, fields=fields)
        return merged

    def direction_of(self, issuer: str | None) -> Literal["incoming", "outgoing"]:
        return "outgoing" if is_among(issuer, self.company.names) else "incoming"

    def filing_of(self, category: str) -> tuple[str, str]:
        """The path template of a category, and what its {folder} stands for."""
        own = self.categories.get(category, CategorySettings())
        return own.path or self.archive.path, own.folder or default_folder(category)


def load_settings(home: Path) -> Settings:
    return _validated(_document(home).unwrap(), f"{home / FILE_NAME} or a POSTROOM_ variable")


def load_initialised(home: Path) -> Settings:
    settings = load_settings(home)
    if settings.mailbox.kind is None or not home.is_dir():
        raise UserError(f"{home} is not set up. Run `postroom init`, or name another folder with --home.")
    if not settings.review.reviewers:
        raise UserError(f"{home / FILE_NAME} names nobody to ask. Run `postroom init --reviewer ADDRESS`.")
    if settings.mailbox.kind == "gmail" and settings.mailbox.since is None:
        raise UserError(f"{home / FILE_NAME} does not say from when to take mail. Run `postroom init --since DATE`.")
    return settings


def update_settings(home: Path, changes: Mapping[str, Mapping[str, object]]) -> None:
    """Change some values, and keep the others and the user's comments."""
    document = _document(home)
    for section, values in changes.items():
        table = document.setdefault(_as_spelled(section, document), tomlkit.table())
        table.update({_as_spelled(key, table): value for key, value in values.items()})
    _validated(document.unwrap(), "what you entered")
    home.mkdir(0o700, parents=True, exist_ok=True)
    write_over(home / FILE_NAME, tomlkit.dumps(document).encode())


def _document(home: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse((home / FILE_NAME).read_text("utf-8-sig"))
    except FileNotFoundError:
        return tomlkit.document()
    except (TOMLKitError, UnicodeDecodeError) as error:
        raise UserError(f"{home / FILE_NAME} is not valid TOML in UTF-8: {error}") from error


def _as_spelled(key: str, table: Mapping[str, object]) -> str:
    return next((spelled for spelled in table if _plain_key(spelled) == key), key)


def _plain_key(key: str) -> str:
    return re.sub(r"[ -]", "_", key.strip().lower())


def _lower_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {_plain_key(key): _lower_keys(value) if isinstance(value, dict) else value for key, value in table.items()}


def _validated(values: dict[str, Any], source: str) -> Settings:
    try:
        return Settings(**_lower_keys(values))
    except SettingsError as error:
        raise UserError(f"A mistake in a POSTROOM_ variable: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        problem = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        name = ".".join(part for part in first["loc"] if isinstance(part, str))
        raise UserError(f"A mistake in {source}: {name}: {problem.removeprefix('Value error, ')}.") from error
