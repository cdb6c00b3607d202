using System;
using System.Threading.Tasks;
using Marchland.Protocol;
using static Marchland.Tests.Messages;

namespace Marchland.Tests
{
    internal static class ListenerTests
    {
        public static void NothingReachesTheGameOutsideUpdate()
        {
            var scene = Scene.Playing();
            Task<Result> unanswered = scene.Client.Respawn();
            scene.Client.Leave();
            Task<Result> unsent = scene.Client.Respawn();
            Assert.True(!unanswered.IsCompleted && !unsent.IsCompleted && scene.Events.Count == 0);
            scene.Step();
            Assert.True(unanswered.IsCompleted && unsent.IsCompleted && scene.Events.Count > 0);
        }

        public static void AnAwaitGoesOnInsideUpdateAndSeesTheWholeFrame()
        {
            var scene = Scene.Playing();
            async Task<uint> BagSizeAfterRequest()
            {
                await scene.Client.PickUp(8);
                return scene.Client.Bag.Size;
            }

            Task<uint> size = BagSizeAfterRequest();
            scene.Receive(Done(1), new Notice { Bag = new Bag { Size = 9 } });
            Assert.True(size.IsCompleted && size.Result == 9);
        }

        public static void AListenerThatThrowsStopsNoOtherAndIsReported()
        {
            var scene = Scene.Playing();
            int heard = 0;
            scene.Client.EntityEntered += entity => throw new FormatException(entity.Name);
            scene.Client.EntityEntered += _ => heard++;
            var frame = new ServerFrame { Entered = { Npc(1, 8, "Rat"), Npc(2, 9, "Wolf") } };
            Assert.Equal(2, Assert.Throws<AggregateException>(() => scene.Receive(frame)).InnerExceptions.Count);
            Assert.Throws<FormatException>(() => scene.Receive(new ServerFrame { Entered = { Npc(3, 10, "Bat") } }));
            scene.Step();
            Assert.Equal((3, 4), (heard, scene.Client.Entities.Count));
        }

        public static void AListenerMayLeaveAndJoin()
        {
            var scene = Scene.Playing();
            Task<Result>? joining = null;
            scene.Client.EntityEntered += entity =>
            {
                if (entity.Name == "Rat")
                {
                    scene.Client.Leave();
                    joining = scene.Client.Join(Scene.Url, new JoinOptions { Name = "Ada" });
                }
            };
            scene.Connection.Deliver(new ServerFrame { Entered = { Npc(1, 8, "Rat"), Npc(2, 9, "Wolf") } });
            scene.Receive(new ServerFrame { Entered = { Npc(3, 10, "Bat") } });
            scene.Admit();
            Assert.Outcome("ok", joining!);
            Assert.Sequence(
                scene.Events,
                "entered Rat", "entered Wolf", "left Ada", "left Rat", "left Wolf",
                "state Disconnected", "state Connecting", "entered Ada", "state Playing");
        }

        public static void ARequestRepeatedUntilItWorksDoesNotHangUpdate()
        {
            var scene = new Scene();
            int tries = 0;
            async Task Insist()
            {
                while (!(await scene.Client.Say("Hello")).Ok)
                {
                    tries++;
                }
            }

            _ = Insist();
            scene.Step();
            scene.Step();
            Assert.Equal(2, tries);
        }

        public static void UpdateInsideUpdateIsRefused()
        {
            var scene = Scene.Playing();
            scene.Client.Announced += _ => scene.Client.Update();
            Assert.Throws<InvalidOperationException>(() => scene.Receive(new Notice { OnScreen = "Hello" }));
        }

        public static void DisposingLeavesNoTaskWaitingEvenFromAListener()
        {
            var scene = Scene.Playing();
            Task<Result> request = scene.Client.Respawn();
            scene.Client.Announced += _ => scene.Client.Dispose();
            scene.Receive(new Notice { OnScreen = "Hello" });
            Assert.Outcome("outcome_unknown", request);
            Assert.Throws<ObjectDisposedException>(() => scene.Join());
        }

        public static void TheConsoleLoopKeepsAProgramOnItsThreadAndPassesOnItsException()
        {
            using var client = new MarchlandClient();
            int thread = Environment.CurrentManagedThreadId;
            Assert.Throws<FormatException>(() => ConsoleLoop.Run(client, async () =>
            {
                await Task.Run(() => { });
                await Task.Yield();
                Assert.Equal("not_connected", (await client.Say("Hello")).Reason);
                Assert.Equal(thread, Environment.CurrentManagedThreadId);
                throw new FormatException();
            }));
        }
    }
}
