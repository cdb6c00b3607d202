#nullable enable

namespace Marchland
{
    /// <summary>Where a client is in its session.</summary>
    public enum ClientState
    {
        /// <summary>There is no session.</summary>
        Disconnected,

        /// <summary>The first login is under way.</summary>
        Connecting,

        /// <summary>The account has logged in, and has yet to play a character.</summary>
        Lobby,

        /// <summary>The player is in the world.</summary>
        Playing,

        /// <summary>The connection has dropped, and the client is logging in again. The view stands still.</summary>
        Resuming,
    }
}
