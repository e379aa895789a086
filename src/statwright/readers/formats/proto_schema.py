"""Which message a descriptor set describes. The set holds data, and no code."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from google.protobuf import (
    any_pb2,
    descriptor_pb2,
    duration_pb2,
    empty_pb2,
    field_mask_pb2,
    message_factory,
    struct_pb2,
    timestamp_pb2,
    wrappers_pb2,
)
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import read_option
from statwright.readers.raw import chosen

_WELL_KNOWN = (
    any_pb2, descriptor_pb2, duration_pb2, empty_pb2, field_mask_pb2, struct_pb2, timestamp_pb2,
    wrappers_pb2,
)  # fmt: skip
_LARGEST = 100_000_000
_MAKING = "Make one with protoc's options descriptor_set_out and include_imports."


def message_in(path: Path, wanted: str | None) -> Any:
    """The class of the message that is ``wanted``, or else of the one that no other holds."""
    files = _files_in(path)
    known = (module.DESCRIPTOR.serialized_pb for module in _WELL_KNOWN)
    every = {
        f.name: f for f in (*map(descriptor_pb2.FileDescriptorProto.FromString, known), *files)
    }
    imported = {name for file in files for name in file.dependency}
    if lacking := sorted(imported - every.keys()):
        raise StatwrightError(f"{path} lacks {words.listing(lacking)}, which it imports. {_MAKING}")
    pool = DescriptorPool()
    try:
        message_factory.GetMessages(list(every.values()), pool)
    except (TypeError, KeyError, RecursionError) as error:
        raise StatwrightError(f"Cannot use the schema {path}: {error}.") from error

    def declared(names: Iterable[str]) -> list[Any]:
        return [m for n in names for m in pool.FindFileByName(n).message_types_by_name.values()]

    messages = list(_with_nested(declared(file.name for file in files)))
    if wanted is None:
        held = {f.message_type for m in messages for f in m.fields if f.message_type is not m}
        own = declared(file.name for file in files if file.name not in imported)
        found = [message for message in own if message not in held] or own
    elif not (found := [m for m in messages if wanted in (m.name, m.full_name)]):
        found = [messages[chosen(wanted, [m.full_name for m in messages], "message", str(path))]]
    if not found:
        raise StatwrightError(f"{path} describes no message. {_MAKING}")
    if len(found) > 1:
        names = [message.full_name for message in found]
        raise StatwrightError(
            f"{path} describes the messages {words.listing(names, most=12)}. Name the one that "
            f"each record is, as in {read_option('sheet', names[0])}."
        )
    return message_factory.GetMessageClass(found[0])


def _files_in(path: Path) -> list[Any]:
    try:
        with path.open("rb") as file:
            files = list(descriptor_pb2.FileDescriptorSet.FromString(file.read(_LARGEST)).file)
    except OSError as error:
        raise StatwrightError(f"Cannot open the file {path}: {error.strerror}.") from error
    except DecodeError:
        files = []
    if not files or not all(isinstance(file.name, str) for file in files):
        raise StatwrightError(f"{path} is not a descriptor set. {_MAKING}")
    return files


def _with_nested(messages: Iterable[Any]) -> Iterator[Any]:
    for message in messages:
        yield message
        yield from _with_nested(message.nested_types)
