#nullable enable

using System;

namespace Marchland
{
    /// <summary>
    /// The value of a property or a custom message. JSON's null is C#'s null. Booleans, numbers and strings convert to
    /// it by themselves: <c>new JsonObject { ["item"] = "sword", ["count"] = 2 }</c>.
    /// </summary>
    public class JsonValue
    {
        /// <summary>2 to the power of 63, which is the least double that is too large for a long.</summary>
        private const double LongLimit = 9223372036854775808.0;

        /// <summary>A bool, a string, a long, or a double that no long equals. An array or object has none.</summary>
        private readonly object? scalar;

        private protected JsonValue(JsonKind kind, object? scalar = null)
        {
            Kind = kind;
            this.scalar = scalar;
        }

        /// <summary>What it holds. A method that reads another kind throws InvalidCastException.</summary>
        public JsonKind Kind { get; }

        /// <summary>Whether it is a number that <see cref="AsLong"/> can give exactly.</summary>
        public bool IsWhole => scalar is long;

        /// <summary>An object's member. It is null if the object lacks it.</summary>
        public JsonValue? this[string name]
        {
            get => AsObject().Members.TryGetValue(name, out JsonValue? member) ? member : null;
            set => AsObject().Members[name] = value;
        }

        /// <summary>An array's element.</summary>
        public JsonValue? this[int index]
        {
            get => AsArray().Elements[index];
            set => AsArray().Elements[index] = value;
        }

        /// <summary>Makes true or false.</summary>
        public static implicit operator JsonValue(bool value) => new(JsonKind.Bool, value);

        /// <summary>Makes a whole number.</summary>
        public static implicit operator JsonValue(long value) => new(JsonKind.Number, value);

        /// <summary>Makes a number, which is whole if it has no fraction.</summary>
        public static implicit operator JsonValue(double value)
        {
            bool isWhole = value == Math.Floor(value) && Math.Abs(value) < LongLimit;
            return isWhole ? new JsonValue(JsonKind.Number, (long)value) : new JsonValue(JsonKind.Number, value);
        }

        /// <summary>Makes text, or null.</summary>
        public static implicit operator JsonValue?(string? value) =>
            value == null ? null : new JsonValue(JsonKind.String, value);

        /// <summary>Reads JSON text, such as a stack's <c>Data</c>. Empty text is null, as in the protocol.</summary>
        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static JsonValue? Parse(string json) => json.Length == 0 ? null : JsonParser.Parse(json);

        /// <summary>The value as true or false.</summary>
        public bool AsBool() => scalar is bool value ? value : throw Mismatch("true or false");

        /// <summary>The value as a whole number.</summary>
        public long AsLong() => scalar is long value ? value : throw Mismatch("a whole number");

        /// <summary>The value as any number.</summary>
        public double AsDouble() => scalar switch
        {
            long whole => whole,
            double number => number,
            _ => throw Mismatch("a number"),
        };

        /// <summary>The value as text.</summary>
        public string AsString() => scalar as string ?? throw Mismatch("a string");

        /// <summary>The value as an array.</summary>
        public JsonArray AsArray() => this as JsonArray ?? throw Mismatch("an array");

        /// <summary>The value as an object.</summary>
        public JsonObject AsObject() => this as JsonObject ?? throw Mismatch("an object");

        /// <summary>The value as JSON text.</summary>
        /// <exception cref="FormatException">It contains NaN, infinity or itself.</exception>
        public override string ToString() => JsonWriter.Write(this);

        private InvalidCastException Mismatch(string expected) => new($"The JSON value {this} is not {expected}.");
    }
}
