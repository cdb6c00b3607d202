#nullable enable

namespace Marchland
{
    /// <summary>Converts between the client's vectors and Unity's. Both are in metres with Y up.</summary>
    public static class VectorConversions
    {
        /// <summary>The same vector, for Unity.</summary>
        public static UnityEngine.Vector3 ToUnity(this System.Numerics.Vector3 vector) =>
            new(vector.X, vector.Y, vector.Z);

        /// <summary>The same vector, for the client.</summary>
        public static System.Numerics.Vector3 ToNumerics(this UnityEngine.Vector3 vector) =>
            new(vector.x, vector.y, vector.z);
    }
}
