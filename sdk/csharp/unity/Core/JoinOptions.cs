#nullable enable

namespace Marchland
{
    /// <summary>How to log in: with a token, or else with a password, or else with a secret or as a guest.</summary>
    public sealed class JoinOptions : PlayOptions
    {
        /// <summary>The character to play. Alone, it joins as a guest.</summary>
        public string? Name { get; set; }

        /// <summary>The account's password. It is never stored.</summary>
        public string? Password { get; set; }

        /// <summary>With <see cref="Password"/>: a free name makes a new account.</summary>
        public bool SignUp { get; set; }

        /// <summary>A token of your login service. See <see cref="MarchlandClient.Token"/>.</summary>
        public string? Token { get; set; }

        /// <summary>The <see cref="MarchlandClient.Secret"/> of an earlier login.</summary>
        public string? Secret { get; set; }

        /// <summary>Stops in the lobby, until <see cref="MarchlandClient.Play"/>.</summary>
        public bool Lobby { get; set; }

        /// <summary>An invite code for a new account, while operators require one.</summary>
        public string? Invite { get; set; }

        /// <summary>The player's language, such as "de" or "pt-BR".</summary>
        public string? Language { get; set; }

        /// <summary>The version of the game. Operators can refuse those below some number.</summary>
        public uint ClientVersion { get; set; }

        /// <summary>A certificate in PEM form to trust in place of the system's. Browsers ignore it.</summary>
        public string? Certificate { get; set; }
    }
}
