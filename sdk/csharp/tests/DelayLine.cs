using System;
using System.Collections.Generic;

namespace Marchland.Tests
{
    /// <summary>One direction of a bad connection. Messages keep their order.</summary>
    internal sealed class DelayLine<T>
    {
        private readonly Queue<(double DueMs, T Message)> inFlight = new();
        private readonly Random random = new(1);
        private readonly double delayMs;
        private readonly double jitterMs;

        public DelayLine(double delayMs, double jitterMs)
        {
            this.delayMs = delayMs;
            this.jitterMs = jitterMs;
        }

        public void Send(T message, double nowMs) =>
            inFlight.Enqueue((nowMs + delayMs + jitterMs * (2 * random.NextDouble() - 1), message));

        public List<T> Receive(double nowMs)
        {
            var due = new List<T>();
            while (inFlight.Count > 0 && inFlight.Peek().DueMs <= nowMs)
            {
                due.Add(inFlight.Dequeue().Message);
            }
            return due;
        }
    }
}
