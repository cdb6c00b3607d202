#nullable enable

using System.Collections.Generic;

namespace Marchland
{
    /// <summary>Keeps secrets until the program ends, for tests and bots.</summary>
    public sealed class MemorySecretStore : ISecretStore
    {
        private readonly Dictionary<string, string> secrets = new();

        /// <inheritdoc/>
        public string? Get(string key) => secrets.TryGetValue(key, out string secret) ? secret : null;

        /// <inheritdoc/>
        public void Set(string key, string secret) => secrets[key] = secret;
    }
}
