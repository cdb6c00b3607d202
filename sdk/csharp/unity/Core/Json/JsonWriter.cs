#nullable enable

using System;
using System.Globalization;
using System.Text;

namespace Marchland
{
    /// <summary>Writes JSON text, with no spaces.</summary>
    internal static class JsonWriter
    {
        public static string Write(JsonValue? value)
        {
            var text = new StringBuilder();
            WriteValue(text, value, 0);
            return text.ToString();
        }

        private static void WriteValue(StringBuilder text, JsonValue? value, int depth)
        {
            if (depth > JsonParser.MaxDepth)
            {
                throw new FormatException($"The value is nested over {JsonParser.MaxDepth} deep, or contains itself.");
            }
            switch (value?.Kind)
            {
                case null:
                    text.Append("null");
                    break;
                case JsonKind.Bool:
                    text.Append(value.AsBool() ? "true" : "false");
                    break;
                case JsonKind.Number:
                    text.Append(FormatNumber(value));
                    break;
                case JsonKind.String:
                    WriteString(text, value.AsString());
                    break;
                case JsonKind.Array:
                    WriteArray(text, value.AsArray(), depth);
                    break;
                case JsonKind.Object:
                    WriteObject(text, value.AsObject(), depth);
                    break;
            }
        }

        private static string FormatNumber(JsonValue number)
        {
            if (number.IsWhole)
            {
                return number.AsLong().ToString(CultureInfo.InvariantCulture);
            }
            string text = number.AsDouble().ToString("R", CultureInfo.InvariantCulture);
            return double.IsFinite(number.AsDouble()) ? text : throw new FormatException($"JSON has no {text}.");
        }

        private static void WriteString(StringBuilder text, string value)
        {
            text.Append('"');
            foreach (char character in value)
            {
                if (character is '"' or '\\')
                {
                    text.Append('\\').Append(character);
                }
                else if (character < ' ')
                {
                    text.Append("\\u").Append(((int)character).ToString("x4", CultureInfo.InvariantCulture));
                }
                else
                {
                    text.Append(character);
                }
            }
            text.Append('"');
        }

        private static void WriteArray(StringBuilder text, JsonArray array, int depth)
        {
            text.Append('[');
            string separator = "";
            foreach (JsonValue? element in array)
            {
                text.Append(separator);
                WriteValue(text, element, depth + 1);
                separator = ",";
            }
            text.Append(']');
        }

        private static void WriteObject(StringBuilder text, JsonObject members, int depth)
        {
            text.Append('{');
            string separator = "";
            foreach (var (name, value) in members)
            {
                text.Append(separator);
                WriteString(text, name);
                text.Append(':');
                WriteValue(text, value, depth + 1);
                separator = ",";
            }
            text.Append('}');
        }
    }
}
