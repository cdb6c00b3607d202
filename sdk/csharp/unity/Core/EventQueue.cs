#nullable enable

using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading.Tasks;

namespace Marchland
{
    /// <summary>
    /// Holds back every call into the game, events and task completions alike, until the client is between two changes
    /// of its state. So the game's code can throw, leave or join at any point without breaking the client.
    /// </summary>
    internal sealed class EventQueue
    {
        private readonly Queue<Action> calls = new();
        private readonly List<Exception> errors = new();

        public void Enqueue(Action call) => calls.Enqueue(call);

        public void Complete(TaskCompletionSource<Result> task, Result result) => Enqueue(() => task.SetResult(result));

        /// <summary>Returns a task for a result that is known already. It completes in turn, like any other.</summary>
        public Task<Result> Answer(Result result)
        {
            var task = new TaskCompletionSource<Result>();
            Complete(task, result);
            return task.Task;
        }

        // An event's listeners are looked up when its turn comes, so one that has been removed by then is not called.
        public void Raise(Func<Action?> listeners) => Raise(listeners, listener => listener());

        public void Raise<T>(Func<Action<T>?> listeners, T value) => Raise(listeners, listener => listener(value));

        public void Raise<T1, T2>(Func<Action<T1, T2>?> listeners, T1 first, T2 second) =>
            Raise(listeners, listener => listener(first, second));

        public void Raise<T1, T2, T3>(Func<Action<T1, T2, T3>?> listeners, T1 first, T2 second, T3 third) =>
            Raise(listeners, listener => listener(first, second, third));

        /// <summary>
        /// Makes the calls that are waiting. Those that they add wait for the next time, or a game that repeats a
        /// request until it works could keep this from returning.
        /// </summary>
        public void Dispatch()
        {
            for (int left = calls.Count; left > 0; left--)
            {
                try
                {
                    calls.Dequeue()();
                }
                catch (Exception error)
                {
                    errors.Add(error);
                }
            }
        }

        /// <summary>Throws whatever the game's code has thrown since the last time.</summary>
        public void ThrowErrors()
        {
            if (errors.Count > 0)
            {
                Exception error = errors.Count == 1 ? errors[0] : new AggregateException(errors);
                errors.Clear();
                ExceptionDispatchInfo.Capture(error).Throw();
            }
        }

        private void Raise<TListener>(Func<TListener?> listeners, Action<TListener> call) where TListener : Delegate =>
            Enqueue(() => CallEach(listeners(), call));

        private void CallEach<TListener>(TListener? listeners, Action<TListener> call) where TListener : Delegate
        {
            foreach (Delegate listener in listeners?.GetInvocationList() ?? Array.Empty<Delegate>())
            {
                try
                {
                    call((TListener)listener);
                }
                catch (Exception error)
                {
                    errors.Add(error);
                }
            }
        }
    }
}
