using System;
using System.Diagnostics;
using System.IO;
using System.Linq;

namespace Marchland.Tests
{
    internal static class SecretStoreTests
    {
        public static void FilesKeepSecretsBetweenRunsForTheirOwnerAlone()
        {
            string folder = Path.Combine(Path.GetTempPath(), Guid.NewGuid().ToString());
            const string key = "ws://game.test/../ws 太郎";
            var store = new FileSecretStore(folder);
            store.Remove(key);
            Assert.Equal(null, store.Load(key));
            store.Save(key, "first");
            try
            {
                store.Save(key, "second");
                Assert.Equal("second", new FileSecretStore(folder).Load(key));
                var list = new ProcessStartInfo("ls", $"-l \"{Directory.GetFiles(folder).Single()}\"");
                (list.RedirectStandardOutput, list.UseShellExecute) = (true, false);
                using Process listing = Process.Start(list);
                Assert.Equal("-rw-------", listing.StandardOutput.ReadToEnd()[..10]);
                store.Remove(key);
                Assert.Equal(null, store.Load(key));
            }
            finally
            {
                Directory.Delete(folder, recursive: true);
            }
        }
    }
}
