"""Writes the Godot addon's message classes."""

import textwrap
from dataclasses import dataclass

from .schema import Enum, Field, Message, Schema, Type

LINE_LENGTH = 120
TAB_WIDTH = 4

HEADER = """\
# Generated from proto/native.proto by `python -m generate` in sdk/. Do not edit.
# gdlint: disable=max-file-lines
class_name MarchlandProtocol
## The messages and enums of Marchland's native protocol.
##
## A message that is absent is null, and a Point is a [Vector3]. An enum may hold a value that is not listed here.

@warning_ignore_start("shadowed_global_identifier")
"""

IMPORTS = """\
const WireReader := preload("internal/wire_reader.gd")
const WireWriter := preload("internal/wire_writer.gd")
"""

# Names that the engine's classes or GDScript's keywords have taken.
RENAMED_TYPES = {"Animation": "EntityAnimation", "Button": "GearButton", "Window": "ScriptWindow"}
RENAMED_FIELDS = {"class": "class_id", "new": "new_password", "old": "old_password"}

POINT = ("Point",)
ROOTS = [("ClientMessage",), ("ServerFrame",)]

VARINT = 0
DELIMITED = 2
FIXED32 = 5


@dataclass(frozen=True)
class Scalar:
    """How GDScript holds one kind of value. `codec` ends the names of its methods in WireReader and WireWriter."""

    name: str
    zero: str
    wire_type: int
    codec: str


SCALARS = {
    "bool": Scalar("bool", "false", VARINT, "bool"),
    "float": Scalar("float", "0.0", FIXED32, "float"),
    "int32": Scalar("int", "0", VARINT, "varint"),
    "sint32": Scalar("int", "0", VARINT, "zigzag"),
    "string": Scalar("String", '""', DELIMITED, "string"),
    "uint32": Scalar("int", "0", VARINT, "varint"),
    "uint64": Scalar("int", "0", VARINT, "varint"),
}
VECTOR = Scalar("Vector3", "Vector3.ZERO", DELIMITED, "point")


def generate(schema: Schema) -> dict[str, str]:
    parts = [HEADER.rstrip("\n")]
    parts += ["\n".join(enum_lines(enum, 0)) for enum in schema.enums if len(enum.path) == 1]
    parts.append(IMPORTS.rstrip("\n"))
    classes = ["\n".join(class_lines(schema, message)) for message in schema.messages if message.path != POINT]
    return {"addons/marchland/protocol.gd": "\n\n\n".join(["\n\n".join(parts), *classes]) + "\n"}


def indent(lines: list[str], depth: int = 1) -> list[str]:
    return ["\t" * depth + line if line else "" for line in lines]


def doc_lines(comment: str, depth: int) -> list[str]:
    """A doc comment, wrapped to fit once it is indented by `depth`."""
    width = LINE_LENGTH - TAB_WIDTH * depth - len("## ")
    lines: list[str] = []
    for paragraph in comment.split("\n\n"):
        lines += ["##", *(f"## {line}" for line in textwrap.wrap(" ".join(paragraph.split()), width))]
    return lines[1:]


def class_name(path: tuple[str, ...]) -> str:
    name = "".join(path)
    return RENAMED_TYPES.get(name, name)


def field_name(field: Field) -> str:
    return RENAMED_FIELDS.get(field.name, field.name)


def scalar_of(type: Type) -> Scalar | None:
    """The scalar that holds the type, or None for a message that has a class."""
    if type.kind == "message":
        return VECTOR if type.path == POINT else None
    if type.kind == "enum":
        name = ".".join(RENAMED_TYPES.get(part, part) for part in type.path)
        return Scalar(name, "0", VARINT, "varint")
    return SCALARS[type.kind]


def type_name(type: Type) -> str:
    scalar = scalar_of(type)
    return scalar.name if scalar else class_name(type.path)


def tag(number: int, type: Type) -> int:
    scalar = scalar_of(type)
    return number << 3 | (scalar.wire_type if scalar else DELIMITED)


def is_packed(field: Field) -> bool:
    return field.is_repeated and tag(0, field.type) == VARINT


def has_flag(field: Field) -> bool:
    """Whether the field needs a `has_` flag, because it can be absent and GDScript has no null for its type."""
    is_single = not (field.is_repeated or field.is_map or field.oneof)
    return is_single and (field.is_optional or field.type.path == POINT)


def oneof_case(field: Field) -> str:
    assert field.oneof
    return f"{field.oneof.title()}.{field.name.upper()}"


def enum_lines(enum: Enum, depth: int) -> list[str]:
    lines = [*doc_lines(enum.comment, depth), f"enum {class_name(enum.path[-1:])} {{"]
    for value in enum.values:
        lines += indent([*doc_lines(value.comment, depth + 1), f"{value.short_name} = {value.number},"])
    return [*lines, "}"]


def class_lines(schema: Schema, message: Message) -> list[str]:
    body: list[str] = []
    for enum in schema.enums:
        if enum.path[:-1] == message.path:
            body += [*enum_lines(enum, 1), ""]
    for oneof in dict.fromkeys(field.oneof for field in message.fields if field.oneof):
        cases = [f"{field.name.upper()} = {field.number}," for field in message.fields if field.oneof == oneof]
        body += [f"## The values of [member {oneof}].", f"enum {oneof.title()} {{", *indent(["NONE = 0,", *cases])]
        body += ["}", "", "## Which field is set.", f"var {oneof} := {oneof.title()}.NONE"]
    for field in message.fields:
        body += field_lines(field)
    if message.path in ROOTS:
        body += ["", *decode_lines(message)]
    body += ["", *read_lines(message), "", *encode_lines(message)]
    return [*doc_lines(message.comment, 0), f"class {class_name(message.path)}:", *indent(body)]


def field_lines(field: Field) -> list[str]:
    name = field_name(field)
    declared = type_name(field.type)
    if field.is_map:
        declared = f"Dictionary[String, {declared}]"
    elif is_packed(field):
        declared = "PackedInt64Array"
    elif field.is_repeated:
        declared = f"Array[{declared}]"
    lines = doc_lines(field.comment, 1)
    setter = [f"var {name}: {declared}:", "\tset(value):", f"\t\t{name} = value"]
    if field.oneof:
        return [*lines, *setter, f"\t\t{field.oneof} = {oneof_case(field)}"]
    if has_flag(field):
        flag = [f"## Whether [member {name}] is set.", f"var has_{name}: bool"]
        return [*lines, *setter, f"\t\thas_{name} = true", *flag]
    return [*lines, f"var {name}: {declared}"]


def decode_lines(message: Message) -> list[str]:
    return [
        "## Returns null if the bytes are not such a message.",
        f"static func decode(bytes: PackedByteArray) -> {class_name(message.path)}:",
        "\tvar reader := WireReader.new(bytes)",
        "\tvar message := read(reader)",
        "\treturn null if reader.has_failed else message",
    ]


def read_lines(message: Message) -> list[str]:
    name = class_name(message.path)
    cases = [line for field in message.fields for line in read_case_lines(field)]
    body = [
        f"var message := {name}.new()",
        "var end := reader.open_message()",
        "while reader.offset < end:",
        "\tvar tag := reader.read_varint()",
        "\tmatch tag:",
        *indent([*cases, "_:", "\treader.skip(tag)"], 2),
        "reader.close_message(end)",
        "return message",
    ]
    return [f"static func read(reader: WireReader) -> {name}:", *indent(body)]


def read_case_lines(field: Field) -> list[str]:
    target = f"message.{field_name(field)}"
    scalar = scalar_of(field.type)
    name = type_name(field.type)
    delimited = f"{field.number << 3 | DELIMITED}:"
    if field.is_map:
        reads = f"reader.read_{scalar.codec}, {scalar.zero}" if scalar else f"{name}.read.bind(reader), {name}.new()"
        return [delimited, f"\treader.read_entry({target}, {tag(2, field.type)}, {reads})"]
    value = f"reader.read_{scalar.codec}()" if scalar else f"{name}.read(reader)"
    if field.type.kind == "enum":
        value += f" as {name}"
    statement = f"{target}.append({value})" if field.is_repeated else f"{target} = {value}"
    lines = [f"{tag(field.number, field.type)}:", f"\t{statement}"]
    if scalar and is_packed(field):
        lines += [delimited, f"\t{target}.append_array(reader.read_{scalar.codec}s())"]
    return lines


def encode_lines(message: Message) -> list[str]:
    writes = [line for field in message.fields for line in write_lines(field)]
    return [
        "func encode() -> PackedByteArray:",
        *indent(["var writer := WireWriter.new()", *writes, "return writer.bytes"]),
    ]


def write_call(writer: str, number: int, type: Type, value: str) -> str:
    scalar = scalar_of(type)
    if scalar:
        return f"{writer}.write_{scalar.codec}({number}, {value})"
    return f"{writer}.write_bytes({number}, {value}.encode())"


def write_lines(field: Field) -> list[str]:
    name = field_name(field)
    scalar = scalar_of(field.type)
    if field.is_map:
        entry = [
            "var entry := WireWriter.new()",
            "entry.write_string(1, key)",
            write_call("entry", 2, field.type, f"{name}[key]"),
            f"writer.write_bytes({field.number}, entry.bytes)",
        ]
        return [f"for key in {name}:", *indent(entry)]
    if scalar and is_packed(field):
        return [f"if {name}:", f"\twriter.write_{scalar.codec}s({field.number}, {name})"]
    if field.is_repeated:
        return [f"for element in {name}:", "\t" + write_call("writer", field.number, field.type, "element")]
    condition = f"has_{name}" if has_flag(field) else name
    if field.oneof:
        condition = f"{field.oneof} == {oneof_case(field)}"
    return [f"if {condition}:", "\t" + write_call("writer", field.number, field.type, name)]
