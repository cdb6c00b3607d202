using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Marchland.Protocol;
using static Marchland.Tests.Messages;

namespace Marchland.Tests
{
    internal static class PredictionTests
    {
        private const float FrameM = RunSpeedMps * Scene.FrameS;

        private static readonly Vector3 East = Vector3.UnitX;

        public static void ThePlayerMovesInTheVeryCall()
        {
            var scene = Scene.Playing();
            scene.Client.Move(new Vector3(3, 9, 0), 0.02f);
            Assert.Near(Start + 0.1f * East, scene.Me.Position);
            Assert.Equal((90f, true), (scene.Me.Heading, scene.Me.IsMoving));
            scene.Client.Move(East / 2, 0.02f, heading: -90);
            Assert.Near(Start + 0.15f * East, scene.Me.Position);
            Assert.Equal(270f, scene.Me.Heading);
        }

        public static void EachInputHoldsOneTickAndTheLastStops()
        {
            var scene = Scene.Playing();
            for (int frame = 0; frame < 7; frame++)
            {
                scene.Client.Move(East, 0.033f);
            }
            scene.Run(100, Vector3.Zero);
            Assert.Sequence(
                scene.Inputs.Select(input => (input.Number, MathF.Round(1000 * input.Offset.X), input.Stops)),
                (1u, 500f, false), (2u, 500f, false), (3u, 155f, true));
        }

        public static void ThePlayerStopsWhenMoveIsNoLongerCalled()
        {
            var scene = Scene.Playing();
            scene.Step(East);
            scene.Run(230);
            Assert.Equal(0, scene.Inputs.Count);
            scene.Run(50);
            Assert.True(scene.Inputs.Single().Stops && !scene.Me.IsMoving);
        }

        public static void ARequestFollowsTheMovementBeforeIt()
        {
            var scene = Scene.Playing();
            scene.Step(East);
            scene.Client.PickUp(8);
            Assert.True(scene.Connection.Sent[^2].MoveInput is { Stops: false } && scene.LastSent.PickUp == 8);
        }

        public static void OnlyABareStopFollowsARouteOrAnAttack()
        {
            foreach (var request in new Action<MarchlandClient>[] { it => it.GoTo(Start), it => it.AutoAttack(8) })
            {
                var scene = Scene.Playing();
                scene.Step(East);
                request(scene.Client);
                scene.Run(1000, Vector3.Zero);
                Assert.Sequence(scene.Inputs.Select(input => input.Stops), false, true);
                Assert.Equal(Vector3.Zero, scene.LastSent.MoveInput!.Value.Offset);
            }
        }

        public static void ATurnThatComesWithTheLastAcknowledgementIsShown()
        {
            var scene = Scene.Playing();
            scene.Step(East);
            scene.Client.Turn(180);
            scene.Run(100, Vector3.Zero);
            var frame = new ServerFrame { Tick = scene.Tick, AcknowledgedInput = scene.Inputs[^1].Number };
            AddStep(frame, 0, PoseAt(Start), PoseAt(scene.Me.Position, heading: 180));
            scene.Receive(frame);
            scene.Run(1000, Vector3.Zero);
            Assert.Equal(180, scene.Me.Heading);
        }

        public static void LeavingSendsTheLastMovementFirst()
        {
            var scene = Scene.Playing();
            ulong tick = scene.Tick;
            scene.Step(East);
            scene.Client.Leave();
            MoveInput last = scene.Connection.Sent[^2].MoveInput!.Value;
            Assert.Near(FrameM * East, last.Offset);
            Assert.Equal((tick, true), (last.LastReceivedTick, scene.LastSent.LogOut));
        }

        public static void ANegativeDeltaCountsAsZero()
        {
            var scene = Scene.Playing();
            scene.Client.Move(East, -1);
            scene.Run(500);
            Assert.Equal((Start, 0), (scene.Me.Position, scene.Inputs.Count));
        }

        public static void ThePlayerStandsWithThreeSecondsUnacknowledgedOrNoConnection()
        {
            var scene = Scene.Playing();
            scene.Client.Move(-East, 5);
            Assert.Near(Start - 1.25f * East, scene.Me.Position);
            scene.Run(5000, -East);
            Assert.Near(Start - 15 * East, scene.Me.Position);
            scene.DropAndReconnect();
            scene.Run(1000, East);
            Assert.Near(Start - 15 * East, scene.Me.Position);
        }

        public static void AMinuteAmongWallsNeedsNoCorrectionOverFiveCentimetres()
        {
            var scene = Scene.Playing();
            const string pillars = "#..##..#...#..#...##..#..#..#..#";
            string[] rows = Enumerable.Range(0, 32).Select(row => row % 3 == 0 ? pillars : "").ToArray();
            var server = new MovementServer(scene, Ground(rows));
            scene.Client.Predictor.LastNumber = uint.MaxValue - 100;
            var random = new Random(1);
            float totalM = 0;
            while (scene.NowMs < 60_000)
            {
                float angle = random.Next(360) * MathF.PI / 180;
                Vector3 direction = random.Next(8) == 0 ? Vector3.Zero : new(MathF.Cos(angle), 0, MathF.Sin(angle));
                totalM += server.Run(random.Next(100, 1500), direction).Sum(move => move.Length());
            }
            server.Run(2000, Vector3.Zero);
            Assert.Between(150, 300, totalM);
            Assert.Between(0, 0.05, scene.Corrections.DefaultIfEmpty().Max());
            Assert.Near(server.Position, scene.Me.Position, 0.012f);
            Assert.True(scene.Inputs.Exists(input => input.Number == 0), "The numbers have not wrapped.");
        }

        public static void ThePlayerComesToRestWithoutSlidingBack()
        {
            var scene = Scene.Playing();
            var server = new MovementServer(scene, Ground());
            server.Run(1050, East);
            Assert.Between(0, 0.012, server.Run(2000, Vector3.Zero).Sum(move => move.Length()));
            Assert.Equal(scene.Me.ServerPosition, scene.Me.Position);
        }

        public static void AKnockBackIsBlendedIn()
        {
            var scene = Scene.Playing();
            var server = new MovementServer(scene, Ground());
            server.Run(1000, East);
            server.Position += new Vector3(0, 0, 2);
            List<Vector3> moves = server.Run(1000, East);
            Assert.Between(1.98, 2.02, scene.Corrections.Single());
            Assert.Between(0.01, 0.32, moves.Max(move => move.Z));
            Assert.True(moves.TrueForAll(move => Math.Abs(move.X - FrameM) < 0.005), "The run was disturbed.");
            server.Run(1000, Vector3.Zero);
            Assert.Near(Start + new Vector3(10, 0, 2), scene.Me.Position, 0.02f);
        }

        public static void ATeleportDropsTheInputsInFlight()
        {
            var scene = Scene.Playing();
            var server = new MovementServer(scene, Ground());
            server.Run(1000, East);
            server.Teleport(new Vector3(3, 0, 3));
            List<Vector3> moves = server.Run(1500, East);
            Assert.Equal(1, moves.Count(move => move.Length() > FrameM + 0.005));
            server.Run(1000, Vector3.Zero);
            Assert.Equal(0, scene.Corrections.Count);
            Assert.Near(server.Position, scene.Me.Position, 0.012f);
            Assert.Equal(3, scene.Me.Position.Z);
        }

        public static void AStepUpIsSmoothed()
        {
            var scene = Scene.Playing();
            string[] rows = Enumerable.Repeat("..................11111111", 32).ToArray();
            var server = new MovementServer(scene, Ground(rows));
            Assert.Between(0.01, 0.16, server.Run(1500, East).Max(move => move.Y));
            Assert.Equal((1, 0), (scene.Me.Position.Y, scene.Corrections.Count));
        }

        public static void ADeadOrStunnedPlayerSendsNothing()
        {
            foreach (var update in new Update[] { new() { Vitals = new() { IsDead = true } }, new() { Build = new() } })
            {
                var scene = Scene.Playing();
                scene.Receive(new ServerFrame { Updates = { update } });
                scene.Run(500, East);
                Assert.Equal((Start, 0), (scene.Me.Position, scene.Inputs.Count));
            }
        }
    }
}
