#nullable enable

using System.Collections.Generic;

namespace Marchland
{
    /// <summary>The choices for a new character. They are ignored for a character that exists.</summary>
    public class PlayOptions
    {
        /// <summary>One of the world's starting classes. Without it, the server picks one.</summary>
        public string? Class { get; set; }

        /// <summary>Values that the character's race allows. The server picks those that are left out.</summary>
        public Dictionary<string, int> Appearance { get; } = new();
    }
}
