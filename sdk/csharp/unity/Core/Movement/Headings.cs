#nullable enable

using System;
using System.Numerics;

namespace Marchland
{
    /// <summary>Arithmetic on headings, which are degrees: 0 along +Z, and 90 along +X.</summary>
    internal static class Headings
    {
        public static float Of(Vector3 direction) => Normalize(MathF.Atan2(direction.X, direction.Z) * 180 / MathF.PI);

        /// <summary>The same heading, from 0 up to 360.</summary>
        public static float Normalize(float degrees) =>
            degrees is >= 0 and < 360 ? degrees : (degrees % 360 + 360) % 360;

        /// <summary>The heading after a fraction of the shorter turn from one to another.</summary>
        public static float Turn(float from, float to, float fraction) =>
            from == to ? from : Normalize(from + (Normalize(to - from + 180) - 180) * fraction);
    }
}
