using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Marchland.Protocol;
using static Marchland.Tests.Messages;

namespace Marchland.Tests
{
    internal static class InterpolationTests
    {
        private const float FullRateM = 24;

        public static void ARunnerIsSmoothUnderJitterAtEachRateOfPacing()
        {
            foreach (float distanceM in new[] { 10, 30, 60 })
            {
                float radiansPerS = RunSpeedMps / distanceM;
                Vector3 OnCircle(float radians) => distanceM * new Vector3(MathF.Cos(radians), 0, MathF.Sin(radians));
                List<double> speeds = Watch(20, time => OnCircle(time * radiansPerS));
                AssertSmooth(speeds.Skip(120), 0.85, 1.15);
            }
        }

        public static void ARunnerIsSmoothWhileCrossingBetweenRates()
        {
            AssertSmooth(Watch(14, time => new Vector3(RunSpeedMps * time, 0, 0)).Skip(60), 0.7, 1.15);
            AssertSmooth(Watch(14, time => new Vector3(70 - RunSpeedMps * time, 0, 0)).Skip(60), 0.7, 1.3);
        }

        public static void ARunFromRestHasNoJumpOrStopAndEndsWhereTheServerSays()
        {
            foreach (float distanceM in new[] { 5, 30, 60 })
            {
                List<double> speeds = Watch(9, time => new(distanceM, 0, RunSpeedMps * Math.Clamp(time - 4, 0, 3)));
                int first = speeds.FindIndex(speed => speed > 0);
                int last = speeds.FindLastIndex(speed => speed > 0);
                Assert.Between(4, 4.8, first * Scene.FrameS);
                AssertSmooth(speeds.GetRange(first, last - first + 1), 0.001, 1.3);
                Assert.Between(14.98, 15.02, speeds.Sum() * RunSpeedMps * Scene.FrameS);
            }
        }

        public static void MovesThatTheBudgetDelaysAreSmoothOnceTheirGapIsKnown() =>
            AssertSmooth(Watch(14, time => new(RunSpeedMps * time, 0, 0), leastInterval: 7).Skip(240), 0.7, 1.3);

        public static void NothingIsExtrapolatedWhenFramesStop()
        {
            var scene = Scene.Playing(Npc(1, 8, "Rat"));
            Entity rat = MoveRat(scene, PoseAt(new Vector3(0.5f, 0, 0), isMoving: true));
            scene.Run(3000);
            Assert.Equal((new Vector3(0.5f, 0, 0), false), (rat.Position, rat.IsMoving));
        }

        public static void ATeleportIsNotInterpolated()
        {
            var scene = Scene.Playing(Npc(1, 8, "Rat"));
            scene.Run(10_000);
            Assert.Equal(new Vector3(11, 0, 0), MoveRat(scene, PoseAt(new Vector3(11, 0, 0))).Position);
        }

        public static void AHeadingTurnsTheShorterWay()
        {
            Assert.Equal(355f, Headings.Turn(350, 10, 0.25f));
            Assert.Equal(5f, Headings.Turn(350, 10, 0.75f));
            Assert.Equal(355f, Headings.Turn(10, 350, 0.75f));
        }

        public static void TheClockFollowsTheQuickestFrameAndPlaybackTheSlowest()
        {
            var clock = new ServerClock { LocalMs = 1000 };
            clock.AddSample(900);
            clock.AddSample(840);
            Assert.Equal((900, 840), (clock.ClockMs, clock.PlaybackMs));
            clock.AddSample(0);
            Assert.Equal(500, clock.PlaybackMs);
            for (int sample = 0; sample < 50; sample++)
            {
                clock.AddSample(880);
            }
            Assert.Equal((880, 880), (clock.ClockMs, clock.PlaybackMs));
        }

        private static Entity MoveRat(Scene scene, Pose pose)
        {
            scene.NowMs += TickMs;
            scene.Receive(new ServerFrame { Tick = scene.Tick, Updates = { new Update { Slot = 1, Pose = pose } } });
            return scene.Client.Entities[8];
        }

        private static void AssertSmooth(IEnumerable<double> speeds, double least, double most)
        {
            Assert.Between(least, most, speeds.Min());
            Assert.Between(least, most, speeds.Max());
        }

        /// <summary>
        /// Shows Ada a runner, paced as the server does it, with 150 ms of delay and 30 ms of jitter. The path gives
        /// its place beside Ada at each time in seconds. Returns its speed in each frame, as a share of its run speed.
        /// </summary>
        private static List<double> Watch(int seconds, Func<float, Vector3> path, int leastInterval = 1)
        {
            Pose PoseOfTick(int tick) =>
                PoseAt(Start + path(tick / 10f), isMoving: tick > 0 && path(tick / 10f) != path((tick - 1) / 10f));

            var scene = new Scene();
            var line = new DelayLine<ServerFrame>(150, 30);
            ulong firstTick = scene.Tick;
            Pose sent = PoseOfTick(0);
            for (int tick = 1; tick <= 10 * seconds; tick++)
            {
                var frame = new ServerFrame();
                float distanceM = path(tick / 10f).Length();
                int interval = Math.Max(leastInterval, distanceM <= FullRateM ? 1 : distanceM <= 2 * FullRateM ? 2 : 4);
                if (tick % interval == 0 && !PoseOfTick(tick).Equals(sent))
                {
                    frame.Tick = firstTick + (ulong)tick;
                    AddStep(frame, 1, sent, PoseOfTick(tick));
                    sent = PoseOfTick(tick);
                }
                if (tick % 20 == 0)
                {
                    frame.Notices.Add(new Notice { Pong = new Pong { ClockMs = (firstTick + (ulong)tick) * TickMs } });
                }
                // The time of the login, which the scene gives with no delay, is 150 ms after the server sent it.
                line.Send(frame, tick * TickMs - 150);
            }

            scene.Join();
            scene.Admit(new[] { Npc(1, 8, "Runner", Start + path(0)) }, fullRateM: FullRateM);
            Entity runner = scene.Client.Entities[8];
            var speeds = new List<double>();
            while (scene.NowMs < 1000 * seconds)
            {
                Vector3 before = runner.Position;
                line.Receive(scene.NowMs + Scene.FrameMs).ForEach(scene.Connection.Deliver);
                scene.Step();
                speeds.Add(Vector3.Distance(before, runner.Position) / Scene.FrameS / RunSpeedMps);
            }
            return speeds;
        }
    }
}
