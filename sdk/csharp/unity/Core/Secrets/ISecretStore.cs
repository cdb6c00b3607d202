#nullable enable

namespace Marchland
{
    /// <summary>Keeps guests' secrets between runs of the game. A guest whose secret is lost cannot log in.</summary>
    public interface ISecretStore
    {
        /// <summary>The secret under this key, or null. A key is made of the server's URL and the name.</summary>
        string? Load(string key);

        /// <summary>Stores a secret, in place of any under this key.</summary>
        void Save(string key, string secret);

        /// <summary>Forgets any secret under this key.</summary>
        void Remove(string key);
    }
}
