#nullable enable

using System;
using System.IO;
using System.Security.Cryptography;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>What one session logs in with. It follows the server's answers, so that a resume can use it.</summary>
    internal sealed class Credentials
    {
        private const int SecretBytes = 16;

        private readonly ISecretStore store;
        private readonly string host;

        /// <summary>Whether the options have no secret, password or token, so the secret is the store's.</summary>
        private readonly bool usesStore;

        public Credentials(string host, JoinOptions options, ISecretStore store, ulong clientId)
        {
            this.store = store;
            this.host = host;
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
                ClientId = clientId,
            };
            Hello.Appearance.SetAll(options.Appearance);
            HasToken = Hello.Token.Length > 0;
            usesStore = Hello.Secret.Length == 0 && Hello.Password.Length == 0 && !HasToken;
        }

        public Hello Hello { get; }

        /// <summary>Whether the session began with a token.</summary>
        public bool HasToken { get; }

        /// <summary>
        /// Reads a guest's secret, or makes and stores one so that a first connection that drops cannot lose it.
        /// </summary>
        public Result LoadGuestSecret()
        {
            if (!usesStore)
            {
                return Result.Success;
            }
            try
            {
                Hello.Secret = GetOrAdd(Hello.Name, NewSecret());
                return Result.Success;
            }
            catch (Exception error)
            {
                // The store may be the game's own, and throw anything.
                return Result.SecretStoreFailed(error);
            }
        }

        public void HandleAccount(Account account, ClientEvents events)
        {
            if (account.Secret.Length > 0)
            {
                Hello.Secret = account.Secret;
                Hello.Password = "";
                Hello.SignUp = false;
            }
            if (usesStore && account.Kind == AccountKind.Guest)
            {
                // The store is the game's code, so it is called through the queue.
                string secret = Hello.Secret;
                events.Queue.Enqueue(() => StoreForCharacters(account, secret, events));
            }
        }

        public void HandleAccepted(Accepted accepted)
        {
            Hello.Name = accepted.Name;
            Hello.Lobby = false;
        }

        private static string NewSecret()
        {
            byte[] bytes = new byte[SecretBytes];
            using var random = RandomNumberGenerator.Create();
            random.GetBytes(bytes);
            return Hex.Encode(bytes);
        }

        private void StoreForCharacters(Account account, string secret, ClientEvents events)
        {
            foreach (Character character in account.Characters)
            {
                try
                {
                    GetOrAdd(character.Name, secret);
                }
                catch (Exception error)
                {
                    events.RaiseRefused(Result.SecretStoreFailed(error));
                }
            }
        }

        /// <summary>
        /// Returns the secret stored for a name, or else stores this one. No entry is ever replaced, since another
        /// world on the host may depend on it.
        /// </summary>
        private string GetOrAdd(string name, string secret)
        {
            string key = $"{host}/{name}".ToLowerInvariant();
            string? stored = store.Get(key);
            if (stored == null)
            {
                store.Set(key, secret);
                return secret;
            }
            return stored.Length > 0 ? stored : throw new InvalidDataException($"the entry for {key} is empty");
        }
    }
}
