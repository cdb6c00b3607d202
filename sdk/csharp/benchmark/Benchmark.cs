using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using Marchland.Tests;

namespace Marchland.Benchmarks
{
    /// <summary>
    /// Measures what 500 moving entities cost a game in each frame, at 10 ticks and 60 frames a second.
    /// </summary>
    internal static class Benchmark
    {
        private const int Entities = 500;
        private const int WarmUpFrames = 60 * 60;
        private const int Frames = 10 * 60 * 60;
        private const double TargetMs = 0.3;

        private static int Main()
        {
            var crowd = new Crowd(Entities);
            for (int frame = 0; frame < WarmUpFrames; frame++)
            {
                Measure(crowd);
            }
            var samples = Enumerable.Range(0, Frames).Select(_ => Measure(crowd)).ToArray();
            if (crowd.Client.State != ClientState.Playing || crowd.Client.Entities.Count != Entities + 1)
            {
                throw new InvalidOperationException("The client has lost its view, so the figures mean nothing.");
            }

            double meanMs = samples.Average(sample => sample.Ms);
            double tickMeanMs = samples.Where(sample => sample.IsTick).Average(sample => sample.Ms);
            double p99Ms = samples.Select(sample => sample.Ms).OrderBy(ms => ms).ElementAt(Frames * 99 / 100);
            long bytes = samples.Sum(sample => sample.Bytes);
            string runtime = RuntimeInformation.FrameworkDescription.Split(" (")[0];
            Console.WriteLine($"{runtime}: {Entities} moving entities, {Frames} frames");
            Console.WriteLine(FormattableString.Invariant(
                $"  mean {meanMs:F4} ms, frames with a tick {tickMeanMs:F4} ms, 99th percentile {p99Ms:F4} ms"));
            Console.WriteLine($"  {bytes} bytes allocated in all");
            return tickMeanMs <= TargetMs && bytes == 0 ? 0 : 1;
        }

        private static (double Ms, long Bytes, bool IsTick) Measure(Crowd crowd)
        {
            bool isTick = crowd.Prepare();
            long bytesBefore = GC.GetAllocatedBytesForCurrentThread();
            long start = Stopwatch.GetTimestamp();
            crowd.RunFrame();
            double ms = (Stopwatch.GetTimestamp() - start) * 1000.0 / Stopwatch.Frequency;
            return (ms, GC.GetAllocatedBytesForCurrentThread() - bytesBefore, isTick);
        }
    }
}
