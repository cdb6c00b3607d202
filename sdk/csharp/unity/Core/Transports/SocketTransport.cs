#nullable enable

#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Diagnostics;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Threading;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>
    /// A WebSocket or TCP connection, with or without TLS. One background thread reads and another writes. Both block,
    /// since asynchronous sockets allocate for each operation on Mono. Each swaps buffers with the client's thread.
    /// </summary>
    internal sealed class SocketTransport : ITransport
    {
        /// <summary>With this much unread, reading pauses, so a game that is suspended does not fill memory.</summary>
        private const int MaxInboxBytes = 4 * 1024 * 1024;
        private const int ReadBufferBytes = 64 * 1024;
        private const int SendTimeoutMs = 10_000;
        private const int FlushTimeoutMs = 100;
        private const int LingerMs = 1000;

        private readonly Uri url;
        private readonly CertificateValidator validator;
        private readonly Framing framing;
        private readonly Thread reader;

        // These belong to the client's thread.
        private ByteBuffer received = new();
        private int receivedPosition;

        // These are shared, under `gate`.
        private readonly object gate = new();
        private ByteBuffer inbox = new();
        private ByteBuffer outbox = new();
        private Socket? socket;
        private bool isWriting;
        private volatile bool isDisposed;
        private volatile bool isOpen;
        private volatile Result? failure;

        /// <exception cref="ArgumentException">The certificate cannot be used.</exception>
        public SocketTransport(Uri url, string? certificate)
        {
            this.url = url;
            validator = new CertificateValidator(url.IdnHost, certificate);
            framing = url.Scheme is "ws" or "wss" ? new WebSocketFraming(url, SendReply) : new TcpFraming();
            reader = new Thread(RunReader) { Name = "Marchland reader", IsBackground = true };
            reader.Start();
        }

        public bool IsOpen => isOpen;

        public Result? Failure => failure;

        public void Send(ArraySegment<byte> message)
        {
            lock (gate)
            {
                framing.Write(message, outbox);
                Monitor.PulseAll(gate);
            }
        }

        public void Flush()
        {
            var elapsed = Stopwatch.StartNew();
            lock (gate)
            {
                while ((outbox.Length > 0 || isWriting) && failure == null)
                {
                    int leftMs = FlushTimeoutMs - (int)elapsed.ElapsedMilliseconds;
                    if (leftMs <= 0)
                    {
                        return;
                    }
                    Monitor.Wait(gate, leftMs);
                }
            }
        }

        public bool TryReceive(out ArraySegment<byte> message)
        {
            if (receivedPosition == received.Length)
            {
                SwapInbox();
            }
            if (received.Length == 0)
            {
                message = default;
                return false;
            }
            int length = BitConverter.ToInt32(received.Array, receivedPosition);
            message = new ArraySegment<byte>(received.Array, receivedPosition + sizeof(int), length);
            receivedPosition += sizeof(int) + length;
            return true;
        }

        public void Dispose()
        {
            lock (gate)
            {
                if (isDisposed)
                {
                    return;
                }
                isDisposed = true;
                if (!isOpen)
                {
                    socket?.Close();
                    return;
                }
                framing.WriteClose(outbox);
                Monitor.PulseAll(gate);
            }
        }

        private void SwapInbox()
        {
            received.Clear();
            receivedPosition = 0;
            lock (gate)
            {
                (received, inbox) = (inbox, received);
                if (received.Length >= MaxInboxBytes)
                {
                    Monitor.PulseAll(gate);
                }
            }
        }

        private void SendReply(ByteBuffer bytes)
        {
            lock (gate)
            {
                outbox.Append(bytes.Span);
                Monitor.PulseAll(gate);
            }
        }

        private void RunReader()
        {
            try
            {
                using Stream stream = WrapInTls(new NetworkStream(Connect(), ownsSocket: true));
                var input = new BufferedStream(stream, ReadBufferBytes);
                framing.Open(input, stream);
                var writer = new Thread(() => RunWriter(stream)) { Name = "Marchland writer", IsBackground = true };
                writer.Start();
                isOpen = true;
                var message = new ByteBuffer();
                while (true)
                {
                    framing.Read(input, message);
                    Deliver(message.Span);
                }
            }
            catch (Exception error)
            {
                // An exception that left the thread would end the program.
                Fail(error);
            }
        }

        /// <summary>Tries each of the host's addresses in turn.</summary>
        private Socket Connect()
        {
            Exception lastError = new SocketException((int)SocketError.HostNotFound);
            foreach (IPAddress address in Dns.GetHostAddresses(url.IdnHost))
            {
                try
                {
                    Socket attempt = ReplaceSocket(address.AddressFamily);
                    attempt.Connect(address, url.Port);
                    return attempt;
                }
                catch (SocketException error)
                {
                    lastError = error;
                }
            }
            throw lastError;
        }

        private Socket ReplaceSocket(AddressFamily family)
        {
            lock (gate)
            {
                if (isDisposed)
                {
                    throw new OperationCanceledException();
                }
                socket?.Close();
                socket = new Socket(family, SocketType.Stream, ProtocolType.Tcp)
                {
                    NoDelay = true,
                    SendTimeout = SendTimeoutMs,
                };
                return socket;
            }
        }

        private Stream WrapInTls(NetworkStream stream)
        {
            if (url.Scheme is not ("wss" or "tls"))
            {
                return stream;
            }
            var secure = new SslStream(stream, leaveInnerStreamOpen: false, validator.Validate);
            secure.AuthenticateAsClient(url.IdnHost);
            return secure;
        }

        private void Deliver(ReadOnlySpan<byte> message)
        {
            lock (gate)
            {
                while (inbox.Length >= MaxInboxBytes && !isDisposed)
                {
                    Monitor.Wait(gate);
                }
                if (!isDisposed)
                {
                    BitConverter.TryWriteBytes(inbox.Extend(sizeof(int)), message.Length);
                    inbox.Append(message);
                }
            }
        }

        private void RunWriter(Stream stream)
        {
            try
            {
                var sending = new ByteBuffer();
                while (TrySwapOutbox(ref sending))
                {
                    stream.Write(sending.Array, 0, sending.Length);
                }
                // Closing with bytes unread resets the connection, and the server could lose the last message.
                reader.Join(LingerMs);
                socket?.Close();
            }
            catch (Exception error)
            {
                // The reader may yet get the server's Goodbye, which says more than this error.
                reader.Join(LingerMs);
                Fail(error);
            }
        }

        /// <summary>Waits for bytes to send. Returns false once there will be no more.</summary>
        private bool TrySwapOutbox(ref ByteBuffer sending)
        {
            sending.Clear();
            lock (gate)
            {
                isWriting = false;
                Monitor.PulseAll(gate);
                while (outbox.Length == 0 && !isDisposed && failure == null)
                {
                    Monitor.Wait(gate);
                }
                (sending, outbox) = (outbox, sending);
                isWriting = sending.Length > 0 && failure == null;
                return isWriting;
            }
        }

        private void Fail(Exception error)
        {
            string cause = validator.Rejection ?? Result.DetailOf(error.GetBaseException());
            string outcome = isOpen ? "was lost" : "could not be made";
            lock (gate)
            {
                failure ??= error is InvalidDataException
                    ? Result.Unreadable(cause)
                    : Result.Failure(Reasons.ConnectionFailed, $"the connection to {url.Authority} {outcome}: {cause}");
                socket?.Close();
                Monitor.PulseAll(gate);
            }
        }
    }
}
#endif
