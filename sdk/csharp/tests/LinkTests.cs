using System;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using Marchland.Protocol;
using static Marchland.Tests.Messages;

namespace Marchland.Tests
{
    internal static class LinkTests
    {
        private const string StoreKey = "game.test/ada";

        public static void AJoinWaitsForThePlayersEntityAndTheWholeCatalog()
        {
            var scene = new Scene();
            Task<Result> joining = scene.Join();
            Assert.True(scene.Hello is { Version: 1, Name: "Ada" });
            Assert.True(scene.Hello is { WantsCatalog: true, WantsTerrain: true, WantsTicks: true });
            scene.Receive(Account(), Accepted(), Entered(AdaId, Start, scene.WorldMs));
            scene.Receive(new Notice { Catalog = new() { Items = { ["coin"] = new Item() } } });
            scene.Receive(new ServerFrame { Entered = { Player(0, AdaId, "Ada") } });
            Assert.Outcome("still waiting", joining);
            Assert.Equal(0, scene.Client.Catalog.Items.Count);

            scene.Receive(new Notice { Catalog = new() { Part = 1, IsLast = true, Items = { ["tea"] = new Item() } } });
            Assert.Outcome("ok", joining);
            Assert.Sequence(scene.Client.Catalog.Items.Keys, "coin", "tea");
            Assert.Sequence(scene.Events, "state Connecting", "entered Ada", "state Playing");
        }

        public static void WhatCannotBeUsedIsRefusedWithoutConnecting()
        {
            var scene = new Scene();
            string?[] urls = { null, "", "game.test", "http://a.test/ws", "tcp://a.test", "ws://", "ws://a:99999" };
            var joins = urls.Select(url => scene.Client.Join(url!, new JoinOptions { Name = "Ada" })).ToList();
            joins.Add(scene.Join(new JoinOptions()));
            joins.Add(scene.Join(new JoinOptions { Name = "Ada", SignUp = true }));
            joins.ForEach(joining => Assert.Outcome("invalid_argument", joining));
            Assert.Equal((0, 0), (scene.Connections.Count, scene.Events.Count));
        }

        public static void ACertificateThatIsNotOneIsRefused()
        {
            using var client = new MarchlandClient { SecretStore = new MemorySecretStore() };
            foreach (string text in new[] { "ca.pem", "-----BEGIN CERTIFICATE-----AAAA-----END CERTIFICATE-----" })
            {
                Task<Result> joining = client.Join("tls://127.0.0.1:1", new() { Name = "Ada", Certificate = text });
                client.Update();
                Assert.Outcome("invalid_argument", joining);
            }
        }

        public static void AGuestsSecretIsStoredFirstAndUsedAgain()
        {
            var scene = new Scene();
            scene.Client.Join(Scene.Url, new JoinOptions { Name = "Ada" });
            string secret = scene.Secrets.Get(StoreKey)!;
            Assert.True(Regex.IsMatch(secret, "^[0-9a-f]{32}$"));
            scene.Client.Leave();
            scene.Client.Join("tls://GAME.test:7777", new JoinOptions { Name = "ADA" });
            scene.Step();
            Assert.Equal(secret, scene.Hello.Secret);
        }

        public static void AGuestThatGetsAPasswordKeepsItsEntry()
        {
            var scene = Scene.Playing();
            string stored = scene.Client.Secret;
            scene.Receive(Account(AccountKind.Password, "issued"));
            Assert.Equal((stored, "issued"), (scene.Secrets.Get(StoreKey), scene.Client.Secret));
        }

        public static void AResumeSaysSoAndKeepsTheIdOfItsJoin()
        {
            var scene = Scene.Playing();
            Hello first = scene.Hello;
            Assert.Between(1, int.MaxValue, first.ClientId);
            scene.DropAndReconnect();
            Assert.True(!first.IsResuming && scene.Hello.IsResuming && scene.Hello.ClientId == first.ClientId);
            scene.Client.Leave();
            scene.Join();
            Assert.True(!scene.Hello.IsResuming && scene.Hello.ClientId != first.ClientId);
        }

        public static void ASessionThatBeganWithoutATokenIgnoresOne()
        {
            var scene = Scene.Playing();
            scene.Client.Token = "late";
            scene.DropAndReconnect();
            Assert.Equal("", scene.Hello.Token);
        }

        public static void TheLobbyIsEnteredAfterItsAccountAndTakesOnePlayAtATime()
        {
            var scene = new Scene();
            scene.Client.AccountChanged += () => scene.Events.Add("account");
            scene.Join(new JoinOptions { Name = "Ada", Lobby = true });
            scene.Receive(Account());
            Assert.Sequence(scene.Events, "state Connecting", "account", "state Lobby");
            Task<Result> first = scene.Client.Play("Ada");
            Task<Result> second = scene.Client.Play("Bob");
            scene.Client.Leave();
            scene.Step();
            Assert.Outcome("cancelled", first);
            Assert.Outcome("already_connected", second);
        }

        public static void AJoinThatIsLeftInTheSameFrameIsCancelledAndRaisesBothStates()
        {
            var scene = new Scene();
            Task<Result> joining = scene.Client.Join(Scene.Url, new JoinOptions { Name = "Ada" });
            scene.Client.Leave();
            scene.Step();
            Assert.Outcome("cancelled", joining);
            Assert.Sequence(scene.Events, "state Connecting", "state Disconnected");
        }

        public static void AnUnansweredHelloOrPlayIsNotSilence()
        {
            var scene = new Scene();
            Task<Result> joining = scene.Join(new JoinOptions { Name = "Ada", Lobby = true });
            scene.Run(59_000);
            scene.Receive(Account());
            Assert.Outcome("ok", joining);
            scene.Run(5000);
            Task<Result> playing = scene.Client.Play("Ada");
            scene.Run(59_000);
            scene.Receive(LoginRefusal(LoginRefusedReason.NameTaken));
            Assert.Outcome("name_taken", playing);
            scene.Run(12_100);
            Assert.Equal(ClientState.Resuming, scene.Client.State);
        }

        public static void OnlyALogoutWaitsForTheTransport()
        {
            var scene = Scene.Playing();
            scene.Receive(Goodbye(GoodbyeReason.Stopping));
            scene.Run(300);
            scene.Client.Leave();
            Assert.Sequence(scene.Connections.Select(connection => connection.IsFlushed), false, true);
        }

        public static void AResumeUsesTheSecretInPlaceOfThePasswordAndSkipsTheLobby()
        {
            var scene = new Scene();
            Task<Result> joining = scene.Join(new() { Name = "Ada", Password = "horse", SignUp = true, Lobby = true });
            scene.Receive(Account(AccountKind.Password, "issued"));
            Assert.Outcome("ok", joining);
            Assert.Equal((ClientState.Lobby, null), (scene.Client.State, scene.Secrets.Get(StoreKey)));

            Task<Result> taken = scene.Client.Play("Bob");
            scene.Receive(LoginRefusal(LoginRefusedReason.NameTaken));
            Assert.Outcome("name_taken", taken);
            Task<Result> playing = scene.Client.Play("cyd");
            scene.Receive(Accepted("Cyd"), Entered(AdaId, Start, scene.WorldMs), EmptyCatalog());
            scene.Receive(new ServerFrame { Entered = { Player(0, AdaId, "Cyd") } });
            Assert.Outcome("ok", playing);

            scene.DropAndReconnect();
            Assert.True(scene.Hello is { Name: "Cyd", Secret: "issued", Password: "", SignUp: false, Lobby: false });
        }

        public static void TheLobbyIsResumedAndAChoiceThatWasUnansweredIsUnknown()
        {
            var scene = new Scene();
            scene.Join(new JoinOptions { Name = "Ada", Lobby = true });
            scene.Receive(Account());
            Task<Result> playing = scene.Client.Play("Ada");
            scene.DropAndReconnect();
            scene.Receive(Account());
            Assert.Outcome("outcome_unknown", playing);
            Assert.Sequence(scene.Events, "state Connecting", "state Lobby", "state Resuming", "state Lobby");
        }

        public static void AResumeUsesTheLatestToken()
        {
            var scene = new Scene();
            scene.Join(new JoinOptions { Name = "Ada", Token = "first" });
            Assert.True(scene.Hello is { Token: "first", Secret: "" });
            scene.Admit();
            scene.Client.Token = "second";
            scene.DropAndReconnect();
            Assert.Equal("second", scene.Hello.Token);
        }

        public static void AFirstLoginIsTriedOnce()
        {
            var scene = new Scene();
            Task<Result> joining = scene.Join();
            Assert.Outcome("already_connected", scene.Join());
            scene.Connection.Drop();
            scene.Run(20_000);
            Assert.Outcome("connection_failed", joining);
            Assert.Equal(1, scene.Connections.Count);
            Assert.Sequence(scene.Events, "state Connecting", "state Disconnected");
        }

        public static void WaitsDoubleUpTo5SecondsAndStartOverAfterAResume()
        {
            var scene = Scene.Playing();
            foreach (double waitMs in new[] { 250, 500, 1000, 2000, 4000, 5000, 5000 })
            {
                Assert.Between(waitMs / 2, waitMs + 1, scene.DropAndReconnect());
            }
            scene.Admit();
            Assert.Between(125, 251, scene.DropAndReconnect());
            Assert.True(scene.Connections.SkipLast(1).All(connection => connection.IsDisposed));
        }

        public static void PingsMeasureTheRoundTripAndSilenceDropsTheConnection()
        {
            var scene = Scene.Playing();
            scene.NowMs = 2000;
            scene.Client.Update();
            scene.NowMs = 2080;
            scene.Receive(new Notice { Pong = new Pong { Nonce = scene.LastSent.Ping!.Value } });
            Assert.Equal(80, scene.Client.RoundTripMs);
            scene.Run(11_800);
            Assert.Equal(ClientState.Playing, scene.Client.State);
            scene.Run(200);
            Assert.Equal(ClientState.Resuming, scene.Client.State);
            scene.Client.Leave();
            Assert.Equal(0, scene.Client.RoundTripMs);
        }

        public static void TheGamesOwnStallIsNoTimeout()
        {
            var scene = Scene.Playing();
            scene.Run(2100);
            scene.Connection.Deliver(Frame(new Notice { Pong = new Pong() }));
            scene.NowMs += 25_000;
            scene.Run(100);
            Assert.Equal(ClientState.Playing, scene.Client.State);
        }

        public static void ALoginThatNeverEndsFailsAfterAMinute()
        {
            var scene = new Scene();
            Task<Result> joining = scene.Join();
            while (!joining.IsCompleted && scene.NowMs < 100_000)
            {
                scene.NowMs += 1000;
                scene.Receive(new Notice { Pong = new Pong() });
            }
            Assert.Outcome("connection_failed", joining);
            Assert.Equal(60_000, scene.NowMs);
        }

        public static void AVersionMismatchSaysWhichSideIsTooOld()
        {
            (Notice, string)[] cases =
            {
                (Goodbye(GoodbyeReason.Version, 2), "client_too_old"),
                (Goodbye(GoodbyeReason.Version, 0), "server_too_old"),
                (Account(revision: 0), "server_too_old"),
                (LoginRefusal(LoginRefusedReason.OldClient), "client_too_old"),
            };
            foreach (var (notice, reason) in cases)
            {
                var scene = new Scene();
                Task<Result> joining = scene.Join();
                scene.Receive(notice, Accepted());
                Assert.Outcome(reason, joining);
            }
        }

        public static void OnlySomeGoodbyesAndRefusalsEndTheSession()
        {
            (Notice, string)[] cases =
            {
                (Goodbye(GoodbyeReason.Kicked), "disconnected kicked"),
                (Goodbye(GoodbyeReason.Replaced), "disconnected replaced"),
                (Goodbye(GoodbyeReason.Stopping), "state Resuming"),
                (Goodbye((GoodbyeReason)99), "state Resuming"),
                (LoginRefusal(LoginRefusedReason.Banned), "disconnected banned"),
                (LoginRefusal(LoginRefusedReason.Replaced), "disconnected replaced"),
                (LoginRefusal(LoginRefusedReason.Unavailable), "state Resuming"),
                (LoginRefusal(LoginRefusedReason.AlreadyOnline), "state Resuming"),
            };
            foreach (var (notice, lastEvent) in cases)
            {
                var scene = Scene.Playing();
                scene.DropAndReconnect();
                scene.Connection.Drop();
                scene.Receive(notice);
                Assert.Equal(lastEvent, scene.Events[^1]);
            }
        }

        public static void AFrameThatMakesNoSenseEndsTheSession()
        {
            ServerFrame[] frames =
            {
                new() { Steps = { 9 << 2, 0, 0 } },
                new() { Steps = { 0, 0 } },
                new() { Entered = { Player(1, AdaId, "Twin") } },
                new() { Entered = { Npc(0, 8, "Rat") } },
                new() { Updates = { new Update { Properties = { ["title"] = "{" } } } },
                Frame(new Notice { Terrain = new() { Added = { new TerrainTile() } } }),
                Frame(new Notice { Entered = new Entered() }),
            };
            foreach (byte[] bytes in frames.Select(FakeTransport.Encode).Append(new byte[] { 0x0A, 0x05 }))
            {
                var scene = Scene.Playing();
                scene.Connection.Deliver(bytes);
                scene.Step();
                Assert.Sequence(scene.Events, "left Ada", "state Disconnected", "disconnected malformed");
            }
        }

        public static void NoCorruptedFrameMakesUpdateThrow()
        {
            ServerFrame frame = Frame(Accepted(), Entered(AdaId, Start, 9000), EmptyCatalog(), Done(1));
            frame.Entered.AddRange(new[] { Player(0, AdaId, "Ada", Start), Npc(1, 8, "Rat") });
            frame.Updates.Add(new Update { Slot = 1, Pose = PoseAt(Start), Properties = { ["a"] = "[1]" } });
            var random = new Random(1);
            int ended = 0;
            for (int round = 0; round < 1000; round++)
            {
                byte[] bytes = FakeTransport.Encode(frame);
                bytes[random.Next(bytes.Length)] = (byte)random.Next(256);
                var scene = Scene.Playing();
                scene.Connection.Deliver(bytes);
                scene.Run(50, System.Numerics.Vector3.UnitX);
                ended += scene.Client.State == ClientState.Disconnected ? 1 : 0;
            }
            Assert.Between(100, 900, ended);
        }

        public static void LeavingLogsOutAndEmptiesTheView()
        {
            var scene = Scene.Playing(Npc(1, 8, "Rat"));
            scene.Receive(new Notice { Bag = new Bag { Size = 8 } });
            scene.Client.Leave();
            Assert.True(scene.LastSent.LogOut == true && scene.Connection.IsDisposed);
            Assert.True(scene.Client is { Me: null, Entities: { Count: 0 }, Bag: { Size: 0 } });
            Assert.Equal(0, scene.Client.Terrain.Tiles.Count);
            scene.Run(10_000);
            Assert.Sequence(scene.Events, "left Ada", "left Rat", "state Disconnected");
        }
    }
}
