#nullable enable

using System.Collections.Generic;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>
    /// A player, an NPC, an object or a pile of items in view. It stays the same object over a resume.
    /// </summary>
    public sealed class Entity
    {
        private readonly ServerClock clock;

        internal Entity(Protocol.Entity state, ServerClock clock)
        {
            State = state;
            this.clock = clock;
        }

        /// <summary>Its key in <see cref="MarchlandClient.Entities"/>. A player's can change over a resume.</summary>
        public int Id => State.Id;

        /// <summary>Its name. Show it as plain text.</summary>
        public string Name => State.Name;

        /// <summary>What is shown with the name. It is often empty.</summary>
        public string Title => State.Title;

        /// <summary>The id of its class, NPC template, object or item.</summary>
        public string Template => State.Template;

        /// <summary>The id of its race, which may be empty.</summary>
        public string Race => State.Race;

        /// <summary>What to draw, under the names that the world gives the parts.</summary>
        public IReadOnlyDictionary<string, int> Appearance => State.Appearance;

        /// <summary>False for an NPC, an object or a pile.</summary>
        public bool IsPlayer => State.IsPlayer;

        /// <summary>True for an object, such as a chest or a door.</summary>
        public bool IsObject => State.IsObject;

        /// <summary>True for an NPC that players can fight.</summary>
        public bool IsAttackable => State.IsAttackable;

        /// <summary>True for an NPC or an object that answers <see cref="MarchlandClient.Talk"/>.</summary>
        public bool Talks => State.Talks;

        /// <summary>The stack, if the entity is a pile of items on the ground.</summary>
        public Stack? Pile => State.Pile;

        /// <summary>Where to draw it in this frame, in metres with Y up.</summary>
        public Vector3 Position { get; private set; }

        /// <summary>The way that it faces in this frame, in degrees: 0 along +Z, and 90 along +X.</summary>
        public float Heading { get; private set; }

        /// <summary>Whether to draw it as moving in this frame.</summary>
        public bool IsMoving { get; private set; }

        /// <summary>The latest position that the server has sent.</summary>
        public Vector3 ServerPosition { get; internal set; }

        /// <summary>The zone that runs it.</summary>
        public Zone Zone => State.Owner;

        /// <summary>The radius of its body.</summary>
        public float RadiusM => State.RadiusM;

        /// <summary>The height of its body.</summary>
        public float HeightM => State.HeightM;

        /// <summary>An object's footprint along X and Z.</summary>
        public Vector3 Size => State.Size;

        /// <summary>The id of the entity that it has selected, or 0.</summary>
        public int Target => State.Target;

        /// <summary>What gear, levels and effects change.</summary>
        public Build Build => State.Build;

        /// <summary>How it is faring.</summary>
        public Vitals Vitals => State.Vitals;

        /// <summary>The properties that the world's scripts have given it.</summary>
        public IReadOnlyDictionary<string, JsonValue> Properties => ParsedProperties;

        /// <summary>
        /// The entity as the server announced it, with every change since then but those of properties.
        /// </summary>
        internal Protocol.Entity State { get; set; }

        internal Dictionary<string, JsonValue> ParsedProperties { get; } = new();

        internal Interpolator Interpolator { get; } = new();

        /// <summary>The time left on the cast in its <see cref="Vitals"/>, or 0.</summary>
        public double CastLeftMs() => clock.TimeUntilMs(Vitals.Cast?.EndsMs ?? 0);

        /// <summary>The time left on the effect with this id, or 0.</summary>
        public double EffectLeftMs(string id)
        {
            foreach (ActiveEffect effect in Vitals.EffectDetails)
            {
                if (effect.Id == id)
                {
                    return clock.TimeUntilMs(effect.EndsMs);
                }
            }
            return 0;
        }

        /// <summary>Its name and id.</summary>
        public override string ToString() => $"{Name} ({Id})";

        internal void Show(Vector3 position, float heading, bool isMoving)
        {
            Position = position;
            Heading = heading;
            IsMoving = isMoving;
        }

        internal void ShowInterpolated() => Show(Interpolator.Position, Interpolator.Heading, Interpolator.IsMoving);
    }
}
