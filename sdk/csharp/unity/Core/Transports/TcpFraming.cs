#nullable enable

using System;
using System.IO;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>Puts each message's length in front of it, as a varint.</summary>
    internal sealed class TcpFraming : Framing
    {
        public override void Read(Stream input, ByteBuffer message)
        {
            message.Clear();
            ReadBytes(input, ReadLength(input), message);
        }

        public override void Write(ReadOnlySpan<byte> message, ByteBuffer output)
        {
            output.AppendVarint((ulong)message.Length);
            output.Append(message);
        }

        private static ulong ReadLength(Stream input)
        {
            ulong length = 0;
            for (int shift = 0; shift < 35; shift += 7)
            {
                byte next = ReadByte(input);
                length |= (ulong)(next & 0x7F) << shift;
                if (next < 0x80)
                {
                    return length;
                }
            }
            throw new InvalidDataException("a message's length takes over 5 bytes");
        }
    }
}
