#nullable enable

using UnityEngine;

namespace Marchland
{
    /// <summary>Keeps secrets in PlayerPrefs, which every platform has. They are not encrypted.</summary>
    public sealed class PlayerPrefsSecretStore : ISecretStore
    {
        private const string Prefix = "marchland.secret ";

        /// <inheritdoc/>
        public string? Load(string key) =>
            PlayerPrefs.HasKey(Prefix + key) ? PlayerPrefs.GetString(Prefix + key) : null;

        /// <inheritdoc/>
        public void Save(string key, string secret)
        {
            PlayerPrefs.SetString(Prefix + key, secret);
            // Unity otherwise writes only when the game quits, so a crash would lose the account.
            PlayerPrefs.Save();
        }

        /// <inheritdoc/>
        public void Remove(string key)
        {
            PlayerPrefs.DeleteKey(Prefix + key);
            PlayerPrefs.Save();
        }
    }
}
