#nullable enable

using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;

namespace Marchland
{
    /// <summary>A frame loop for a program that has none of its own, such as a bot or a tool.</summary>
    public static class ConsoleLoop
    {
        private static readonly TimeSpan FrameTime = TimeSpan.FromSeconds(1.0 / 60);

        /// <summary>
        /// Runs <paramref name="main"/> to its end, and updates the client about 60 times a second meanwhile. Whatever
        /// it awaits, even Task.Delay, it goes on in the calling thread, so it can use the client at any point.
        /// </summary>
        /// <param name="client">The client to update.</param>
        /// <param name="main">The program. If it throws, this throws the same.</param>
        /// <param name="onFrame">Called after each update with the frame's time in seconds, as for steering.</param>
        public static void Run(MarchlandClient client, Func<Task> main, Action<float>? onFrame = null)
        {
            SynchronizationContext? previous = SynchronizationContext.Current;
            var context = new FrameContext();
            SynchronizationContext.SetSynchronizationContext(context);
            try
            {
                Task task = main();
                var frame = Stopwatch.StartNew();
                while (!task.IsCompleted)
                {
                    Thread.Sleep(Math.Max(0, (int)(FrameTime - frame.Elapsed).TotalMilliseconds));
                    float delta = (float)frame.Elapsed.TotalSeconds;
                    frame.Restart();
                    client.Update();
                    context.RunPosted();
                    onFrame?.Invoke(delta);
                }
                task.GetAwaiter().GetResult();
            }
            finally
            {
                SynchronizationContext.SetSynchronizationContext(previous);
            }
        }

        /// <summary>Collects continuations from any thread, for the loop's thread to run.</summary>
        private sealed class FrameContext : SynchronizationContext
        {
            private readonly ConcurrentQueue<(SendOrPostCallback Callback, object? State)> posted = new();

            public override void Post(SendOrPostCallback d, object? state) => posted.Enqueue((d, state));

            public override void Send(SendOrPostCallback d, object? state) =>
                throw new NotSupportedException("The frame loop only takes calls that do not wait for it.");

            public override SynchronizationContext CreateCopy() => this;

            /// <summary>Runs those that are waiting. Any that they post wait, so Task.Yield takes one frame.</summary>
            public void RunPosted()
            {
                for (int left = posted.Count; left > 0 && posted.TryDequeue(out var call); left--)
                {
                    call.Callback(call.State);
                }
            }
        }
    }
}
