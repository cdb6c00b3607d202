using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Marchland.Protocol;

namespace Marchland.Tests
{
    internal static class FramingTests
    {
        private static readonly int[] Lengths = { 0, 1, 125, 126, 127, 128, 254, 255, 65_535, 65_536 };

        public static void TcpMessagesArriveWholeAByteAtATime()
        {
            var framing = new TcpFraming();
            var bytes = new ByteBuffer();
            foreach (int length in Lengths)
            {
                framing.Write(Payload(length), bytes);
            }
            using var input = new TrickleStream(bytes.Span.ToArray());
            foreach (int length in Lengths)
            {
                Assert.Sequence(Read(framing, input), Payload(length));
            }
            Assert.Throws<EndOfStreamException>(() => Read(framing, input));
        }

        public static void AMessageOver16MiBIsRefusedBeforeItIsRead()
        {
            var length = new ByteBuffer();
            length.AppendVarint((16 << 20) + 1);
            Assert.Throws<InvalidDataException>(() => Read(new TcpFraming(), length.Span.ToArray()));
            Assert.Throws<InvalidDataException>(() => Read(new TcpFraming(), 255, 255, 255, 255, 255, 1));
            Assert.Throws<InvalidDataException>(() => Read(WebSocket(), 0x82, 127, 255, 0, 0, 0, 0, 0, 0, 0));
        }

        public static void WebSocketFramesAreMaskedAndHaveEachFormOfLength()
        {
            foreach (int length in Lengths)
            {
                var bytes = new ByteBuffer();
                WebSocket().Write(Payload(length), bytes);
                Assert.Equal(length + (length < 126 ? 6 : length < 65_536 ? 8 : 14), bytes.Length);
                Assert.Sequence(Read(WebSocket(), Unmask(bytes.Span.ToArray(), length)), Payload(length));
            }
        }

        public static void WebSocketFragmentsAreJoinedAndAPingBetweenThemIsAnswered()
        {
            var replies = new List<byte[]>();
            var framing = new WebSocketFraming(new Uri(Scene.Url), reply => replies.Add(reply.Span.ToArray()));
            Assert.Sequence<byte>(Read(framing, 0x02, 2, 1, 2, 0x89, 1, 42, 0x80, 1, 3), 1, 2, 3);
            Assert.Sequence<byte>(Unmask(replies.Single(), 1), 0x8A, 1, 42);
        }

        public static void WebSocketTextIsUnreadableAndACloseIsTheEnd()
        {
            Assert.Throws<InvalidDataException>(() => Read(WebSocket(), 0x81, 1, 65));
            Assert.Throws<InvalidDataException>(() => Read(WebSocket(), 0x80, 0));
            Assert.Throws<EndOfStreamException>(() => Read(WebSocket(), 0x88, 2, 3, 232, 0x82, 0));
        }

        public static void TheHandshakeMatchesTheExampleOfRfc6455() =>
            Assert.Equal("s3pPLMBiTxaQ9kYGzzhZRbK+xOo=", WebSocketFraming.AcceptFor("dGhlIHNhbXBsZSBub25jZQ=="));

        public static void AFailedHandshakeSaysWhy()
        {
            static string FailureOf(string response) => Assert.Throws<IOException>(
                () => WebSocket().Open(new TrickleStream(Encoding.ASCII.GetBytes(response)), Stream.Null)).Message;

            Assert.Equal(
                "the server has no WebSocket at /ws: \"HTTP/1.1 404 Not Found\"",
                FailureOf("HTTP/1.1 404 Not Found\r\n\r\n"));
            Assert.True(FailureOf("HTTP/1.1 101 OK\r\nSec-WebSocket-Accept: x\r\n\r\n").Contains("does not match"));
        }

        private static WebSocketFraming WebSocket() => new(new Uri(Scene.Url), _ => { });

        private static byte[] Payload(int length) => Enumerable.Range(0, length).Select(index => (byte)index).ToArray();

        /// <summary>Turns a client's frame into the one that a server would send.</summary>
        private static byte[] Unmask(byte[] frame, int length)
        {
            byte[] head = frame.Take(frame.Length - length - 4).ToArray();
            Assert.True(head[1] >= 0x80, "The frame is not masked.");
            head[1] -= 0x80;
            var payload = frame.Skip(head.Length + 4).Select((value, index) => value ^ frame[head.Length + index % 4]);
            return head.Concat(payload.Select(value => (byte)value)).ToArray();
        }

        private static byte[] Read(Framing framing, params byte[] bytes) => Read(framing, new TrickleStream(bytes));

        private static byte[] Read(Framing framing, Stream input)
        {
            var message = new ByteBuffer();
            framing.Read(input, message);
            return message.Span.ToArray();
        }

        /// <summary>Gives one byte to each read.</summary>
        private sealed class TrickleStream : MemoryStream
        {
            public TrickleStream(byte[] bytes) : base(bytes)
            {
            }

            public override int Read(byte[] buffer, int offset, int count) => base.Read(buffer, offset, 1);
        }
    }
}
