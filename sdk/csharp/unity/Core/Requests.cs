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
        private readonly SortedDictionary<uint, TaskCompletionSource<Result>> pending = new();

        /// <summary>
        /// The unanswered offers and cancellations. Their <c>done</c> is for a trade, and makes none.
        /// </summary>
        private readonly HashSet<uint> tradeChanges = new();

        public Requests(ClientEvents events)
        {
            this.events = events;
        }

        /// <summary>The last id used.</summary>
        public uint LastId { get; set; }

        /// <summary>The id for the next request. 0 is skipped, since it stands for no request.</summary>
        public uint NextId => LastId == uint.MaxValue ? 1 : LastId + 1;

        /// <summary>Takes a message that has <see cref="NextId"/>, and returns the task for its answer.</summary>
        public Task<Result> Begin(in ClientMessage message)
        {
            LastId = message.RequestId;
            if (message.Offer != null || message.CancelTrade != null)
            {
                tradeChanges.Add(LastId);
            }
            var task = new TaskCompletionSource<Result>();
            pending[LastId] = task;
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

        /// <summary>Fails all the pending requests, since their connection has ended.</summary>
        public void FailPending()
        {
            foreach (TaskCompletionSource<Result> task in pending.Values)
            {
                events.Queue.Complete(task, Result.OutcomeUnknown());
            }
            pending.Clear();
            tradeChanges.Clear();
        }

        private bool TryComplete(uint id, Result result)
        {
            if (!pending.Remove(id, out TaskCompletionSource<Result> task))
            {
                return false;
            }
            events.Queue.Complete(task, result);
            return true;
        }
    }
}
