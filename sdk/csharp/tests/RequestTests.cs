using System;
using System.Numerics;
using System.Threading.Tasks;
using Marchland.Protocol;
using static Marchland.Tests.Messages;

namespace Marchland.Tests
{
    internal static class RequestTests
    {
        public static void AnswersFindTheirRequestsInAnyOrder()
        {
            var scene = Scene.Playing();
            Task<Result> first = scene.Client.Say("Hello");
            Task<Result> second = scene.Client.Select(9);
            scene.Receive(Refusal(2, RefusedReason.UnknownTarget));
            Assert.Outcome("still waiting", first);
            Assert.Outcome("unknown_target", second);
            scene.Receive(Done(1), Refusal(0, RefusedReason.Interrupted));
            Assert.Outcome("ok", first);
            Assert.Sequence(scene.Events, "refused interrupted");
        }

        public static void IdsSkipZeroWhenTheyWrap()
        {
            var scene = Scene.Playing();
            scene.Client.Requests.LastId = uint.MaxValue - 1;
            Task<Result>[] requests = { scene.Client.Respawn(), scene.Client.Respawn() };
            scene.Receive(Done(uint.MaxValue), Done(1));
            Array.ForEach(requests, request => Assert.Outcome("ok", request));
        }

        public static void ARequestIsUnknownIfItsConnectionDropsAndIsNotSentWithoutOne()
        {
            var scene = Scene.Playing();
            Task<Result> unanswered = scene.Client.Respawn();
            scene.DropAndReconnect();
            Task<Result> unsent = scene.Client.Respawn();
            scene.Admit();
            Assert.Outcome("outcome_unknown", unanswered);
            Assert.Outcome("not_connected", unsent);
        }

        public static void TheStateChangesBeforePendingRequestsFail()
        {
            var scene = Scene.Playing();
            async Task LogOutcome() => scene.Events.Add((await scene.Client.Respawn()).Reason);

            _ = LogOutcome();
            scene.DropAndReconnect();
            Assert.Sequence(scene.Events, "state Resuming", "outcome_unknown");
        }

        public static void ARequestOverTheServersLimitIsNotSent()
        {
            var scene = Scene.Playing();
            var writer = new ProtoWriter();
            Codec.WriteClientMessage(writer, new ClientMessage { Invite = "Zoe", RequestId = 1 });
            Notice notice = Account();
            notice.Account!.MaxMessageBytes = (uint)writer.Written.Count;
            scene.Receive(notice);
            scene.Client.Invite("Zoe");
            Task<Result> oneByteMore = scene.Client.Invite("Zoë");
            scene.Step();
            Assert.Outcome("too_long", oneByteMore);
            Assert.Equal("Zoe", scene.LastSent.Invite);
        }

        public static void AnUnansweredOfferIsForgottenWithItsConnection()
        {
            var scene = Scene.Playing();
            int trades = 0;
            scene.Client.TradeCompleted += () => trades++;
            scene.Client.OfferTrade(8);
            scene.DropAndReconnect();
            scene.Admit();
            scene.Client.Requests.LastId = uint.MaxValue;
            scene.Client.AcceptTrade();
            scene.Receive(Done(1, RefusedAction.Trade));
            Assert.Equal(1, trades);
        }

        public static void BadArgumentsAreRefusedAndNothingIsSent()
        {
            var scene = Scene.Playing();
            var cycle = new JsonArray();
            cycle.Add(cycle);
            Task<Result>[] requests =
            {
                scene.Client.Equip("sword"),
                scene.Client.OfferTrade(8, new[] { new Portion { Stack = "coin" } }),
                scene.Client.Animate(256),
                scene.Client.Animate(1, float.NaN),
                scene.Client.Turn(float.PositiveInfinity),
                scene.Client.GoTo(new Vector3(0, float.NaN, 0)),
                scene.Client.ActAt("fireball", new Vector3(0, 0, float.NegativeInfinity)),
                scene.Client.Act(""),
                scene.Client.Say(null!),
                scene.Client.SendCustom("vote", double.NaN),
                scene.Client.SendCustom("vote", cycle),
            };
            scene.Step();
            Array.ForEach(requests, request => Assert.Outcome("invalid_argument", request));
            Assert.Equal(1, scene.Connection.Sent.Count);
            Assert.Throws<ArgumentException>(() => scene.Client.Move(new Vector3(float.NaN, 0, 0), 0.1f));
        }

        public static void AcceptingNamesTheOfferInViewAndOnlyAMadeTradeIsCompleted()
        {
            var scene = Scene.Playing();
            int trades = 0;
            scene.Client.TradeCompleted += () => trades++;
            scene.Receive(new Notice { Trading = new Trading { With = 8, Theirs = new Offer { Number = 4 } } });
            scene.Client.AcceptTrade();
            Assert.Equal(4u, scene.LastSent.Accept);
            scene.Receive(Done(1, RefusedAction.Trade), Done(0, RefusedAction.Trade), Done(0, RefusedAction.Item));
            Assert.Equal(2, trades);

            scene.Client.OfferTrade(8);
            scene.Client.CancelTrade();
            scene.Receive(Done(2, RefusedAction.Trade), Done(3, RefusedAction.Trade));
            Assert.Equal(2, trades);
        }
    }
}
