#nullable enable

using System.Collections;
using System.Collections.Generic;

namespace Marchland
{
    /// <summary>The entities in view, by id. Going through it, or through its values, allocates nothing.</summary>
    public sealed class EntityDictionary : IReadOnlyDictionary<int, Entity>
    {
        private readonly Dictionary<int, Entity> entities;

        internal EntityDictionary(Dictionary<int, Entity> entities)
        {
            this.entities = entities;
        }

        /// <summary>The number of entities.</summary>
        public int Count => entities.Count;

        /// <summary>Their ids.</summary>
        public Dictionary<int, Entity>.KeyCollection Keys => entities.Keys;

        /// <summary>The entities.</summary>
        public Dictionary<int, Entity>.ValueCollection Values => entities.Values;

        IEnumerable<int> IReadOnlyDictionary<int, Entity>.Keys => Keys;

        IEnumerable<Entity> IReadOnlyDictionary<int, Entity>.Values => Values;

        /// <summary>The entity with this id, which must be in view.</summary>
        public Entity this[int key] => entities[key];

        /// <summary>Whether an entity with this id is in view.</summary>
        public bool ContainsKey(int key) => entities.ContainsKey(key);

        /// <summary>Finds the entity with this id, if it is in view.</summary>
        public bool TryGetValue(int key, out Entity value) => entities.TryGetValue(key, out value);

        /// <summary>Goes through the ids and their entities.</summary>
        public Dictionary<int, Entity>.Enumerator GetEnumerator() => entities.GetEnumerator();

        IEnumerator<KeyValuePair<int, Entity>> IEnumerable<KeyValuePair<int, Entity>>.GetEnumerator() =>
            GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
