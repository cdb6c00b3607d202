#nullable enable

using System;

namespace Marchland
{
    /// <summary>Bytes as hexadecimal digits.</summary>
    internal static class Hex
    {
        public static string Encode(byte[] bytes) => BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();
    }
}
