#nullable enable

using System;
using System.IO;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>Marks off messages in a stream of bytes. One thread may read while another writes.</summary>
    internal abstract class Framing
    {
        private const int MaxMessageBytes = 16 * 1024 * 1024;

        /// <summary>Does whatever must come before the first message.</summary>
        public virtual void Open(Stream input, Stream output)
        {
        }

        /// <summary>Waits for the next message, and puts it in <paramref name="message"/>.</summary>
        /// <exception cref="IOException">The connection has ended.</exception>
        /// <exception cref="InvalidDataException">The bytes make no sense.</exception>
        public abstract void Read(Stream input, ByteBuffer message);

        /// <summary>Adds a message to the bytes that are to be sent.</summary>
        public abstract void Write(ReadOnlySpan<byte> message, ByteBuffer output);

        /// <summary>Adds whatever must come after the last message.</summary>
        public virtual void WriteClose(ByteBuffer output)
        {
        }

        protected static EndOfStreamException Closed() => new("the server closed the connection");

        protected static byte ReadByte(Stream input)
        {
            int value = input.ReadByte();
            return value >= 0 ? (byte)value : throw Closed();
        }

        /// <summary>Adds exactly <paramref name="count"/> bytes to a message, if it may be that long.</summary>
        protected static void ReadBytes(Stream input, ulong count, ByteBuffer message)
        {
            int position = message.Length;
            if (count > (ulong)(MaxMessageBytes - position))
            {
                throw new InvalidDataException($"a message is over {MaxMessageBytes} bytes long");
            }
            message.Extend((int)count);
            while (position < message.Length)
            {
                int read = input.Read(message.Array, position, message.Length - position);
                position += read > 0 ? read : throw Closed();
            }
        }
    }
}
