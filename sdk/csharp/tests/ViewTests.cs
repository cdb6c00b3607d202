using System.Linq;
using System.Numerics;
using Marchland.Protocol;
using static Marchland.Tests.Messages;

namespace Marchland.Tests
{
    internal static class ViewTests
    {
        public static void TheProtocolsExampleOfAStepIsApplied()
        {
            var scene = Scene.Playing(Npc(5, 8, "Rat", new Vector3(1, 0, 1)));
            scene.Receive(new ServerFrame { Tick = scene.Tick + 1, Steps = { 22, 3, 64, 450 } });
            Entity rat = scene.Client.Entities[8];
            Assert.Equal(new Vector3(1 - 2 / 64f, 0, 1.5f), rat.ServerPosition);
            scene.Run(1000);
            Assert.Equal((rat.ServerPosition, 90f), (rat.Position, rat.Heading));
            Assert.Equal(0, scene.Events.Count);
        }

        public static void PropertiesAreParsedAndNullRemovesOne()
        {
            Protocol.Entity rat = Npc(1, 8, "Rat");
            rat.Properties["mood"] = "\"calm\"";
            var scene = Scene.Playing(rat);
            var update = new Update { Slot = 1, Properties = { ["mood"] = "null", ["tails"] = "2" } };
            scene.Receive(new ServerFrame { Updates = { update } });
            Assert.Sequence(scene.Events, "Rat.mood = ", "Rat.tails = 2", "updated Rat");
            Assert.Equal(2, scene.Client.Entities[8].Properties.Single().Value.AsLong());
        }

        public static void TimesLeftRunDownOnTheWorldsClock()
        {
            var scene = Scene.Playing();
            ulong now = (ulong)scene.WorldMs;
            ServerFrame frame = Frame(new Notice { Cooldowns = new Cooldowns { ReadyMs = { ["fire"] = now + 900 } } });
            var burning = new ActiveEffect { Id = "burning", EndsMs = now + 700 };
            var vitals = new Vitals { Cast = new Cast { EndsMs = now + 400 }, EffectDetails = { burning } };
            frame.Updates.Add(new Update { Vitals = vitals });
            scene.Receive(frame);
            (double, double, double) Left() =>
                (scene.Client.CooldownLeftMs("fire"), scene.Me.EffectLeftMs("burning"), scene.Me.CastLeftMs());

            Assert.Equal((900, 700, 400), Left());
            scene.NowMs += 500;
            scene.Client.Update();
            Assert.Equal((400, 200, 0), Left());
        }

        public static void AResumeKeepsObjectsEvenWhenTheirIdsAreSwapped()
        {
            var scene = Scene.Playing(Player(1, 8, "Bob"), Npc(2, 20, "Rat"));
            Entity[] before = scene.Client.Entities.Values.ToArray();
            scene.DropAndReconnect();
            Assert.Equal(3, scene.Client.Entities.Count);
            scene.Admit(new[] { Npc(1, 20, "Rat"), Player(2, AdaId, "Bob") }, id: 8);
            scene.Run(3000);
            Assert.Sequence(new[] { scene.Me, scene.Client.Entities[AdaId], scene.Client.Entities[20] }, before);
            Assert.Sequence(
                scene.Events, "state Resuming", "updated Ada", "updated Rat", "updated Bob", "state Playing");
        }

        public static void AfterARestartAnNpcTakesOverTheNearestOfItsKind()
        {
            var scene = Scene.Playing(Npc(1, 20, "Rat", new(1, 0, 0)), Npc(2, 21, "Rat", new(9, 0, 0)));
            Entity[] before = { scene.Client.Entities[20], scene.Client.Entities[21] };
            scene.DropAndReconnect();
            scene.Admit(new[] { Npc(1, 31, "Rat", new(8, 0, 0)), Npc(2, 32, "Rat", new(2, 0, 0)) }, id: 30);
            Assert.Sequence(before.Select(rat => rat.Id), 32, 31);
        }

        public static void WithoutARestartAnNpcWithAnotherIdIsAnotherNpc()
        {
            var scene = Scene.Playing(Npc(1, 20, "Rat"));
            scene.DropAndReconnect();
            scene.Admit(new[] { Npc(1, 21, "Rat") });
            Assert.True(scene.Events.Contains("entered Rat"));
        }

        public static void WhatIsNotAnnouncedAgainLeavesAfterTwoSecondsOrWhenItsIdIsTaken()
        {
            var scene = Scene.Playing(Npc(1, 20, "Rat"), Npc(2, 21, "Bat"));
            scene.DropAndReconnect();
            scene.Events.Clear();
            scene.Admit(new[] { Npc(1, 20, "Wolf") });
            scene.Run(1900);
            Assert.Sequence(scene.Events, "updated Ada", "left Rat", "entered Wolf", "state Playing");
            scene.Run(200);
            Assert.Equal("left Bat", scene.Events[^1]);
        }

        public static void ASecondDropKeepsWhatHasNotBeenAnnouncedYet()
        {
            var scene = Scene.Playing(Npc(1, 20, "Rat"));
            scene.DropAndReconnect();
            scene.Admit();
            scene.DropAndReconnect();
            scene.Run(5000);
            Assert.Equal(2, scene.Client.Entities.Count);
        }

        public static void AResumeEmptiesWhatTheServerSendsOnlyWhenItIsNotEmpty()
        {
            var scene = Scene.Playing();
            scene.Receive(
                new Notice { Party = new Party { Members = { "Ada", "Bob" } } },
                new Notice { Trading = new Trading { With = 8 } },
                new Notice { Dialogue = new Dialogue { Npc = 9 } },
                new Notice { Window = new Window { Name = "shop", IsOpen = true } },
                new Notice { Channels = new Channels { CanChat = { ["guild"] = true } } },
                new Notice { Instance = "crypt" });
            MarchlandClient client = scene.Client;
            int[] Sizes() => new[]
            {
                client.Party.Members.Count, client.Trade.With, client.Dialogue.Npc,
                client.Windows.Count, client.Channels.Count, client.Instance.Length,
            };

            client.WindowClosed += scene.Events.Add;
            scene.DropAndReconnect();
            Assert.Sequence(Sizes(), 2, 8, 9, 1, 1, 5);
            scene.Admit();
            Assert.Sequence(Sizes(), 0, 0, 0, 0, 0, 0);
            Assert.True(scene.Events.Contains("shop"));
        }
    }
}
