"""Reading and writing the JSON documents that users keep."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from refmap.errors import InputError

Document = TypeVar("Document")


class Versioned(msgspec.Struct):
    format_version: int


def json_bytes(document: object) -> bytes:
    """Strict JSON, in which NaN in a case's input is text, where msgspec would make it null."""
    plain = json.loads(json.dumps(msgspec.to_builtins(document)), parse_constant=str)
    return f"{json.dumps(plain, indent=2)}\n".encode()


def read_document(path: Path, kind: type[Document], noun: str) -> Document:
    """Every such format is at version 1."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        version = msgspec.json.decode(text, type=Versioned).format_version
        if version == 1:
            return msgspec.json.decode(text, type=kind)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is not {noun}: {error}") from error
    raise InputError(f"{path} has format_version {version}, and this refmap reads 1: upgrade it")
