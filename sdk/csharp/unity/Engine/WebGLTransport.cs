#nullable enable

#if UNITY_WEBGL && !UNITY_EDITOR
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Marchland
{
    /// <summary>
    /// The browser's WebSocket, through Marchland.jslib. It polls, so JavaScript never calls into C#, and nothing
    /// depends on the calling conventions that change between versions of Unity.
    /// </summary>
    internal sealed class WebGLTransport : ITransport
    {
        private readonly Uri url;
        private readonly int socket;
        private byte[] received = new byte[64 * 1024];

        /// <exception cref="ArgumentException">The URL is not a WebSocket's, or the browser refuses it.</exception>
        public WebGLTransport(Uri url)
        {
            if (url.Scheme is not ("ws" or "wss"))
            {
                throw new ArgumentException($"a browser cannot use {url.Scheme}://, only ws:// or wss://");
            }
            this.url = url;
            socket = MarchlandOpen(Encoding.UTF8.GetBytes(url.AbsoluteUri + "\0"));
            if (socket == 0)
            {
                throw new ArgumentException($"the browser refuses {url} (a page on https:// needs wss://)");
            }
        }

        /// <summary>The results of MarchlandState.</summary>
        private enum SocketState
        {
            Connecting = 0,
            Open = 1,
            Closed = 2,
            Unreadable = 3,
        }

        public bool IsOpen => State == SocketState.Open;

        public Result? Failure => State switch
        {
            SocketState.Closed =>
                Result.Failure("connection_failed", $"the connection to {url.Authority} was refused or lost"),
            SocketState.Unreadable => Result.Failure("malformed", "the server sent text, or a message over 16 MiB"),
            _ => null,
        };

        private SocketState State => (SocketState)MarchlandState(socket);

        public void Send(ArraySegment<byte> message) =>
            MarchlandSend(socket, message.Array, message.Offset, message.Count);

        public void Flush()
        {
            // A page cannot wait, and the browser has the bytes already.
        }

        public bool TryReceive(out ArraySegment<byte> message)
        {
            int length = MarchlandNextLength(socket);
            if (length < 0)
            {
                message = default;
                return false;
            }
            if (received.Length < length)
            {
                received = new byte[Math.Max(length, 2 * received.Length)];
            }
            MarchlandReceive(socket, received);
            message = new ArraySegment<byte>(received, 0, length);
            return true;
        }

        public void Dispose() => MarchlandClose(socket);

        [DllImport("__Internal")]
        private static extern int MarchlandOpen(byte[] url);

        [DllImport("__Internal")]
        private static extern int MarchlandState(int id);

        [DllImport("__Internal")]
        private static extern void MarchlandSend(int id, byte[] bytes, int offset, int length);

        [DllImport("__Internal")]
        private static extern int MarchlandNextLength(int id);

        [DllImport("__Internal")]
        private static extern void MarchlandReceive(int id, [Out] byte[] destination);

        [DllImport("__Internal")]
        private static extern void MarchlandClose(int id);
    }
}
#endif
