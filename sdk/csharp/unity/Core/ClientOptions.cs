#nullable enable

using System;
using System.Diagnostics;

namespace Marchland
{
    /// <summary>What a client takes from its surroundings. A platform or a test can replace each part.</summary>
    public sealed class ClientOptions
    {
        /// <summary>Makes each connection. The default uses sockets.</summary>
        public TransportFactory Connect { get; set; } = ConnectSocket;

        /// <summary>Gives the local time in milliseconds, which must never go back.</summary>
        public Func<double> Clock { get; set; } = () => Stopwatch.GetTimestamp() * (1000.0 / Stopwatch.Frequency);

        /// <summary>Gives each session's id, and varies the waits to resume. Secrets do not come from it.</summary>
        public Random Random { get; set; } = new(Guid.NewGuid().GetHashCode());

#if UNITY_WEBGL && !UNITY_EDITOR
        private static ITransport ConnectSocket(Uri url, string? certificate) =>
            throw new ArgumentException("a WebGL build has no sockets, so use the client of a MarchlandBehaviour");
#else
        private static SocketTransport ConnectSocket(Uri url, string? certificate) => new(url, certificate);
#endif
    }
}
