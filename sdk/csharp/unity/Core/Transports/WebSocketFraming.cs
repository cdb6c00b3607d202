#nullable enable

using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Security.Cryptography;
using System.Text;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>
    /// The client's side of a WebSocket (RFC 6455), for binary messages. It stands in for ClientWebSocket, which on
    /// Mono allocates for each message and cannot be given a certificate to trust.
    /// </summary>
    internal sealed class WebSocketFraming : Framing
    {
        private const string AcceptSuffix = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
        private const int MaxResponseBytes = 16 * 1024;
        private const int MaskBytes = 4;

        private const byte FinalBit = 0x80;
        private const byte MaskedBit = 0x80;
        private const byte ControlBit = 0x8;
        private const byte Continuation = 0x0;
        private const byte Binary = 0x2;
        private const byte Close = 0x8;
        private const byte Ping = 0x9;
        private const byte Pong = 0xA;

        private const byte MaxShortLength = 125;
        private const byte LengthIn2Bytes = 126;
        private const byte LengthIn8Bytes = 127;
        private const ushort NormalClosure = 1000;

        private static readonly RandomNumberGenerator Random = RandomNumberGenerator.Create();

        private readonly Uri url;
        private readonly Action<ByteBuffer> sendReply;
        private readonly ByteBuffer control = new();
        private readonly ByteBuffer reply = new();

        /// <summary>Random bytes for masks. Asking for them many at a time is cheaper.</summary>
        private readonly byte[] masks = new byte[256 * MaskBytes];
        private int nextMask;

        /// <param name="url">The ws or wss URL.</param>
        /// <param name="sendReply">Sends bytes from the reading thread, to answer a ping.</param>
        public WebSocketFraming(Uri url, Action<ByteBuffer> sendReply)
        {
            this.url = url;
            this.sendReply = sendReply;
        }

        public override void Open(Stream input, Stream output)
        {
            byte[] nonce = new byte[16];
            Random.GetBytes(nonce);
            string key = Convert.ToBase64String(nonce);
            string host = url.HostNameType == UriHostNameType.Dns ? url.IdnHost : url.Host;
            byte[] request = Encoding.ASCII.GetBytes(
                $"GET {url.PathAndQuery} HTTP/1.1\r\n" +
                $"Host: {host}{(url.IsDefaultPort ? "" : $":{url.Port}")}\r\n" +
                "Connection: Upgrade\r\n" +
                "Upgrade: websocket\r\n" +
                "Sec-WebSocket-Version: 13\r\n" +
                $"Sec-WebSocket-Key: {key}\r\n\r\n");
            output.Write(request, 0, request.Length);

            List<string> response = ReadResponse(input);
            if (!response[0].StartsWith("HTTP/1.1 101", StringComparison.Ordinal))
            {
                throw new IOException($"the server has no WebSocket at {url.AbsolutePath}: \"{response[0]}\"");
            }
            if (FindHeader(response, "Sec-WebSocket-Accept") != AcceptFor(key))
            {
                throw new IOException("the server's Sec-WebSocket-Accept does not match the request");
            }
        }

        public override void Read(Stream input, ByteBuffer message)
        {
            message.Clear();
            byte expected = Binary;
            while (true)
            {
                byte head = ReadByte(input);
                int opcode = head & ~FinalBit;
                ulong length = ReadLength(input);
                if ((opcode & ControlBit) != 0)
                {
                    ReadControlFrame(input, opcode, length);
                    continue;
                }
                if (opcode != expected)
                {
                    throw new InvalidDataException($"a WebSocket frame has the opcode {opcode} instead of {expected}");
                }
                ReadBytes(input, length, message);
                if ((head & FinalBit) != 0)
                {
                    return;
                }
                expected = Continuation;
            }
        }

        public override void Write(ReadOnlySpan<byte> message, ByteBuffer output) =>
            WriteFrame(Binary, message, output);

        public override void WriteClose(ByteBuffer output)
        {
            Span<byte> code = stackalloc byte[2];
            BinaryPrimitives.WriteUInt16BigEndian(code, NormalClosure);
            WriteFrame(Close, code, output);
        }

        /// <summary>The answer by which a server shows that it has understood the request with this key.</summary>
        [SuppressMessage("Security", "CA5350", Justification = "RFC 6455 requires SHA-1, and not for security.")]
        public static string AcceptFor(string key)
        {
            using var sha1 = SHA1.Create();
            return Convert.ToBase64String(sha1.ComputeHash(Encoding.ASCII.GetBytes(key + AcceptSuffix)));
        }

        /// <summary>Reads the status line and the headers.</summary>
        private static List<string> ReadResponse(Stream input)
        {
            var lines = new List<string>();
            var line = new StringBuilder();
            for (int count = 0; count < MaxResponseBytes; count++)
            {
                char character = (char)ReadByte(input);
                if (character != '\n')
                {
                    line.Append(character);
                    continue;
                }
                lines.Add(line.ToString().TrimEnd());
                line.Clear();
                if (lines[^1].Length == 0)
                {
                    return lines;
                }
            }
            throw new IOException($"the server's HTTP headers are over {MaxResponseBytes} bytes long");
        }

        private static string? FindHeader(List<string> response, string name)
        {
            string? header = response.Find(line => line.StartsWith($"{name}:", StringComparison.OrdinalIgnoreCase));
            return header?.Substring(name.Length + 1).Trim();
        }

        private static ulong ReadLength(Stream input)
        {
            byte first = ReadByte(input);
            if ((first & MaskedBit) != 0)
            {
                throw new InvalidDataException("a WebSocket frame from the server is masked");
            }
            if (first <= MaxShortLength)
            {
                return first;
            }
            ulong length = 0;
            for (int left = first == LengthIn2Bytes ? 2 : 8; left > 0; left--)
            {
                length = (length << 8) | ReadByte(input);
            }
            return length;
        }

        private void ReadControlFrame(Stream input, int opcode, ulong length)
        {
            if (opcode is not (Close or Ping or Pong) || length > MaxShortLength)
            {
                throw new InvalidDataException($"a WebSocket control frame has the opcode {opcode} and {length} bytes");
            }
            control.Clear();
            ReadBytes(input, length, control);
            if (opcode == Close)
            {
                throw Closed();
            }
            if (opcode == Ping)
            {
                reply.Clear();
                WriteFrame(Pong, control.Span, reply);
                sendReply(reply);
            }
        }

        private void WriteFrame(byte opcode, ReadOnlySpan<byte> payload, ByteBuffer output)
        {
            output.Append((byte)(FinalBit | opcode));
            if (payload.Length <= MaxShortLength)
            {
                output.Append((byte)(MaskedBit | payload.Length));
            }
            else if (payload.Length <= ushort.MaxValue)
            {
                output.Append(MaskedBit | LengthIn2Bytes);
                BinaryPrimitives.WriteUInt16BigEndian(output.Extend(2), (ushort)payload.Length);
            }
            else
            {
                output.Append(MaskedBit | LengthIn8Bytes);
                BinaryPrimitives.WriteInt64BigEndian(output.Extend(8), payload.Length);
            }
            Span<byte> body = output.Extend(MaskBytes + payload.Length);
            TakeMask(body);
            payload.CopyTo(body.Slice(MaskBytes));
            for (int index = MaskBytes; index < body.Length; index++)
            {
                body[index] ^= body[index % MaskBytes];
            }
        }

        private void TakeMask(Span<byte> destination)
        {
            lock (masks)
            {
                if (nextMask == 0)
                {
                    Random.GetBytes(masks);
                }
                masks.AsSpan(nextMask, MaskBytes).CopyTo(destination);
                nextMask = (nextMask + MaskBytes) % masks.Length;
            }
        }
    }
}
