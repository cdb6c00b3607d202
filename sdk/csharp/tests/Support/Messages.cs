using System;
using System.Linq;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland.Tests
{
    /// <summary>Builds what a server would send.</summary>
    internal static class Messages
    {
        public const int TickMs = 100;
        public const float RunSpeedMps = 5;
        public const int AdaId = 7;

        public static readonly Vector3 Start = new(16, 0, 16);

        public static Map Yard => new() { Id = "yard", Max = new Vector3(32, 0, 32), CellM = 1 };

        public static ServerFrame Frame(params Notice[] notices)
        {
            var frame = new ServerFrame();
            frame.Notices.AddRange(notices);
            return frame;
        }

        public static Notice Account(AccountKind kind = AccountKind.Guest, string secret = "", uint revision = 1) =>
            new() { Account = new Account { Name = "Ada", Kind = kind, Secret = secret, Revision = revision } };

        public static Notice GuestWith(params string[] characters)
        {
            Notice notice = Account();
            notice.Account!.Characters.AddRange(characters.Select(name => new Character { Name = name }));
            return notice;
        }

        public static Notice Accepted(string name = "Ada") => new() { Accepted = new Accepted { Name = name } };

        public static Notice Entered(int id, Vector3 position, double clockMs, float fullRateM = 0) => new()
        {
            Entered = new Entered
            {
                Id = id,
                Map = Yard,
                Position = position,
                TickMs = TickMs,
                IdleTimeoutS = 30,
                ClockMs = (ulong)clockMs,
                FullRateM = fullRateM,
            },
        };

        public static Notice EmptyCatalog() => new() { Catalog = new Protocol.Catalog { IsLast = true } };

        public static Notice Done(uint requestId, RefusedAction action = RefusedAction.Chat) =>
            new() { Done = action, RequestId = requestId };

        public static Notice Refusal(uint requestId, RefusedReason reason) =>
            new() { Refused = new Refused { Reason = reason, Detail = "no" }, RequestId = requestId };

        public static Notice LoginRefusal(LoginRefusedReason reason) =>
            new() { LoginRefused = new LoginRefused { Reason = reason, Detail = "no" } };

        public static Notice Goodbye(GoodbyeReason reason, uint version = 0) =>
            new() { Goodbye = new Goodbye { Reason = reason, Detail = "bye", Version = version } };

        /// <summary>
        /// One tile of level ground, with these rows drawn from its corner. Each row is one more metre along Z.
        /// A "#" is a wall, and a digit is a height. A walker climbs one metre at most.
        /// </summary>
        public static Protocol.Terrain Ground(params string[] rows)
        {
            var tile = new TerrainTile();
            for (int cell = 0; cell < 32 * 32; cell++)
            {
                char letter = rows.ElementAtOrDefault(cell / 32)?.ElementAtOrDefault(cell % 32) ?? '.';
                tile.Heights.Add(letter == '#' ? short.MinValue : char.IsDigit(letter) ? letter - '0' : 0);
            }
            return new Protocol.Terrain { IsReset = true, MaxStep = 1, Added = { tile } };
        }

        public static Pose PoseAt(Vector3 position, bool isMoving = false, uint heading = 0) => new()
        {
            X = (int)MathF.Round(position.X * 64),
            Y = (int)MathF.Round(position.Y * 64),
            Z = (int)MathF.Round(position.Z * 64),
            Heading = heading,
            Course = isMoving ? 1u : 0u,
        };

        public static Protocol.Entity Npc(uint slot, int id, string name, Vector3 position = default) => new()
        {
            Slot = slot,
            Id = id,
            Name = name,
            Template = name.ToLowerInvariant(),
            Pose = PoseAt(position),
            Build = new Build { RunSpeedMps = RunSpeedMps },
        };

        public static Protocol.Entity Player(uint slot, int id, string name, Vector3 position = default)
        {
            Protocol.Entity player = Npc(slot, id, name, position);
            player.IsPlayer = true;
            return player;
        }

        /// <summary>Adds the record that takes the entity in a slot from one pose to another.</summary>
        public static void AddStep(ServerFrame frame, uint slot, Pose from, Pose to)
        {
            bool climbs = from.Y != to.Y;
            bool turns = from.Heading != to.Heading || from.Course != to.Course;
            frame.Steps.Add((slot << 2) | (climbs ? 1u : 0u) | (turns ? 2u : 0u));
            frame.Steps.Add(ProtoWriter.EncodeZigzag(to.X - from.X));
            frame.Steps.Add(ProtoWriter.EncodeZigzag(to.Z - from.Z));
            if (climbs)
            {
                frame.Steps.Add(ProtoWriter.EncodeZigzag(to.Y - from.Y));
            }
            if (turns)
            {
                frame.Steps.Add(to.Course * 360 + to.Heading);
            }
        }
    }
}
