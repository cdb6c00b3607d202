#nullable enable

using System;

namespace Marchland
{
    /// <summary>Estimates the world's clock from when frames arrive, and the time that can safely be shown.</summary>
    internal sealed class ServerClock
    {
        private const int MaxSamples = 50;

        /// <summary>A frame that is later than this is a stall, which is not worth delaying everything for.</summary>
        private const double MaxJitterMs = 400;

        /// <summary>Each sample is a local time of arrival minus the server's time.</summary>
        private readonly double[] samples = new double[MaxSamples];
        private int count;
        private int next;
        private double least;
        private double greatest;

        /// <summary>The local time of the current frame of the game.</summary>
        public double LocalMs { get; set; }

        /// <summary>The world's clock, as the quickest recent frame gives it. It is 0 before any sample.</summary>
        public double ClockMs => count == 0 ? 0 : LocalMs - least;

        /// <summary>The time on the world's clock up to which every frame has normally arrived.</summary>
        public double PlaybackMs => LocalMs - Math.Min(greatest, least + MaxJitterMs);

        public double TimeUntilMs(ulong endMs) => Math.Max(0, endMs - ClockMs);

        /// <summary>Notes that a message from <paramref name="serverMs"/> has arrived now.</summary>
        public void AddSample(double serverMs)
        {
            samples[next] = LocalMs - serverMs;
            next = (next + 1) % MaxSamples;
            count = Math.Min(count + 1, MaxSamples);
            least = samples[0];
            greatest = samples[0];
            for (int index = 1; index < count; index++)
            {
                least = Math.Min(least, samples[index]);
                greatest = Math.Max(greatest, samples[index]);
            }
        }

        public void Clear()
        {
            count = 0;
            next = 0;
        }
    }
}
