#nullable enable

using System.Diagnostics.CodeAnalysis;

namespace Marchland
{
    /// <summary>Keeps guests' secrets between runs of the game. A guest whose secret is lost cannot log in.</summary>
    [SuppressMessage("Naming", "CA1716", Justification = "The client libraries share the names Get and Set.")]
    public interface ISecretStore
    {
        /// <summary>
        /// The secret under a key such as <c>example.com/ada</c>, or null if there is no entry. It must throw if an
        /// entry may exist and cannot be read, or the client would store a new secret over it.
        /// </summary>
        string? Get(string key);

        /// <summary>Stores a secret under a key that has no entry, or throws if it cannot.</summary>
        void Set(string key, string secret);
    }
}
