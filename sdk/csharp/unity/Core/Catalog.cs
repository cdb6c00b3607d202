#nullable enable

using System.Collections.Generic;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>All the world's items, abilities and effects, in the player's language.</summary>
    public sealed class Catalog
    {
        private readonly Dictionary<string, Item> items = new();
        private readonly Dictionary<string, Ability> abilities = new();
        private readonly Dictionary<string, Effect> effects = new();

        internal Catalog()
        {
        }

        /// <summary>The items by id.</summary>
        public IReadOnlyDictionary<string, Item> Items => items;

        /// <summary>The abilities by id.</summary>
        public IReadOnlyDictionary<string, Ability> Abilities => abilities;

        /// <summary>The timed effects by id.</summary>
        public IReadOnlyDictionary<string, Effect> Effects => effects;

        internal void Add(Protocol.Catalog part)
        {
            items.SetAll(part.Items);
            abilities.SetAll(part.Abilities);
            effects.SetAll(part.Effects);
        }
    }
}
