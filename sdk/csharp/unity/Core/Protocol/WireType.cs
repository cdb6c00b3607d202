#nullable enable

namespace Marchland.Protocol
{
    /// <summary>How a protobuf field's value is laid out.</summary>
    internal enum WireType
    {
        Varint = 0,
        Fixed64 = 1,
        Length = 2,
        Fixed32 = 5,
    }
}
