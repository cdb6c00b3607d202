#nullable enable

using System;
using System.Buffers.Binary;
using System.Text;

namespace Marchland.Protocol
{
    /// <summary>Writes one protobuf message at a time, into memory that it keeps.</summary>
    internal sealed class ProtoWriter
    {
        private readonly ByteBuffer buffer = new();

        public ArraySegment<byte> Written => buffer.Segment;

        public void Clear() => buffer.Clear();

        public void WriteTag(int field, WireType wireType) => WriteUInt32(((uint)field << 3) | (uint)wireType);

        public void WriteUInt64(ulong value) => buffer.AppendVarint(value);

        public void WriteUInt32(uint value) => WriteUInt64(value);

        public void WriteInt32(int value) => WriteUInt64((ulong)value);

        public void WriteSInt32(int value) => WriteUInt32(EncodeZigzag(value));

        public void WriteBool(bool value) => WriteUInt32(value ? 1u : 0u);

        public void WriteFloat(float value) =>
            BinaryPrimitives.WriteInt32LittleEndian(buffer.Extend(4), BitConverter.SingleToInt32Bits(value));

        /// <summary>Writes text. Null is written as empty, since a game may not check for nulls.</summary>
        public void WriteString(string? value)
        {
            value ??= "";
            int length = Encoding.UTF8.GetByteCount(value);
            WriteInt32(length);
            buffer.Extend(length);
            Encoding.UTF8.GetBytes(value, 0, value.Length, buffer.Array, buffer.Length - length);
        }

        /// <summary>Begins a nested message or packed numbers. Give the result to <see cref="EndMessage"/>.</summary>
        public int BeginMessage(int field)
        {
            WriteTag(field, WireType.Length);
            return buffer.Length;
        }

        /// <summary>Puts the length in front of what has been written since <see cref="BeginMessage"/>.</summary>
        public void EndMessage(int start)
        {
            int length = buffer.Length - start;
            WriteInt32(length);
            Span<byte> written = buffer.Span.Slice(start);
            Span<byte> prefix = stackalloc byte[written.Length - length];
            written.Slice(length).CopyTo(prefix);
            written.Slice(0, length).CopyTo(written.Slice(prefix.Length));
            prefix.CopyTo(written);
        }

        public static uint EncodeZigzag(int value) => (uint)((value << 1) ^ (value >> 31));
    }
}
