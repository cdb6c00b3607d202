#nullable enable

using System;

namespace Marchland
{
    /// <summary>Begins a connection, and returns without waiting for it.</summary>
    /// <param name="url">A URL whose scheme is ws, wss, tcp or tls.</param>
    /// <param name="certificate">A certificate in PEM form to trust in place of the system's, or null.</param>
    /// <exception cref="ArgumentException">The URL or the certificate cannot be used.</exception>
    public delegate ITransport TransportFactory(Uri url, string? certificate);

    /// <summary>
    /// One connection, which carries whole messages in order. The client polls it, from one thread. Disposing of it
    /// closes the connection after what has been sent, and does not wait for that.
    /// </summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Whether the connection has been made.</summary>
        bool IsOpen { get; }

        /// <summary>
        /// Why the connection has ended, or null. The reason is <c>malformed</c> if the server's bytes made no sense
        /// or a message was over 16 MiB, and otherwise <c>connection_failed</c>. Messages that came before the end can
        /// still be received.
        /// </summary>
        Result? Failure { get; }

        /// <summary>Sends a message once <see cref="IsOpen"/>, without waiting. It keeps no reference to it.</summary>
        void Send(ArraySegment<byte> message);

        /// <summary>Waits briefly for what has been sent to leave the program. Only a logout calls for it.</summary>
        void Flush();

        /// <summary>Takes the next message, if one has come. Its bytes are valid until the next call.</summary>
        bool TryReceive(out ArraySegment<byte> message);
    }
}
