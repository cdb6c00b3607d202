#nullable enable

using System.Collections;
using System.Collections.Generic;

namespace Marchland
{
    /// <summary>A JSON object: <c>new JsonObject { ["item"] = "sword" }</c>.</summary>
    public sealed class JsonObject : JsonValue, IEnumerable<KeyValuePair<string, JsonValue?>>
    {
        /// <summary>Makes an empty object.</summary>
        public JsonObject() : base(JsonKind.Object)
        {
        }

        /// <summary>The number of members.</summary>
        public int Count => Members.Count;

        internal Dictionary<string, JsonValue?> Members { get; } = new();

        /// <summary>Whether it has a member of this name, even one that is null.</summary>
        public bool ContainsKey(string name) => Members.ContainsKey(name);

        /// <summary>Goes through the members.</summary>
        public IEnumerator<KeyValuePair<string, JsonValue?>> GetEnumerator() => Members.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
