#nullable enable

using System.Collections;
using System.Collections.Generic;

namespace Marchland
{
    /// <summary>A JSON array: <c>new JsonArray { 1, "two", null }</c>.</summary>
    public sealed class JsonArray : JsonValue, IReadOnlyList<JsonValue?>
    {
        /// <summary>Makes an array of these elements, or an empty one.</summary>
        public JsonArray(IEnumerable<JsonValue?>? elements = null) : base(JsonKind.Array)
        {
            Elements = elements == null ? new() : new(elements);
        }

        /// <summary>The number of elements.</summary>
        public int Count => Elements.Count;

        internal List<JsonValue?> Elements { get; }

        /// <summary>Adds an element at the end.</summary>
        public void Add(JsonValue? element) => Elements.Add(element);

        /// <summary>Goes through the elements.</summary>
        public IEnumerator<JsonValue?> GetEnumerator() => Elements.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
