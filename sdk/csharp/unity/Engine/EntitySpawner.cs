#nullable enable

using System.Collections.Generic;
using UnityEngine;

namespace Marchland
{
    /// <summary>
    /// Keeps a game object for each entity in view, made from its template's prefab. It moves them early in LateUpdate:
    /// after the game has steered in Update, and before a camera follows.
    /// </summary>
    [AddComponentMenu("Marchland/Entity Spawner")]
    [DefaultExecutionOrder(-100)]
    [RequireComponent(typeof(MarchlandBehaviour))]
    public sealed class EntitySpawner : MonoBehaviour
    {
        private readonly Dictionary<Entity, SpawnedEntity> spawned = new();

        [SerializeField, Tooltip("The prefab for each template.")]
        private List<TemplatePrefab> prefabs = new();

        [SerializeField, Tooltip("The prefab for any other template. Without it, such entities are not drawn.")]
        private GameObject? fallback;

        private MarchlandClient client = null!;

        /// <summary>The prefab for each template. A change applies to the entities that come afterwards.</summary>
        public List<TemplatePrefab> Prefabs => prefabs;

        /// <summary>The prefab for any other template. Without it, such entities are not drawn.</summary>
        public GameObject? Fallback
        {
            get => fallback;
            set => fallback = value;
        }

        /// <summary>The game object that stands for an entity, or null.</summary>
        public GameObject? Find(Entity entity) =>
            spawned.TryGetValue(entity, out SpawnedEntity instance) && instance != null ? instance.gameObject : null;

        private void OnEnable()
        {
            client = GetComponent<MarchlandBehaviour>().Client;
            client.EntityEntered += Spawn;
            client.EntityUpdated += RespawnIfChanged;
            client.EntityLeft += Despawn;
            foreach (Entity entity in client.Entities.Values)
            {
                Spawn(entity);
            }
        }

        private void OnDisable()
        {
            client.EntityEntered -= Spawn;
            client.EntityUpdated -= RespawnIfChanged;
            client.EntityLeft -= Despawn;
            foreach (Entity entity in new List<Entity>(spawned.Keys))
            {
                Despawn(entity);
            }
        }

        private void LateUpdate()
        {
            foreach (SpawnedEntity instance in spawned.Values)
            {
                // Unity's == also finds an object that the game has destroyed, which `is null` and `?.` would miss.
                if (instance != null)
                {
                    instance.Follow();
                }
            }
        }

        private GameObject? PrefabFor(string template)
        {
            TemplatePrefab? entry = prefabs.Find(entry => entry.Template == template && entry.Prefab != null);
            return entry == null ? fallback : entry.Prefab;
        }

        private void Spawn(Entity entity)
        {
            GameObject? prefab = PrefabFor(entity.Template);
            if (prefab == null || spawned.ContainsKey(entity))
            {
                return;
            }
            Quaternion rotation = Quaternion.Euler(0, entity.Heading, 0);
            GameObject made = Instantiate(prefab, entity.Position.ToUnity(), rotation, transform);
            made.name = entity.Name;
            if (!made.TryGetComponent(out SpawnedEntity instance))
            {
                instance = made.AddComponent<SpawnedEntity>();
            }
            instance.Entity = entity;
            instance.Template = entity.Template;
            spawned.Add(entity, instance);
            made.SetActive(true);
        }

        /// <summary>A player who changes class gets that class's prefab.</summary>
        private void RespawnIfChanged(Entity entity)
        {
            if (!spawned.TryGetValue(entity, out SpawnedEntity instance) || instance.Template != entity.Template)
            {
                Despawn(entity);
                Spawn(entity);
            }
        }

        private void Despawn(Entity entity)
        {
            if (spawned.Remove(entity, out SpawnedEntity instance) && instance != null)
            {
                Destroy(instance.gameObject);
            }
        }
    }
}
