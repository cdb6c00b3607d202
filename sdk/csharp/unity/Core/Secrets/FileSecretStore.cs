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
        public string? Get(string key)
        {
            // File.Exists would not do, since it is also false for a file that may not be read.
            try
            {
                return File.ReadAllText(PathOf(key));
            }
            catch (IOException error) when (error is FileNotFoundException or DirectoryNotFoundException)
            {
                return null;
            }
        }

        /// <inheritdoc/>
        public void Set(string key, string secret)
        {
            string path = PathOf(key);
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            // The secret is written beside its file first, so that a crash cannot leave half of one.
            string tempPath = $"{path}.{Guid.NewGuid():N}";
            try
            {
                using (var file = new FileStream(tempPath, FileMode.CreateNew))
                {
                    RestrictToOwner(tempPath);
                    file.Write(Encoding.UTF8.GetBytes(secret));
                    file.Flush(flushToDisk: true);
                }
                // This throws if another program has stored a secret under the key meanwhile.
                File.Move(tempPath, path);
            }
            finally
            {
                File.Delete(tempPath);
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
            byte[] hash = sha256.ComputeHash(Encoding.UTF8.GetBytes(key));
            return Path.Combine(folder ?? DefaultFolder(), Hex.Encode(hash));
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
