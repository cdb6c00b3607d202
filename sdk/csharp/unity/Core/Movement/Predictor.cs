#nullable enable

using System;
using System.Collections.Generic;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>Moves the player at once, sends the moves as numbered inputs, and reconciles with the server.</summary>
    internal sealed class Predictor
    {
        private const double MaxMoveMs = 250;
        private const double StopAfterMs = 250;
        private const double MaxUnacknowledgedMs = 3000;
        private const float RoundingM = 0.02f;
        private const double SmoothingMs = 100;

        /// <summary>A smoothing offset below this is dropped, so that the player comes to rest exactly.</summary>
        private const float NegligibleOffsetM = 0.0005f;

        private readonly ClientEvents events;
        private readonly View view;
        private readonly Link link;
        private readonly List<SentInput> unacknowledged = new(64);

        private bool isPredicting;

        /// <summary>Whether the player has moved since the last input that stops.</summary>
        private bool isRunning;
        private double lastMoveMs;
        private float heading;

        /// <summary>The predicted position, with the pending input.</summary>
        private Vector3 position;

        /// <summary>The position that was predicted for the last acknowledged input.</summary>
        private Vector3 acknowledgedPosition;

        /// <summary>The position shown minus the predicted one. It takes up each jump, and then shrinks.</summary>
        private Vector3 smoothingOffset;

        // The pending input is the movement that has been shown and not yet sent.
        private Vector3 pendingOffset;
        private double pendingMs;

        public Predictor(ClientEvents events, View view, Link link)
        {
            this.events = events;
            this.view = view;
            this.link = link;
        }

        /// <summary>The number of the last input sent.</summary>
        public uint LastNumber { get; set; }

        /// <summary>
        /// Moves the player for one frame. <paramref name="direction"/> is horizontal, and at most 1 long.
        /// </summary>
        public void Move(Entity me, Vector3 direction, double deltaMs, float? facing, double nowMs)
        {
            if (direction == Vector3.Zero || me.Build.RunSpeedMps <= 0 || me.Vitals.IsDead)
            {
                Stop();
                Show(me);
                return;
            }
            if (!isPredicting)
            {
                Start(me);
            }
            lastMoveMs = nowMs;
            heading = facing is { } degrees ? Headings.Normalize(degrees) : Headings.Of(direction);

            double tickMs = view.World.TickMs;
            double leftMs = Math.Clamp(deltaMs, 0, MaxMoveMs);
            while (leftMs > 0)
            {
                if (UnacknowledgedMs() >= MaxUnacknowledgedMs)
                {
                    Stop();
                    break;
                }
                // The frame is cut where the input holds exactly one tick, so that observers see an even speed.
                bool fillsInput = leftMs >= tickMs - pendingMs;
                double partMs = fillsInput ? tickMs - pendingMs : leftMs;
                Step(direction * (float)(me.Build.RunSpeedMps * partMs / 1000), partMs);
                leftMs -= partMs;
                if (fillsInput)
                {
                    SendInput(stops: false);
                }
            }
            FinishIfIdle(me);
            Show(me);
        }

        /// <summary>Sends any movement that has been shown, so that the server sees it before a request.</summary>
        public void Flush()
        {
            if (pendingMs > 0)
            {
                SendInput(stops: false);
            }
        }

        /// <summary>Tells the server that the player stands still, if it was running.</summary>
        public void Stop()
        {
            if (isRunning)
            {
                isRunning = false;
                SendInput(stops: true);
            }
        }

        /// <summary>Drops all inputs and the smoothing offset, as after a teleport.</summary>
        public void Reset()
        {
            isPredicting = false;
            isRunning = false;
            unacknowledged.Clear();
            pendingOffset = Vector3.Zero;
            pendingMs = 0;
            smoothingOffset = Vector3.Zero;
        }

        /// <summary>Drops all inputs and leaves the player where it is shown, since the connection has ended.</summary>
        public void Suspend()
        {
            Reset();
            if (view.Me is { } me)
            {
                view.Entities.PlaceAt(me, me.Position, me.Heading);
            }
        }

        /// <summary>
        /// Compares the prediction with a frame that acknowledges an input or changes the player's pose.
        /// </summary>
        public void Reconcile(Entity me, uint? acknowledgedInput)
        {
            if (!isPredicting)
            {
                return;
            }
            if (acknowledgedInput is { } number)
            {
                Acknowledge(number);
            }
            Vector3 difference = me.ServerPosition - acknowledgedPosition;
            bool isOnOtherLayer = Math.Abs(difference.Y) > view.Map.CellM / 2;
            if (Horizontal(difference).Length() > RoundingM || isOnOtherLayer)
            {
                Replay(me.ServerPosition);
            }
            FinishIfIdle(me);
            Show(me);
        }

        public void Update(double nowMs, double elapsedMs)
        {
            if (nowMs - lastMoveMs >= StopAfterMs)
            {
                Stop();
            }
            smoothingOffset *= (float)Math.Exp(-elapsedMs / SmoothingMs);
            if (smoothingOffset.Length() < NegligibleOffsetM)
            {
                smoothingOffset = Vector3.Zero;
            }
            if (view.Me is { } me)
            {
                Show(me);
            }
        }

        private static Vector3 Horizontal(Vector3 vector) => new(vector.X, 0, vector.Z);

        private void Start(Entity me)
        {
            isPredicting = true;
            position = me.ServerPosition;
            acknowledgedPosition = position;
            smoothingOffset = me.Position - position;
        }

        /// <summary>Hands the player back to its interpolator, once the server has applied everything.</summary>
        private void FinishIfIdle(Entity me)
        {
            if (!isRunning && unacknowledged.Count == 0)
            {
                isPredicting = false;
                smoothingOffset += position - me.ServerPosition;
                // The heading is the server's, since a Turn may have followed the last input.
                view.Entities.PlaceAt(me, me.ServerPosition, me.State.Pose.Heading);
            }
        }

        private void Step(Vector3 offset, double durationMs)
        {
            Vector3 next = view.Terrain.Slide(position, offset);
            smoothingOffset.Y += position.Y - next.Y;
            pendingOffset += Horizontal(next - position);
            pendingMs += durationMs;
            position = next;
            isRunning = true;
        }

        private void SendInput(bool stops)
        {
            LastNumber = unchecked(LastNumber + 1);
            var input = new MoveInput
            {
                Number = LastNumber,
                Offset = pendingOffset,
                Heading = heading,
                Stops = stops,
                LastReceivedTick = view.Tick,
            };
            link.Send(new ClientMessage { MoveInput = input });
            unacknowledged.Add(new SentInput(LastNumber, pendingOffset, pendingMs, position));
            pendingOffset = Vector3.Zero;
            pendingMs = 0;
        }

        private double UnacknowledgedMs()
        {
            double totalMs = 0;
            foreach (SentInput input in unacknowledged)
            {
                totalMs += input.DurationMs;
            }
            return totalMs;
        }

        /// <summary>Forgets the inputs up to this one. A number from before a teleport matches none.</summary>
        private void Acknowledge(uint number)
        {
            for (int index = 0; index < unacknowledged.Count; index++)
            {
                if (unacknowledged[index].Number == number)
                {
                    acknowledgedPosition = unacknowledged[index].Position;
                    unacknowledged.RemoveRange(0, index + 1);
                    return;
                }
            }
        }

        /// <summary>Slides the inputs that the server has yet to apply again, from where it has the player.</summary>
        private void Replay(Vector3 serverPosition)
        {
            acknowledgedPosition = serverPosition;
            Vector3 sentPosition = serverPosition;
            for (int index = 0; index < unacknowledged.Count; index++)
            {
                SentInput input = unacknowledged[index];
                sentPosition = view.Terrain.Slide(sentPosition, input.Offset);
                unacknowledged[index] = new SentInput(input.Number, input.Offset, input.DurationMs, sentPosition);
            }
            Vector3 corrected = view.Terrain.Slide(sentPosition, pendingOffset);
            pendingOffset = Horizontal(corrected - sentPosition);
            smoothingOffset += position - corrected;
            events.RaiseCorrected(Vector3.Distance(position, corrected));
            position = corrected;
        }

        private void Show(Entity me)
        {
            if (isPredicting)
            {
                me.Show(position + smoothingOffset, heading, isRunning);
            }
            else
            {
                Interpolator interpolator = me.Interpolator;
                me.Show(interpolator.Position + smoothingOffset, interpolator.Heading, interpolator.IsMoving);
            }
        }

        /// <summary>An input that is on its way, and the position that it led to.</summary>
        private readonly struct SentInput
        {
            public readonly uint Number;
            public readonly Vector3 Offset;
            public readonly double DurationMs;
            public readonly Vector3 Position;

            public SentInput(uint number, Vector3 offset, double durationMs, Vector3 position)
            {
                Number = number;
                Offset = offset;
                DurationMs = durationMs;
                Position = position;
            }
        }
    }
}
