#nullable enable

using System;
using System.Globalization;
using System.Text;

namespace Marchland
{
    /// <summary>Reads JSON text as RFC 8259 defines it. Anything else throws <see cref="FormatException"/>.</summary>
    internal sealed class JsonParser
    {
        public const int MaxDepth = 256;

        private readonly string text;
        private int position;

        private JsonParser(string text)
        {
            this.text = text;
        }

        /// <summary>The next character, or NUL at the end. JSON allows no bare NUL.</summary>
        private char Next => position < text.Length ? text[position] : '\0';

        public static JsonValue? Parse(string text)
        {
            var parser = new JsonParser(text);
            JsonValue? value = parser.ReadValue(0);
            parser.SkipSpaces();
            return parser.position == text.Length ? value : throw parser.Expected("the end");
        }

        private JsonValue? ReadValue(int depth)
        {
            if (depth > MaxDepth)
            {
                throw new FormatException($"The JSON is nested over {MaxDepth} deep.");
            }
            SkipSpaces();
            return Next switch
            {
                '{' => ReadObject(depth),
                '[' => ReadArray(depth),
                '"' => ReadString(),
                't' => ReadWord("true", true),
                'f' => ReadWord("false", false),
                'n' => ReadWord("null", null),
                '-' or (>= '0' and <= '9') => ReadNumber(),
                _ => throw Expected("a value"),
            };
        }

        private JsonObject ReadObject(int depth)
        {
            var members = new JsonObject();
            TakeToken('{');
            if (TryTakeToken('}'))
            {
                return members;
            }
            do
            {
                string name = ReadString();
                TakeToken(':');
                members[name] = ReadValue(depth + 1);
            }
            while (TryTakeToken(','));
            TakeToken('}');
            return members;
        }

        private JsonArray ReadArray(int depth)
        {
            var elements = new JsonArray();
            TakeToken('[');
            if (TryTakeToken(']'))
            {
                return elements;
            }
            do
            {
                elements.Add(ReadValue(depth + 1));
            }
            while (TryTakeToken(','));
            TakeToken(']');
            return elements;
        }

        private string ReadString()
        {
            TakeToken('"');
            var value = new StringBuilder();
            while (!TryTake('"'))
            {
                if (Next < ' ')
                {
                    throw Expected("the rest of a string");
                }
                value.Append(TryTake('\\') ? ReadEscape() : text[position++]);
            }
            return value.ToString();
        }

        private char ReadEscape()
        {
            if (TryTake('u'))
            {
                string digits = position + 4 <= text.Length ? text.Substring(position, 4) : "";
                if (!ushort.TryParse(digits, NumberStyles.AllowHexSpecifier, null, out ushort codeUnit))
                {
                    throw Expected("four hexadecimal digits");
                }
                position += 4;
                return (char)codeUnit;
            }
            char character = Next switch
            {
                '"' or '\\' or '/' => Next,
                'b' => '\b',
                'f' => '\f',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                _ => throw Expected("an escape"),
            };
            position++;
            return character;
        }

        private JsonValue? ReadWord(string word, JsonValue? value)
        {
            if (string.CompareOrdinal(text, position, word, 0, word.Length) != 0)
            {
                throw Expected(word);
            }
            position += word.Length;
            return value;
        }

        private JsonValue ReadNumber()
        {
            int start = position;
            TryTake('-');
            if (!TryTake('0'))
            {
                TakeDigits();
            }
            if (TryTake('.'))
            {
                TakeDigits();
            }
            if (TryTake('e') || TryTake('E'))
            {
                if (Next is '+' or '-')
                {
                    position++;
                }
                TakeDigits();
            }
            string digits = text[start..position];
            if (long.TryParse(digits, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out long whole))
            {
                return whole;
            }
            bool isRead = double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out double number);
            return isRead && double.IsFinite(number) ? number : throw new FormatException($"{digits} is too large.");
        }

        private void TakeDigits()
        {
            int start = position;
            while (Next is >= '0' and <= '9')
            {
                position++;
            }
            if (position == start)
            {
                throw Expected("a digit");
            }
        }

        private void SkipSpaces()
        {
            while (Next is ' ' or '\t' or '\n' or '\r')
            {
                position++;
            }
        }

        private bool TryTake(char character)
        {
            if (Next != character)
            {
                return false;
            }
            position++;
            return true;
        }

        private bool TryTakeToken(char token)
        {
            SkipSpaces();
            return TryTake(token);
        }

        private void TakeToken(char token)
        {
            if (!TryTakeToken(token))
            {
                throw Expected($"'{token}'");
            }
        }

        private FormatException Expected(string what) => new($"Expected {what} at character {position} of the JSON.");
    }
}
