#nullable enable

using System.Numerics;

namespace Marchland
{
    /// <summary>Where an entity was at one time on the world's clock.</summary>
    internal readonly struct TimedPose
    {
        public readonly double TimeMs;
        public readonly Vector3 Position;
        public readonly float Heading;

        /// <summary>Whether the entity was moving, so that another pose will follow.</summary>
        public readonly bool HasCourse;

        public TimedPose(double timeMs, Vector3 position, float heading, bool hasCourse)
        {
            TimeMs = timeMs;
            Position = position;
            Heading = heading;
            HasCourse = hasCourse;
        }
    }
}
