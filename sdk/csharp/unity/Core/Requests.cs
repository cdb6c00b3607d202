#nullable enable

using System.Collections.Generic;
using System.Threading.Tasks;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>Numbers requests, and completes each with its answer.</summary>
    internal sealed class Requests
    {
        private readonly ClientEvents events;
        private readonly SortedDictionary<uint, TaskCompletionSource<Result>> waiting = new();

        /// <summary>
        /// The unanswered offers and cancellations. Their <c>done</c> is for a trade, and makes none.
        /// </summary>
        private readonly HashSet<uint> tradeChanges = new();

        public Requests(ClientEvents events)
        {
            this.events = events;
        }

        /// <summary>
        /// The last id used. It outlives connections, since an old request's answer can come on a new one.
        /// </summary>
        public uint LastId { get; set; }

        /// <summary>Gives the message an id, and returns the task that its answer will complete.</summary>
        public Task<Result> Begin(ref ClientMessage message)
        {
            LastId = LastId == uint.MaxValue ? 1 : LastId + 1;
            message.RequestId = LastId;
            if (message.Offer != null || message.CancelTrade != null)
            {
                tradeChanges.Add(LastId);
            }
            var task = new TaskCompletionSource<Result>();
            waiting[LastId] = task;
            return task.Task;
        }

        public void HandleNotice(Notice notice)
        {
            bool isTradeChange = tradeChanges.Remove(notice.RequestId);
            if (notice.Done is { } action)
            {
                if (action == RefusedAction.Trade && !isTradeChange)
                {
                    events.RaiseTradeCompleted();
                }
                TryComplete(notice.RequestId, Result.Success);
            }
            else if (notice.Refused is { } refused)
            {
                var result = Result.Failure(Codec.NameOf(refused.Reason), refused.Detail);
                if (!TryComplete(notice.RequestId, result))
                {
                    events.RaiseRefused(result);
                }
            }
        }

        /// <summary>Completes all the requests that are waiting, since their connection has ended.</summary>
        public void CutOff()
        {
            foreach (TaskCompletionSource<Result> task in waiting.Values)
            {
                events.Queue.Complete(task, Result.CutOff());
            }
            waiting.Clear();
        }

        private bool TryComplete(uint id, Result result)
        {
            if (!waiting.Remove(id, out TaskCompletionSource<Result> task))
            {
                return false;
            }
            events.Queue.Complete(task, result);
            return true;
        }
    }
}
