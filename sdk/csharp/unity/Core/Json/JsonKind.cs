#nullable enable

namespace Marchland
{
    /// <summary>What a <see cref="JsonValue"/> holds. JSON's null is C#'s null, so it has no kind.</summary>
    [System.Diagnostics.CodeAnalysis.SuppressMessage("Naming", "CA1720", Justification = "These are JSON's own names.")]
    public enum JsonKind
    {
        /// <summary>True or false.</summary>
        Bool,

        /// <summary>A number, whole or not.</summary>
        Number,

        /// <summary>Text.</summary>
        String,

        /// <summary>A <see cref="JsonArray"/>.</summary>
        Array,

        /// <summary>A <see cref="JsonObject"/>.</summary>
        Object,
    }
}
