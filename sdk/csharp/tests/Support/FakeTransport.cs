using System;
using System.Collections.Generic;
using Marchland.Protocol;

namespace Marchland.Tests
{
    /// <summary>A connection whose other end is the test. Messages are encoded, as on a real one.</summary>
    internal sealed class FakeTransport : ITransport
    {
        private readonly Queue<byte[]> inbox = new();

        public bool IsOpen { get; set; } = true;

        public Result? Failure { get; set; }

        public bool IsDisposed { get; private set; }

        public bool IsFlushed { get; private set; }

        public List<ClientMessage> Sent { get; } = new();

        public static byte[] Encode(ServerFrame frame)
        {
            var writer = new ProtoWriter();
            ServerCodec.WriteServerFrame(writer, frame);
            return writer.Written.ToArray();
        }

        public void Deliver(byte[] message) => inbox.Enqueue(message);

        public void Deliver(ServerFrame frame) => Deliver(Encode(frame));

        public void Drop() => Failure = Result.Failure("connection_failed", "the test has dropped the connection");

        public void Send(ArraySegment<byte> message) =>
            Sent.Add(ServerCodec.ReadClientMessage(new ProtoReader(message)));

        public void Flush() => IsFlushed = true;

        public bool TryReceive(out ArraySegment<byte> message)
        {
            bool hasMessage = inbox.TryDequeue(out byte[] next);
            message = hasMessage ? next : Array.Empty<byte>();
            return hasMessage;
        }

        public void Dispose() => IsDisposed = true;
    }
}
