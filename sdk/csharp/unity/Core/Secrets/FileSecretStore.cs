#nullable enable

using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;

namespace Marchland
{
    /// <summary>Keeps each secret in a file of its own, so that several programs can share the folder.</summary>
    public sealed class FileSecretStore : ISecretStore
    {
        private readonly string? folder;

        /// <summary>Uses this folder, or else <c>marchland/secrets</c> in the user's local application data.</summary>
        public FileSecretStore(string? folder = null)
        {
            this.folder = folder;
        }

        /// <inheritdoc/>
        public string? Load(string key)
        {
            string path = PathOf(key);
            return File.Exists(path) ? File.ReadAllText(path) : null;
        }

        /// <inheritdoc/>
        public void Save(string key, string secret)
        {
            string path = PathOf(key);
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            // The secret is written beside its file first, so that a crash cannot leave half of one.
            string draft = $"{path}.{Guid.NewGuid():N}";
            using (var file = new FileStream(draft, FileMode.CreateNew))
            {
                RestrictToOwner(draft);
                file.Write(Encoding.UTF8.GetBytes(secret));
                file.Flush(flushToDisk: true);
            }
            if (File.Exists(path))
            {
                File.Replace(draft, path, null);
            }
            else
            {
                File.Move(draft, path);
            }
        }

        /// <inheritdoc/>
        public void Remove(string key)
        {
            string path = PathOf(key);
            if (File.Exists(path))
            {
                File.Delete(path);
            }
        }

        private static string DefaultFolder()
        {
            string data = Environment.GetFolderPath(
                Environment.SpecialFolder.LocalApplicationData, Environment.SpecialFolderOption.DoNotVerify);
            return Path.Combine(data, "marchland", "secrets");
        }

        private string PathOf(string key)
        {
            using var sha256 = SHA256.Create();
            return Path.Combine(folder ?? DefaultFolder(), Hex.Encode(sha256.ComputeHash(Encoding.UTF8.GetBytes(key))));
        }

        // .NET Standard cannot set a file's mode. Unity goes without, since not all its platforms can link to libc.
        private static void RestrictToOwner(string path)
        {
#if !UNITY_5_3_OR_NEWER
            const int ownerReadsAndWrites = 0b110_000_000;
            bool isUnix = !RuntimeInformation.IsOSPlatform(OSPlatform.Windows);
            if (isUnix && Chmod(Encoding.UTF8.GetBytes(path + "\0"), ownerReadsAndWrites) != 0)
            {
                throw new IOException($"Cannot make {path} private (error {Marshal.GetLastWin32Error()}).");
            }

            [DllImport("libc", EntryPoint = "chmod", SetLastError = true)]
            static extern int Chmod(byte[] path, int mode);
#endif
        }
    }
}
