#nullable enable

using UnityEngine;

namespace Marchland
{
    /// <summary>Keeps secrets in PlayerPrefs, which every platform has. They are not encrypted.</summary>
    public sealed class PlayerPrefsSecretStore : ISecretStore
    {
        private const string Prefix = "marchland.secret ";

        /// <inheritdoc/>
        public string? Get(string key) =>
            PlayerPrefs.HasKey(Prefix + key) ? PlayerPrefs.GetString(Prefix + key) : null;

        /// <inheritdoc/>
        public void Set(string key, string secret)
        {
            PlayerPrefs.SetString(Prefix + key, secret);
            // Unity otherwise writes only when the game quits, so a crash would lose the account.
            PlayerPrefs.Save();
        }
    }
}
