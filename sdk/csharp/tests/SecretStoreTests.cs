using System.IO;
using System.Linq;
using System.Threading.Tasks;
using static Marchland.Tests.Messages;

namespace Marchland.Tests
{
    internal static class SecretStoreTests
    {
        public static void FilesKeepSecretsForTheirOwnerAloneAndAreNeverReplaced()
        {
            using var folder = new TempFolder();
            const string key = "game.test/../太郎";
            var store = new FileSecretStore(folder.Root);
            Assert.Equal(null, store.Get(key));
            store.Set(key, "first");
            Assert.Throws<IOException>(() => store.Set(key, "second"));
            Assert.Equal("first", new FileSecretStore(folder.Root).Get(key));
            string path = Directory.GetFiles(folder.Root).Single();
            Assert.Equal("-rw-------", folder.Run("ls", $"-l \"{path}\"")[..10]);
        }

        public static void AStoreThatCannotBeWrittenFailsTheJoin()
        {
            using var folder = new TempFolder();
            string notAFolder = Path.Combine(folder.Root, "file");
            File.WriteAllText(notAFolder, "");
            AssertJoinFails(new FileSecretStore(notAFolder));
        }

        public static void AnEntryThatCannotBeReadFailsTheJoinAndIsKept()
        {
            using var folder = new TempFolder();
            var store = new FileSecretStore(folder.Root);
            store.Set("game.test/ada", "");
            AssertJoinFails(store);
            Assert.Equal("", store.Get("game.test/ada"));

            // Even root, whom no mode keeps out, cannot read a folder as a file.
            string path = Directory.GetFiles(folder.Root).Single();
            File.Delete(path);
            Directory.CreateDirectory(path);
            AssertJoinFails(store);
            Assert.True(Directory.Exists(path));
        }

        public static void EachOfAGuestsCharactersGetsAnEntryUnlessItHasOne()
        {
            var scene = Scene.Playing();
            scene.Secrets.Set("game.test/bob", "another world's");
            scene.Secrets.Set("game.test/eve", "");
            scene.Receive(GuestWith("Ada", "Bob", "Eve", "Cyd"));
            Assert.Equal("another world's", scene.Secrets.Get("game.test/bob"));
            Assert.Equal(scene.Client.Secret, scene.Secrets.Get("game.test/cyd"));
            Assert.Sequence(scene.Events, "refused secret_store_failed");
        }

        public static void ASecretThatCameAsAnOptionIsNotStored()
        {
            var scene = new Scene();
            scene.Join(new JoinOptions { Name = "Ada", Secret = "given" });
            scene.Receive(GuestWith("Ada"));
            Assert.Equal(null, scene.Secrets.Get("game.test/ada"));
        }

        private static void AssertJoinFails(ISecretStore store)
        {
            var scene = new Scene();
            scene.Client.SecretStore = store;
            Task<Result> joining = scene.Join();
            Assert.Outcome("secret_store_failed", joining);
            Assert.Equal((0, 0), (scene.Connections.Count, scene.Events.Count));
        }
    }
}
