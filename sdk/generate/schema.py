"""The messages and enums of `proto/native.proto`, in the form that the generators need."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorSet,
)

# A declaration's place in its file, as the field numbers and indexes that lead to it in the descriptors.
Location = tuple[int, ...]

FILE_MESSAGES = 4
FILE_ENUMS = 5
MESSAGE_FIELDS = 2
MESSAGE_MESSAGES = 3
MESSAGE_ENUMS = 4
ENUM_VALUES = 2


@dataclass(frozen=True)
class Type:
    """`kind` is "message", "enum" or a scalar such as "sint32". `path` names a message or an enum, outermost first."""

    kind: str
    path: tuple[str, ...] = ()


@dataclass(frozen=True)
class Field:
    name: str
    json_name: str
    number: int
    # For a map, the type of its values. Every map's keys are strings.
    type: Type
    is_repeated: bool
    is_map: bool
    # Whether it is declared `optional`, so that its zero differs from its absence.
    is_optional: bool
    oneof: str | None
    comment: str


@dataclass(frozen=True)
class Message:
    path: tuple[str, ...]
    fields: list[Field]
    comment: str


@dataclass(frozen=True)
class EnumValue:
    name: str
    number: int
    comment: str

    @property
    def short_name(self) -> str:
        """The name without its enum's prefix, such as NAME_TAKEN for REASON_NAME_TAKEN."""
        return self.name.split("_", 1)[1]


@dataclass(frozen=True)
class Enum:
    path: tuple[str, ...]
    values: list[EnumValue]
    comment: str


class Schema:
    """All the messages and enums of one file, nested ones included."""

    def __init__(self, proto: Path) -> None:
        command = ["buf", "build", "--path", str(proto), "--as-file-descriptor-set", "--output", "-"]
        descriptors = FileDescriptorSet.FromString(subprocess.check_output(command, cwd=proto.parent.parent))
        [file] = descriptors.file
        self._package = file.package
        self._comments = {
            tuple(location.path): location.leading_comments for location in file.source_code_info.location
        }
        self.messages: list[Message] = []
        self.enums: list[Enum] = []
        self._add_enums(file.enum_type, (), (FILE_ENUMS,))
        self._add_messages(file.message_type, (), (FILE_MESSAGES,))

    def message(self, *path: str) -> Message:
        return next(message for message in self.messages if message.path == path)

    def reachable_from(self, root: str) -> list[Message]:
        """The message `root` and all that it can contain. A client only writes some messages, and only reads others."""
        reached: set[tuple[str, ...]] = set()
        pending: list[tuple[str, ...]] = [(root,)]
        while pending:
            path = pending.pop()
            if path not in reached:
                reached.add(path)
                pending += [field.type.path for field in self.message(*path).fields if field.type.kind == "message"]
        return [message for message in self.messages if message.path in reached]

    def _comment(self, location: Location) -> str:
        lines = self._comments.get(location, "").splitlines()
        return "\n".join(line.removeprefix(" ") for line in lines)

    def _add_enums(self, enums: Sequence[EnumDescriptorProto], parent: tuple[str, ...], location: Location) -> None:
        for index, enum in enumerate(enums):
            values = [
                EnumValue(value.name, value.number, self._comment((*location, index, ENUM_VALUES, position)))
                for position, value in enumerate(enum.value)
            ]
            self.enums.append(Enum((*parent, enum.name), values, self._comment((*location, index))))

    def _add_messages(self, messages: Sequence[DescriptorProto], parent: tuple[str, ...], location: Location) -> None:
        for index, message in enumerate(messages):
            if message.options.map_entry:
                continue
            path = (*parent, message.name)
            here = (*location, index)
            self.messages.append(Message(path, list(self._fields(message, here)), self._comment(here)))
            self._add_enums(message.enum_type, path, (*here, MESSAGE_ENUMS))
            self._add_messages(message.nested_type, path, (*here, MESSAGE_MESSAGES))

    def _fields(self, message: DescriptorProto, location: Location) -> Iterator[Field]:
        map_entries = {nested.name: nested for nested in message.nested_type if nested.options.map_entry}
        for index, field in enumerate(message.field):
            entry = map_entries.get(field.type_name.rpartition(".")[2])
            if entry and self._type(entry.field[0]).kind != "string":
                raise ValueError(f"{message.name}.{field.name} is a map whose keys are not strings")
            is_in_oneof = field.HasField("oneof_index") and not field.proto3_optional
            yield Field(
                name=field.name,
                json_name=field.json_name,
                number=field.number,
                type=self._type(entry.field[1] if entry else field),
                is_repeated=field.label == field.LABEL_REPEATED and entry is None,
                is_map=entry is not None,
                is_optional=field.proto3_optional,
                oneof=message.oneof_decl[field.oneof_index].name if is_in_oneof else None,
                comment=self._comment((*location, MESSAGE_FIELDS, index)),
            )

    def _type(self, field: FieldDescriptorProto) -> Type:
        kind = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        name = field.type_name.removeprefix(f".{self._package}.")
        return Type(kind, tuple(name.split(".")) if name else ())
