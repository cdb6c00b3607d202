#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using System.Threading.Tasks;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>
    /// A game's connection to a Marchland server, and its view of the world. Call <see cref="Update"/> once a frame.
    /// Every event is raised, and every task completes, inside that call. Use a client from one thread only.
    /// </summary>
    public sealed partial class MarchlandClient : ClientEvents, IDisposable
    {
        private readonly Func<double> localClock;
        private readonly ServerClock clock = new();
        private readonly ServerFrame frame = new();
        private readonly Link link;
        private readonly View view;
        private bool isUpdating;
        private bool isDisposed;

        /// <summary>Makes a client that is not connected.</summary>
        public MarchlandClient(ClientOptions? options = null)
        {
            options ??= new ClientOptions();
            localClock = options.Clock;
            clock.LocalMs = localClock();
            link = new Link(this, options);
            view = new View(this, clock);
            Requests = new Requests(this);
            Predictor = new Predictor(this, view, link);
            link.ConnectionEnded += HandleConnectionEnded;
            link.SessionEnded += view.Clear;
        }

        /// <summary>Where guests' secrets are kept. Set it before <see cref="Join"/>.</summary>
        public ISecretStore SecretStore { get; set; } = new FileSecretStore();

        /// <summary>Where the client is in its session.</summary>
        public ClientState State => link.State;

        /// <summary>What logs this account in again, as <see cref="JoinOptions.Secret"/>. Never log it.</summary>
        public string Secret => link.Secret;

        /// <summary>
        /// The token that a resume logs in with. Replace it before it expires. A session that began without a token
        /// ignores it.
        /// </summary>
        public string Token
        {
            get => link.Token;
            set => link.Token = value;
        }

        /// <summary>The player's own entity, or null outside the world.</summary>
        public Entity? Me => view.Me;

        /// <summary>All the entities in view, the player's own among them.</summary>
        public EntityDictionary Entities => view.Entities.ById;

        /// <summary>The account and its characters.</summary>
        public Account Account => view.Account;

        /// <summary>The world's rules.</summary>
        public Entered World => view.World;

        /// <summary>The map that the player is on.</summary>
        public Map Map => view.Map;

        /// <summary>The key of the instance that the player is in. It is empty in the open world.</summary>
        public string Instance => view.Instance;

        /// <summary>All the player's items, worn ones included.</summary>
        public Bag Bag => view.Bag;

        /// <summary>The player's experience, stats and abilities.</summary>
        public Sheet Sheet => view.Sheet;

        /// <summary>The player's party, which has no members if there is none.</summary>
        public Party Party => view.Party;

        /// <summary>The player's trade, and who wants one.</summary>
        public Trading Trade => view.Trade;

        /// <summary>What an NPC is asking the player.</summary>
        public Dialogue Dialogue => view.Dialogue;

        /// <summary>The open windows by name.</summary>
        public IReadOnlyDictionary<string, Window> Windows => view.Windows;

        /// <summary>Whether the player can chat on each joined channel, by its name.</summary>
        public IReadOnlyDictionary<string, bool> Channels => view.Channels.CanChat;

        /// <summary>All the world's items, abilities and effects.</summary>
        public Catalog Catalog => view.Catalog;

        /// <summary>The ground round the player.</summary>
        public Terrain Terrain => view.Terrain;

        /// <summary>The world's clock, as of the last <see cref="Update"/>.</summary>
        public double ClockMs => clock.ClockMs;

        /// <summary>The time that the last ping took, or 0 outside a session.</summary>
        public double RoundTripMs => link.RoundTripMs;

        internal Requests Requests { get; }

        internal Predictor Predictor { get; }

        /// <summary>The time until an ability's <see cref="Ability.CooldownGroup"/> is ready, or 0.</summary>
        public double CooldownLeftMs(string group) =>
            view.Cooldowns.ReadyMs.TryGetValue(group, out ulong readyMs) ? clock.TimeUntilMs(readyMs) : 0;

        /// <summary>
        /// Logs in. It completes once the player is in the world, or in the lobby if it asks for that.
        /// </summary>
        /// <param name="url">Like ws://host:8080/ws, wss://host/ws, tcp://host:7777 or tls://host:7777.</param>
        /// <param name="options">Who logs in, and how.</param>
        public Task<Result> Join(string url, JoinOptions options) => isDisposed
            ? throw new ObjectDisposedException(nameof(MarchlandClient))
            : link.Join(url, options, SecretStore, localClock());

        /// <summary>From the lobby: enters the world as one of the account's characters, or as a new one.</summary>
        public Task<Result> Play(string name, PlayOptions? options = null)
        {
            options ??= new PlayOptions();
            var play = new Play { Name = name, Class = options.Class ?? "" };
            play.Appearance.SetAll(options.Appearance);
            return RejectNull(name, nameof(name)) ?? link.Play(play, localClock());
        }

        /// <summary>Logs out and empties the view. The events for that follow in <see cref="Update"/>.</summary>
        public void Leave()
        {
            Predictor.Stop();
            link.Leave();
        }

        /// <summary>
        /// Steers the player for one frame. Its position changes in this very call, and the server checks the move.
        /// </summary>
        /// <param name="direction">
        /// The way to go. Shorter than 1 is slower, zero stands still, and Y is ignored.
        /// </param>
        /// <param name="delta">The frame's time in seconds, kept from 0 to 0.25.</param>
        /// <param name="heading">
        /// The way to face while moving, in degrees. Without it, that is the way of travel.
        /// </param>
        /// <exception cref="ArgumentException">A number is not finite.</exception>
        public void Move(Vector3 direction, float delta, float? heading = null)
        {
            direction.Y = 0;
            float length = direction.Length();
            if (!float.IsFinite(length) || !float.IsFinite(delta) || !float.IsFinite(heading ?? 0))
            {
                throw new ArgumentException($"Move needs finite numbers, and has {direction}, {delta} and {heading}.");
            }
            if (State == ClientState.Playing && Me is { } me)
            {
                Predictor.Move(me, direction / Math.Max(1, length), delta * 1000.0, heading, localClock());
            }
        }

        /// <summary>
        /// Applies what the server has sent, raises events, completes tasks, and moves every entity for this frame.
        /// If a listener throws, the work is still finished, and then this throws the listener's exception.
        /// </summary>
        /// <exception cref="InvalidOperationException">
        /// It is called from a listener, or after an await in one.
        /// </exception>
        public void Update()
        {
            if (isUpdating)
            {
                throw new InvalidOperationException("Update was called from inside Update, by a listener or a task.");
            }
            isUpdating = true;
            try
            {
                double nowMs = localClock();
                double elapsedMs = nowMs - clock.LocalMs;
                clock.LocalMs = nowMs;
                // Each frame's events are raised before the next frame is applied, so listeners see every state.
                while (TryReceiveFrame(nowMs))
                {
                    Queue.Dispatch();
                }
                link.UpdateTimers(nowMs);
                view.Entities.Update(elapsedMs);
                Predictor.Update(nowMs, elapsedMs);
                Queue.Dispatch();
                if (isDisposed)
                {
                    // A listener may have disposed of the client just now, and no other Update will come.
                    Queue.Dispatch();
                }
            }
            finally
            {
                isUpdating = false;
            }
            Queue.ThrowErrors();
        }

        /// <summary>Leaves, and runs a last <see cref="Update"/> so that no task is left waiting.</summary>
        public void Dispose()
        {
            isDisposed = true;
            Leave();
            if (!isUpdating)
            {
                Update();
            }
        }

        private bool TryReceiveFrame(double nowMs)
        {
            try
            {
                if (!link.TryReceive(frame))
                {
                    return false;
                }
                ApplyFrame(nowMs);
            }
            catch (InvalidDataException error)
            {
                link.Close(Result.Unreadable(error.Message), isFinal: true);
            }
            return true;
        }

        private void ApplyFrame(double nowMs)
        {
            foreach (Notice notice in frame.Notices)
            {
                view.HandleNotice(notice);
                Requests.HandleNotice(notice);
                link.HandleNotice(notice, nowMs);
                if (!link.HasConnection)
                {
                    return;
                }
                if (notice.Teleported != null || notice.Entered != null)
                {
                    Predictor.Reset();
                }
            }
            view.HandleFrame(frame);
            if (Me is { } me && (view.Entities.HasMeMoved || frame.AcknowledgedInput != null))
            {
                Predictor.Reconcile(me, frame.AcknowledgedInput);
            }
            if (State != ClientState.Playing && view.IsComplete)
            {
                link.CompleteLogin(ClientState.Playing);
            }
        }

        private void HandleConnectionEnded()
        {
            Requests.FailPending();
            Predictor.Suspend();
            view.Entities.Suspend();
        }
    }
}
