#nullable enable

using UnityEngine;

namespace Marchland
{
    /// <summary>Owns a client, and updates it ahead of the game's scripts. Destroying it logs out.</summary>
    [AddComponentMenu("Marchland/Marchland Behaviour")]
    [DefaultExecutionOrder(-100)]
    [DisallowMultipleComponent]
    public sealed class MarchlandBehaviour : MonoBehaviour
    {
        private MarchlandClient? client;

        /// <summary>The client. It is made at its first use, so any script's Awake can have it.</summary>
        public MarchlandClient Client => client ??= CreateClient();

        private static MarchlandClient CreateClient()
        {
            var options = new ClientOptions();
#if UNITY_WEBGL && !UNITY_EDITOR
            options.Connect = (url, _) => new WebGLTransport(url);
#endif
            return new MarchlandClient(options) { SecretStore = new PlayerPrefsSecretStore() };
        }

        private void Update() => client?.Update();

        private void OnDestroy() => client?.Dispose();
    }
}
