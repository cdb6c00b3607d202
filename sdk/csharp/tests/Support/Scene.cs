using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Threading.Tasks;
using Marchland.Protocol;

namespace Marchland.Tests
{
    /// <summary>A client on virtual time, whose server is played by the test. The player is Ada, in slot 0.</summary>
    internal sealed class Scene
    {
        public const string Url = "ws://game.test/ws";
        public const double FrameMs = 1000.0 / 60;
        public const float FrameS = (float)(FrameMs / 1000);

        /// <summary>The world's clock is ahead of the local one by this much.</summary>
        private const double WorldAheadMs = 5_000_000;

        public Scene()
        {
            var options = new ClientOptions { Clock = () => NowMs, Connect = Connect, Random = new Random(1) };
            Client = new MarchlandClient(options) { SecretStore = Secrets };
            Client.StateChanged += state => Events.Add($"state {state}");
            Client.Disconnected += result => Events.Add($"disconnected {result.Reason}");
            Client.Refused += result => Events.Add($"refused {result.Reason}");
            Client.EntityEntered += entity => Events.Add($"entered {entity.Name}");
            Client.EntityLeft += entity => Events.Add($"left {entity.Name}");
            Client.EntityUpdated += entity => Events.Add($"updated {entity.Name}");
            Client.PropertyChanged += (entity, name, value) => Events.Add($"{entity.Name}.{name} = {value}");
            Client.Corrected += Corrections.Add;
        }

        public MarchlandClient Client { get; }

        public MemorySecretStore Secrets { get; } = new();

        public List<FakeTransport> Connections { get; } = new();

        public List<string> Events { get; } = new();

        public List<float> Corrections { get; } = new();

        public double NowMs { get; set; }

        public double WorldMs => NowMs + WorldAheadMs;

        public ulong Tick => (ulong)(WorldMs / Messages.TickMs);

        public FakeTransport Connection => Connections[^1];

        public ClientMessage LastSent => Connection.Sent[^1];

        public Hello Hello => Connection.Sent[0].Hello!;

        public List<MoveInput> Inputs =>
            Connection.Sent.Where(sent => sent.MoveInput != null).Select(sent => sent.MoveInput!.Value).ToList();

        public Entity Me => Client.Me!;

        /// <summary>A scene in which Ada is in the world with these others, and nothing has been logged yet.</summary>
        public static Scene Playing(params Protocol.Entity[] others)
        {
            var scene = new Scene();
            scene.Join();
            scene.Admit(others);
            scene.Events.Clear();
            return scene;
        }

        /// <summary>Joins, and lets the client send its Hello.</summary>
        public Task<Result> Join(JoinOptions? options = null)
        {
            Task<Result> joining = Client.Join(Url, options ?? new JoinOptions { Name = "Ada" });
            Client.Update();
            return joining;
        }

        /// <summary>Answers a Hello with all that puts Ada in the world.</summary>
        public void Admit(Protocol.Entity[]? others = null, int id = Messages.AdaId, float fullRateM = 0)
        {
            Receive(Messages.Account(), Messages.Accepted());
            ServerFrame frame = Messages.Frame(
                Messages.Entered(id, Messages.Start, WorldMs, fullRateM),
                Messages.EmptyCatalog(),
                new Notice { Terrain = Messages.Ground() });
            frame.Tick = Tick;
            frame.Entered.Add(Messages.Player(0, id, "Ada", Messages.Start));
            frame.Entered.AddRange(others ?? Array.Empty<Protocol.Entity>());
            Receive(frame);
        }

        public void Receive(params Notice[] notices) => Receive(Messages.Frame(notices));

        public void Receive(ServerFrame frame)
        {
            Connection.Deliver(frame);
            Client.Update();
        }

        /// <summary>Runs one frame of the game.</summary>
        public void Step(Vector3? direction = null)
        {
            NowMs += FrameMs;
            Client.Update();
            if (direction != null)
            {
                Client.Move(direction.Value, FrameS);
            }
        }

        public void Run(double durationMs, Vector3? direction = null)
        {
            for (double frames = Math.Round(durationMs / FrameMs); frames > 0; frames--)
            {
                Step(direction);
            }
        }

        /// <summary>
        /// Drops the connection, and runs until the client has sent its next Hello. Returns the wait.
        /// </summary>
        public double DropAndReconnect()
        {
            FakeTransport dropped = Connection;
            double startMs = NowMs;
            dropped.Drop();
            Client.Update();
            while (Connection == dropped)
            {
                NowMs += 1;
                Client.Update();
                if (NowMs - startMs > 60_000)
                {
                    throw new TimeoutException("The client has not connected again.");
                }
            }
            Client.Update();
            return NowMs - startMs;
        }

        private FakeTransport Connect(Uri url, string? certificate)
        {
            Connections.Add(new FakeTransport());
            return Connection;
        }
    }
}
