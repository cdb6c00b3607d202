#nullable enable

using UnityEngine;

namespace Marchland
{
    /// <summary>
    /// Says which entity a game object stands for. An <see cref="EntitySpawner"/> adds it to each one that it makes.
    /// </summary>
    [DisallowMultipleComponent]
    public sealed class SpawnedEntity : MonoBehaviour
    {
        /// <summary>The entity. The prefab's scripts can read it from their Start on, but not in Awake.</summary>
        public Entity Entity { get; internal set; } = null!;

        /// <summary>The template that the prefab was chosen for.</summary>
        internal string Template { get; set; } = "";

        internal void Follow() =>
            transform.SetPositionAndRotation(Entity.Position.ToUnity(), Quaternion.Euler(0, Entity.Heading, 0));
    }
}
