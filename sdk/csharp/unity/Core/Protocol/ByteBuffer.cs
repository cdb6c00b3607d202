#nullable enable

using System;

namespace Marchland.Protocol
{
    /// <summary>A growing list of bytes that keeps its memory, so that steady use allocates nothing.</summary>
    internal sealed class ByteBuffer
    {
        private byte[] bytes = new byte[4096];

        public int Length { get; private set; }

        /// <summary>The memory, of which the first <see cref="Length"/> bytes are in use.</summary>
        public byte[] Array => bytes;

        public Span<byte> Span => bytes.AsSpan(0, Length);

        public ArraySegment<byte> Segment => new(bytes, 0, Length);

        public void Clear() => Length = 0;

        /// <summary>Adds <paramref name="count"/> bytes, and returns them to be filled.</summary>
        public Span<byte> Extend(int count)
        {
            if (Length + count > bytes.Length)
            {
                System.Array.Resize(ref bytes, Math.Max(Length + count, 2 * bytes.Length));
            }
            Length += count;
            return bytes.AsSpan(Length - count, count);
        }

        public void Append(byte value) => Extend(1)[0] = value;

        public void Append(ReadOnlySpan<byte> values) => values.CopyTo(Extend(values.Length));

        public void AppendVarint(ulong value)
        {
            for (; value >= 0x80; value >>= 7)
            {
                Append((byte)(value | 0x80));
            }
            Append((byte)value);
        }
    }
}
