#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>
    /// The part of the view that applies what frames say about entities, and keeps them over a resume.
    /// </summary>
    internal sealed class EntityTracker
    {
        private const float UnitsPerM = 64;
        private const double StaleMs = 2000;

        private readonly ClientEvents events;
        private readonly View view;
        private readonly ServerClock clock;
        private readonly Dictionary<int, Entity> byId = new();
        private readonly Dictionary<uint, Entity> bySlot = new();

        /// <summary>The entities from before a resume that have not been announced again.</summary>
        private readonly List<Entity> stale = new();
        private double staleDeadlineMs = double.PositiveInfinity;

        /// <summary>Whether the player has come back with another id, as it does after a restart.</summary>
        private bool mayHaveRestarted;

        public EntityTracker(ClientEvents events, View view, ServerClock clock)
        {
            this.events = events;
            this.view = view;
            this.clock = clock;
            ById = new EntityDictionary(byId);
        }

        public EntityDictionary ById { get; }

        public Entity? Me { get; private set; }

        /// <summary>Whether the player's own entity has been announced since the last Entered.</summary>
        public bool IsMeAnnounced { get; private set; }

        /// <summary>Whether the last frame has given the player's own entity a pose.</summary>
        public bool HasMeMoved { get; private set; }

        public void Apply(ServerFrame frame)
        {
            HasMeMoved = false;
            ApplySteps(frame.Steps);
            foreach (uint slot in frame.Left)
            {
                Remove(InSlot(slot));
                bySlot.Remove(slot);
            }
            if (frame.Entered.Count > 0)
            {
                Announce(frame.Entered);
            }
            foreach (Update update in frame.Updates)
            {
                ApplyUpdate(InSlot(update.Slot), update);
            }
            foreach (Event entityEvent in frame.Events)
            {
                RaiseEvent(InSlot(entityEvent.Slot), entityEvent);
            }
        }

        public void Update(double elapsedMs)
        {
            if (clock.LocalMs >= staleDeadlineMs)
            {
                RemoveStale();
            }
            double playbackMs = clock.PlaybackMs;
            foreach (Entity entity in byId.Values)
            {
                entity.Interpolator.Advance(elapsedMs, playbackMs);
                entity.ShowInterpolated();
            }
        }

        /// <summary>Keeps the entities as they are for as long as there is no connection.</summary>
        public void Suspend()
        {
            IsMeAnnounced = false;
            staleDeadlineMs = double.PositiveInfinity;
            bySlot.Clear();
        }

        public void MarkAllStale()
        {
            Suspend();
            mayHaveRestarted |= Me != null && Me.Id != view.World.Id;
            stale.Clear();
            stale.AddRange(byId.Values);
        }

        public void Clear()
        {
            MarkAllStale();
            RemoveStale();
        }

        /// <summary>Stands an entity at a position, in place of its queue of poses.</summary>
        public void PlaceAt(Entity entity, Vector3 position, float heading) =>
            Place(entity, new TimedPose(view.TickTimeMs, position, heading, hasCourse: false));

        private static Vector3 PositionOf(Pose pose) => new(pose.X / UnitsPerM, pose.Y / UnitsPerM, pose.Z / UnitsPerM);

        private static uint NextNumber(List<uint> steps, ref int index) =>
            index < steps.Count ? steps[index++] : throw new InvalidDataException("the steps end inside a record");

        private static bool IsSame(Entity old, Protocol.Entity state) => state.IsPlayer
            ? old.IsPlayer && old.Name == state.Name
            : !old.IsPlayer && old.Id == state.Id && old.Template == state.Template;

        private Entity InSlot(uint slot) => bySlot.TryGetValue(slot, out Entity entity)
            ? entity
            : throw new InvalidDataException($"no entity is in slot {slot}");

        private void ApplySteps(List<uint> steps)
        {
            for (int index = 0; index < steps.Count;)
            {
                uint head = steps[index++];
                Entity entity = InSlot(head >> 2);
                Pose pose = entity.State.Pose;
                pose.X += ProtoReader.DecodeZigzag(NextNumber(steps, ref index));
                pose.Z += ProtoReader.DecodeZigzag(NextNumber(steps, ref index));
                if ((head & 1) != 0)
                {
                    pose.Y += ProtoReader.DecodeZigzag(NextNumber(steps, ref index));
                }
                if ((head & 2) != 0)
                {
                    uint turn = NextNumber(steps, ref index);
                    pose.Heading = turn % 360;
                    pose.Course = turn / 360;
                }
                MoveTo(entity, pose);
            }
        }

        private void MoveTo(Entity entity, Pose pose)
        {
            TimedPose timed = SetPose(entity, pose);
            float speedMps = entity.Build.RunSpeedMps;
            entity.Interpolator.Add(timed, IntervalTicks(entity), view.World.TickMs, clock.PlaybackMs, speedMps);
        }

        private void Place(Entity entity, TimedPose pose)
        {
            entity.Interpolator.Reset(pose, IntervalTicks(entity), view.World.TickMs, clock.PlaybackMs);
            entity.ShowInterpolated();
        }

        private TimedPose SetPose(Entity entity, Pose pose)
        {
            entity.State.Pose = pose;
            entity.ServerPosition = PositionOf(pose);
            HasMeMoved |= entity == Me;
            return new TimedPose(view.TickTimeMs, entity.ServerPosition, pose.Heading, pose.Course != 0);
        }

        private double IntervalTicks(Entity entity)
        {
            Vector3 own = Me == null ? view.World.Position : Me.ServerPosition;
            float x = entity.ServerPosition.X - own.X;
            float z = entity.ServerPosition.Z - own.Z;
            return Interpolator.IntervalTicks(MathF.Sqrt(x * x + z * z), view.World.FullRateM);
        }

        private void Announce(List<Protocol.Entity> states)
        {
            // All the old ids are given up first, since after a restart one entity's new id can be another's old one.
            var reused = new List<Entity?>(states.Count);
            foreach (Protocol.Entity state in states)
            {
                Entity? same = stale.Find(old => IsSame(old, state));
                reused.Add(TakeStale(same));
            }
            for (int index = 0; index < states.Count && mayHaveRestarted; index++)
            {
                reused[index] ??= TakeStale(NearestStaleLike(states[index]));
            }
            for (int index = 0; index < states.Count; index++)
            {
                Announce(states[index], reused[index]);
            }
        }

        /// <summary>
        /// A restart gives NPCs and objects new ids, so they can only be told by what and where they are.
        /// </summary>
        private Entity? NearestStaleLike(Protocol.Entity state) => stale
            .Where(old => !old.IsPlayer && old.Pile == null && !state.IsPlayer && state.Pile == null)
            .Where(old => old.Template == state.Template && old.Name == state.Name)
            .OrderBy(old => Vector3.Distance(old.ServerPosition, PositionOf(state.Pose)))
            .FirstOrDefault();

        private Entity? TakeStale(Entity? entity)
        {
            if (entity != null)
            {
                stale.Remove(entity);
                byId.Remove(entity.Id);
            }
            return entity;
        }

        private void Announce(Protocol.Entity state, Entity? reused)
        {
            if (byId.TryGetValue(state.Id, out Entity other))
            {
                if (!stale.Remove(other))
                {
                    throw new InvalidDataException($"entity {state.Id} is announced twice");
                }
                Remove(other);
            }
            Entity entity = reused ?? new Entity(state, clock);
            if (!bySlot.TryAdd(state.Slot, entity))
            {
                throw new InvalidDataException($"two entities are in slot {state.Slot}");
            }
            entity.State = state;
            byId.Add(state.Id, entity);
            if (state.Id == view.World.Id)
            {
                Me = entity;
                IsMeAnnounced = true;
                staleDeadlineMs = clock.LocalMs + StaleMs;
            }
            Place(entity, SetPose(entity, state.Pose));
            TrackObstacle(entity);

            if (reused == null)
            {
                events.RaiseEntityEntered(entity);
                SetProperties(entity, state.Properties, raisesEvents: false);
                return;
            }
            foreach (string name in entity.Properties.Keys)
            {
                state.Properties.TryAdd(name, "null");
            }
            SetProperties(entity, state.Properties, raisesEvents: true);
            events.RaiseEntityUpdated(entity);
        }

        private void ApplyUpdate(Entity entity, Update update)
        {
            Protocol.Entity state = entity.State;
            state.Target = update.Target ?? state.Target;
            state.Build = update.Build ?? state.Build;
            state.Vitals = update.Vitals ?? state.Vitals;
            state.Owner = update.Owner ?? state.Owner;
            state.Template = update.Template ?? state.Template;
            if (update.Pose is { } pose)
            {
                MoveTo(entity, pose);
            }
            TrackObstacle(entity);
            SetProperties(entity, update.Properties, raisesEvents: true);
            bool isOnlyMove = update
                is { Target: null, Build: null, Vitals: null, Owner: null, Template: null, Properties: { Count: 0 } };
            if (!isOnlyMove)
            {
                events.RaiseEntityUpdated(entity);
            }
        }

        private void SetProperties(Entity entity, Dictionary<string, string> changes, bool raisesEvents)
        {
            foreach (var (name, json) in changes)
            {
                JsonValue? value = View.ParseJson(json, $"the property \"{name}\"");
                entity.ParsedProperties.TryGetValue(name, out JsonValue? old);
                if (value == null)
                {
                    entity.ParsedProperties.Remove(name);
                }
                else
                {
                    entity.ParsedProperties[name] = value;
                }
                if (raisesEvents && JsonWriter.Write(old) != JsonWriter.Write(value))
                {
                    events.RaisePropertyChanged(entity, name, value);
                }
            }
        }

        private void TrackObstacle(Entity entity)
        {
            if (entity.Vitals.IsBlocking)
            {
                view.Terrain.Obstacles.Add(entity);
            }
            else
            {
                view.Terrain.Obstacles.Remove(entity);
            }
        }

        private void RaiseEvent(Entity entity, Event entityEvent)
        {
            switch (entityEvent)
            {
                case { Animation: { } animation }:
                    events.RaiseEntityAnimated(entity, animation);
                    break;
                case { Said: { } text }:
                    events.RaiseChatReceived(new ChatLine(Channel.Say, entity.Name, "", text, entity));
                    break;
                case { Swing: { } swing }:
                    events.RaiseEntitySwung(entity, swing);
                    break;
                case { Hit: { } hit }:
                    events.RaiseEntityHit(entity, hit);
                    break;
                case { Interrupted: { } }:
                    events.RaiseEntityInterrupted(entity);
                    break;
            }
        }

        private void RemoveStale()
        {
            foreach (Entity entity in stale)
            {
                Remove(entity);
            }
            stale.Clear();
            staleDeadlineMs = double.PositiveInfinity;
            mayHaveRestarted = false;
        }

        private void Remove(Entity entity)
        {
            byId.Remove(entity.Id);
            view.Terrain.Obstacles.Remove(entity);
            if (entity == Me)
            {
                Me = null;
            }
            events.RaiseEntityLeft(entity);
        }
    }
}
