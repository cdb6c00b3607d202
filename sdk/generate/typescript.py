"""Writes the TypeScript library's message types, and the table that its codec reads."""

import textwrap
from collections.abc import Callable, Iterable

from .schema import Enum, Field, Message, Schema, Type

HEADER = "// Generated from proto/native.proto by `python -m generate` in sdk/. Do not edit.\n"
LINE_WIDTH = 120
# The scalars that codec.js can read and write, with their types in JavaScript.
SCALARS = {
    "bool": "boolean",
    "float": "number",
    "int32": "number",
    "sint32": "number",
    "string": "string",
    "uint32": "number",
    "uint64": "number",
}


def generate(schema: Schema) -> dict[str, str]:
    return {
        "src/messages.js": view_types(schema),
        "src/proto-json.js": json_types(schema),
        "src/schema.js": codec_table(schema),
    }


def view_types(schema: Schema) -> str:
    """The server's messages as the view holds them, with every field present."""
    messages = schema.reachable_from("ServerFrame")
    used = {field.type.path for message in messages for field in message.fields}
    enums = [enum for enum in schema.enums if enum.path in used]
    summary = (
        "// The server's messages as the client's view holds them. Every field is present: a number is 0, a list is\n"
        "// empty, and a message is null if the server left it out. An enum value that this library does not know is\n"
        '// "unspecified".\n'
    )
    blocks = [view_enum(enum) for enum in enums]
    blocks += [message_typedef(message, view_property) for message in messages]
    blocks.append(index_typedef("ByName", "Each message by its name.", messages))
    return "\n".join([HEADER + summary, *blocks, "export {};\n"])


def json_types(schema: Schema) -> str:
    """All the messages in their ProtoJSON form, which is what `Link` sends and receives."""
    received = schema.reachable_from("ServerFrame")

    def json_property(message: Message, field: Field) -> str:
        # ProtoJSON writes a 64-bit number as a string, and reads either.
        wide = "string" if message in received else "string | number"
        item = wide if field.type.kind == "uint64" else item_type(field.type)
        return f"{{{container_type(field, item)}}} [{field.json_name}]"

    summary = (
        "// The messages in their ProtoJSON form, as `Link` sends and receives them. Zeros are left out, and an enum\n"
        "// value that this library does not know is a number.\n"
    )
    blocks = [enum_typedef(enum, [*(f'"{value.name}"' for value in enum.values), "number"]) for enum in schema.enums]
    blocks += [message_typedef(message, json_property) for message in schema.messages]
    blocks.append(index_typedef("ByName", "Each message by its name.", schema.messages))
    return "\n".join([HEADER + summary, *blocks, "export {};\n"])


def codec_table(schema: Schema) -> str:
    lines = [
        HEADER,
        '/** @import { Field } from "./codec.js" */',
        "",
        "/**",
        " * The fields of each message.",
        " * @type {Record<string, Field[]>}",
        " */",
        "export const MESSAGES = {",
    ]
    for message in schema.messages:
        rows = [field_row(field) for field in message.fields]
        if len(rows) == 1:
            lines.append(f"  {type_name(message.path)}: [{rows[0]}],")
        else:
            lines += [f"  {type_name(message.path)}: [", *(f"    {row}," for row in rows), "  ],"]
    lines += [
        "};",
        "",
        "/**",
        " * The names of each enum's values, by number.",
        " * @type {Record<string, Record<number, string>>}",
        " */",
        "export const ENUMS = {",
    ]
    for enum in schema.enums:
        rows = [f'    {value.number}: "{value.name}",' for value in enum.values]
        lines += [f"  {type_name(enum.path)}: {{", *rows, "  },"]
    return "\n".join([*lines, "};\n"])


def field_row(field: Field) -> str:
    if not field.type.path and field.type.kind not in SCALARS:
        raise ValueError(f"{field.name} is a {field.type.kind}, which codec.js cannot read or write")
    name = type_name(field.type.path) or field.type.kind
    row = f'number: {field.number}, name: "{field.json_name}", type: "{name}"'
    if field.is_map:
        row += ', label: "map"'
    elif field.is_repeated:
        row += ', label: "repeated"'
    elif has_presence(field):
        row += ', label: "optional"'
    return f"{{ {row} }}"


def has_presence(field: Field) -> bool:
    """Whether the field's absence differs from its zero."""
    if field.is_map or field.is_repeated:
        return False
    return field.is_optional or field.oneof is not None or field.type.kind == "message"


def type_name(path: tuple[str, ...]) -> str:
    return "".join(path)


def item_type(type: Type) -> str:
    return type_name(type.path) or SCALARS[type.kind]


def container_type(field: Field, item: str) -> str:
    if field.is_map:
        return f"Record<string, {item}>"
    return f"Array<{item}>" if field.is_repeated else item


def view_property(_: Message, field: Field) -> str:
    nullable = " | null" if has_presence(field) else ""
    return f"{{{container_type(field, item_type(field.type))}{nullable}}} {field.json_name}"


def view_enum(enum: Enum) -> str:
    names = [value.short_name.lower() for value in enum.values]
    return enum_typedef(enum, [f'"{name}"' for name in dict.fromkeys([*names, "unspecified"])])


def enum_typedef(enum: Enum, members: list[str]) -> str:
    """`members` begins with one type for each of the enum's values."""
    meanings = [f"- `{member}`: {value.comment}" for member, value in zip(members, enum.values, strict=False)]
    union = " | ".join(members)
    return doc_comment([*enum.comment.splitlines(), *meanings, f"@typedef {{{union}}} {type_name(enum.path)}"])


def message_typedef(message: Message, declare: Callable[[Message, Field], str]) -> str:
    properties = [f"@property {declare(message, field)} {field.comment}" for field in message.fields]
    return doc_comment([*message.comment.splitlines(), f"@typedef {{object}} {type_name(message.path)}", *properties])


def index_typedef(name: str, comment: str, messages: Iterable[Message]) -> str:
    properties = [f"@property {{{type_name(message.path)}}} {type_name(message.path)}" for message in messages]
    return doc_comment([comment, f"@typedef {{object}} {name}", *properties])


def doc_comment(paragraphs: list[str]) -> str:
    lines = ["/**"]
    for paragraph in paragraphs:
        text = " ".join(paragraph.replace("*/", "*\\/").split())
        wrapped = textwrap.wrap(
            text, LINE_WIDTH, initial_indent=" * ", subsequent_indent=" *   ", break_on_hyphens=False
        )
        lines += wrapped or [" *"]
    return "\n".join([*lines, " */\n"])
