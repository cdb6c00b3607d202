#nullable enable

using System;
using UnityEngine;

namespace Marchland
{
    /// <summary>The prefab for one template, in an <see cref="EntitySpawner"/>.</summary>
    [Serializable]
    public sealed class TemplatePrefab
    {
        [SerializeField, Tooltip("The id of a class, NPC template, object or item.")]
        private string template = "";

        [SerializeField]
        private GameObject? prefab;

        /// <summary>The id of a class, NPC template, object or item.</summary>
        public string Template
        {
            get => template;
            set => template = value;
        }

        /// <summary>What to make for each entity of that template. It should face along +Z.</summary>
        public GameObject? Prefab
        {
            get => prefab;
            set => prefab = value;
        }
    }
}
