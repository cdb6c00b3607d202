#nullable enable

using System;
using System.Numerics;

namespace Marchland
{
    /// <summary>
    /// Moves one entity along the poses that the server has sent. Its cursor never passes the newest pose, so nothing
    /// is extrapolated through a wall. The cursor changes speed to follow its goal, so nothing jumps.
    /// </summary>
    internal sealed class Interpolator
    {
        private const int UsualPoses = 16;
        private const int MaxPoses = 128;
        private const double MaxIntervalTicks = 4;
        private const double MaxGapTicks = 20;
        private const double GapDecay = 0.95;
        private const double CatchUpMs = 500;
        private const double MinSpeed = 0.5;
        private const double MaxSpeed = 1.5;
        private const double MaxLagMs = 2000;
        private const float MinTeleportM = 10;

        // The queue is never empty after Reset, and its first pose is the last one passed. It is an array, and vectors
        // are worked out by their parts, since on Mono a List's indexer and Vector3's operators each cost a call.
        private TimedPose[] poses = new TimedPose[UsualPoses];
        private int count;
        private double cursorMs;
        private double delayMs;
        private double recentGapTicks;

        public Vector3 Position { get; private set; }

        public float Heading { get; private set; }

        public bool IsMoving { get; private set; }

        /// <summary>
        /// The most ticks that pacing may leave between the poses of an entity this far from the player. It rises ahead
        /// of the server's own steps, so the delay has grown before it is needed.
        /// </summary>
        public static double IntervalTicks(float distanceM, float fullRateM) =>
            fullRateM > 0 ? Math.Clamp(2.0 * distanceM / fullRateM, 1, MaxIntervalTicks) : 1;

        /// <summary>Puts the entity at a pose at once, and forgets the others.</summary>
        public void Reset(in TimedPose pose, double intervalTicks, double tickMs, double playbackMs)
        {
            count = 0;
            Append(pose);
            recentGapTicks = 0;
            delayMs = (intervalTicks + 1) * tickMs;
            cursorMs = Math.Min(playbackMs - delayMs, pose.TimeMs);
            Show(pose, isMoving: false);
        }

        public void Add(in TimedPose pose, double intervalTicks, double tickMs, double playbackMs, float runSpeedMps)
        {
            TimedPose last = poses[count - 1];
            double ageMs = pose.TimeMs - last.TimeMs;
            bool wasStanding = !last.HasCourse || ageMs > MaxGapTicks * tickMs;
            double startMs = wasStanding ? Math.Max(last.TimeMs, pose.TimeMs - intervalTicks * tickMs) : last.TimeMs;

            double reachM = 2 * runSpeedMps * (pose.TimeMs - startMs) / 1000;
            double distanceM = Distance(last.Position, pose.Position);
            if (distanceM > MinTeleportM && distanceM > reachM)
            {
                Reset(pose, intervalTicks, tickMs, playbackMs);
                return;
            }
            if (ageMs <= 0)
            {
                poses[count - 1] = new TimedPose(last.TimeMs, pose.Position, pose.Heading, pose.HasCourse);
                return;
            }
            if (!wasStanding)
            {
                recentGapTicks = Math.Max(ageMs / tickMs, GapDecay * recentGapTicks);
            }
            else if (startMs > last.TimeMs)
            {
                Append(new TimedPose(startMs, last.Position, last.Heading, hasCourse: false));
            }
            delayMs = (Math.Max(intervalTicks, recentGapTicks) + 1) * tickMs;
            if (wasStanding && cursorMs >= last.TimeMs)
            {
                cursorMs = Math.Min(playbackMs - delayMs, startMs);
            }
            Append(pose);
        }

        public void Advance(double elapsedMs, double playbackMs)
        {
            double goalMs = playbackMs - delayMs;
            // The cursor is compared with the goal as it was before this frame's time had passed.
            double lagMs = goalMs - elapsedMs - cursorMs;
            double speed = Math.Clamp(1 + lagMs / CatchUpMs, MinSpeed, MaxSpeed);
            double nextMs = lagMs > MaxLagMs ? goalMs : cursorMs + elapsedMs * speed;
            double endMs = poses[count - 1].TimeMs;
            cursorMs = nextMs < endMs ? nextMs : endMs;
            while (count > 1 && poses[1].TimeMs <= cursorMs)
            {
                RemoveFirst();
            }

            ref TimedPose from = ref poses[0];
            if (cursorMs < from.TimeMs)
            {
                Show(from, isMoving: false);
            }
            else if (count == 1)
            {
                // A frame that is a little late should not stop the running animation.
                Show(from, isMoving: from.HasCourse && lagMs < CatchUpMs);
            }
            else
            {
                ShowBetween(from, poses[1]);
            }
        }

        private static double Distance(in Vector3 from, in Vector3 to)
        {
            float x = to.X - from.X;
            float y = to.Y - from.Y;
            float z = to.Z - from.Z;
            return Math.Sqrt(x * x + y * y + z * z);
        }

        private void Append(in TimedPose pose)
        {
            if (count == MaxPoses)
            {
                RemoveFirst();
            }
            else if (count == poses.Length)
            {
                Array.Resize(ref poses, 2 * count);
            }
            poses[count++] = pose;
        }

        private void RemoveFirst()
        {
            count--;
            for (int index = 0; index < count; index++)
            {
                poses[index] = poses[index + 1];
            }
        }

        private void Show(in TimedPose pose, bool isMoving)
        {
            Position = pose.Position;
            Heading = pose.Heading;
            IsMoving = isMoving;
        }

        private void ShowBetween(in TimedPose from, in TimedPose to)
        {
            float fraction = (float)((cursorMs - from.TimeMs) / (to.TimeMs - from.TimeMs));
            Position = new Vector3(
                from.Position.X + (to.Position.X - from.Position.X) * fraction,
                from.Position.Y + (to.Position.Y - from.Position.Y) * fraction,
                from.Position.Z + (to.Position.Z - from.Position.Z) * fraction);
            Heading = Headings.Turn(from.Heading, to.Heading, fraction);
            IsMoving = to.Position.X != from.Position.X || to.Position.Z != from.Position.Z;
        }
    }
}
