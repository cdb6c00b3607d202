#nullable enable

using System;
using System.Buffers.Binary;
using System.IO;
using System.Text;

namespace Marchland.Protocol
{
    /// <summary>Reads one protobuf message. Bad bytes throw <see cref="InvalidDataException"/>.</summary>
    internal ref struct ProtoReader
    {
        /// <summary>Widgets contain widgets, and a stack overflow cannot be caught.</summary>
        private const int MaxDepth = 100;

        // This is no ReadOnlySpan, since Debian's Mono cannot link a call to that type's indexer.
        private readonly byte[] bytes;
        private readonly int end;
        private readonly int depth;
        private int position;

        public ProtoReader(ArraySegment<byte> message, int depth = 0)
        {
            bytes = message.Array;
            position = message.Offset;
            end = message.Offset + message.Count;
            this.depth = depth;
        }

        public readonly bool IsAtEnd => position == end;

        /// <summary>Begins the next field, if there is one.</summary>
        public bool TryReadTag(out int field, out WireType wireType)
        {
            bool hasField = !IsAtEnd;
            uint tag = hasField ? ReadUInt32() : 0;
            field = (int)(tag >> 3);
            wireType = (WireType)(tag & 7);
            if (hasField && field == 0)
            {
                throw new InvalidDataException("a field has the number 0");
            }
            return hasField;
        }

        public ulong ReadUInt64()
        {
            ulong value = 0;
            for (int shift = 0; shift < 64; shift += 7)
            {
                if (IsAtEnd)
                {
                    throw new InvalidDataException("the message ends inside a number");
                }
                byte next = bytes[position++];
                value |= (ulong)(next & 0x7F) << shift;
                if (next < 0x80)
                {
                    return value;
                }
            }
            throw new InvalidDataException("a number is longer than 10 bytes");
        }

        public uint ReadUInt32() => (uint)ReadUInt64();

        public int ReadInt32() => (int)ReadUInt64();

        public int ReadSInt32() => DecodeZigzag(ReadUInt32());

        public bool ReadBool() => ReadUInt64() != 0;

        public float ReadFloat() => BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(Take(4)));

        public string ReadString()
        {
            ArraySegment<byte> text = ReadBytes();
            return Encoding.UTF8.GetString(bytes, text.Offset, text.Count);
        }

        /// <summary>Reads a length, and then that many bytes.</summary>
        public ArraySegment<byte> ReadBytes() => Take(ReadUInt64());

        /// <summary>Returns a reader for a nested message, or for packed numbers.</summary>
        public ProtoReader ReadMessage()
        {
            if (depth == MaxDepth)
            {
                throw new InvalidDataException($"messages are nested more than {MaxDepth} deep");
            }
            return new ProtoReader(ReadBytes(), depth + 1);
        }

        /// <summary>Passes over the value of a field that this library does not know.</summary>
        public void Skip(WireType wireType)
        {
            switch (wireType)
            {
                case WireType.Varint:
                    ReadUInt64();
                    break;
                case WireType.Fixed64:
                    Take(8);
                    break;
                case WireType.Length:
                    ReadBytes();
                    break;
                case WireType.Fixed32:
                    Take(4);
                    break;
                default:
                    throw new InvalidDataException($"a field has the wire type {(int)wireType}");
            }
        }

        public static int DecodeZigzag(uint value) => (int)(value >> 1) ^ -(int)(value & 1);

        private ArraySegment<byte> Take(ulong count)
        {
            int left = end - position;
            if (count > (ulong)left)
            {
                throw new InvalidDataException($"a field needs {count} bytes, and the message has {left} left");
            }
            position += (int)count;
            return new ArraySegment<byte>(bytes, position - (int)count, (int)count);
        }
    }
}
