#nullable enable

using System.Collections.Generic;

namespace Marchland
{
    /// <summary>What .NET Standard's dictionary lacks.</summary>
    internal static class DictionaryExtensions
    {
        /// <summary>Adds the entries, in place of any that have the same keys.</summary>
        public static void SetAll<T>(this Dictionary<string, T> target, Dictionary<string, T> entries)
        {
            foreach (var (key, value) in entries)
            {
                target[key] = value;
            }
        }
    }
}
