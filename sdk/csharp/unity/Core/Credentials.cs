#nullable enable

using System.Security.Cryptography;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>What one session logs in with. It follows the server's answers, so that a resume can use it.</summary>
    internal sealed class Credentials
    {
        private const int SecretBytes = 16;

        private readonly ISecretStore store;
        private readonly string storeKey;
        private bool isGuest;

        /// <summary>
        /// A guest's secret is made and stored here, so a first connection that drops cannot lose it.
        /// </summary>
        public Credentials(string url, JoinOptions options, ISecretStore store)
        {
            this.store = store;
            Hello = new Hello
            {
                Version = Link.ProtocolVersion,
                Name = options.Name ?? "",
                Secret = options.Secret ?? "",
                Class = options.Class ?? "",
                Password = options.Password ?? "",
                SignUp = options.SignUp,
                Token = options.Token ?? "",
                Invite = options.Invite ?? "",
                ClientVersion = options.ClientVersion,
                Lobby = options.Lobby,
                Language = options.Language ?? "",
                WantsCatalog = true,
                WantsTerrain = true,
                WantsTicks = true,
            };
            Hello.Appearance.SetAll(options.Appearance);
            storeKey = $"{url} {Hello.Name.ToLowerInvariant()}";
            if (Hello.Secret.Length == 0 && Hello.Password.Length == 0 && Hello.Token.Length == 0)
            {
                Hello.Secret = store.Load(storeKey) ?? StoreNewSecret();
            }
        }

        public Hello Hello { get; }

        /// <summary>The store is the game's code, so it is called through <paramref name="queue"/>.</summary>
        public void HandleAccount(Account account, EventQueue queue)
        {
            bool wasGuest = isGuest;
            isGuest = account.Kind == AccountKind.Guest;
            if (account.Secret.Length > 0)
            {
                Hello.Secret = account.Secret;
                Hello.Password = "";
                Hello.SignUp = false;
            }
            if (isGuest && account.Secret.Length > 0)
            {
                queue.Enqueue(() => store.Save(storeKey, account.Secret));
            }
            else if (wasGuest && !isGuest)
            {
                queue.Enqueue(() => store.Remove(storeKey));
            }
        }

        public void HandleAccepted(Accepted accepted)
        {
            Hello.Name = accepted.Name;
            Hello.Lobby = false;
        }

        private string StoreNewSecret()
        {
            byte[] bytes = new byte[SecretBytes];
            using var random = RandomNumberGenerator.Create();
            random.GetBytes(bytes);
            string secret = Hex.Encode(bytes);
            store.Save(storeKey, secret);
            return secret;
        }
    }
}
