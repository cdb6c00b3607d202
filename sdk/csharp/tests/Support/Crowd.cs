using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland.Tests
{
    /// <summary>
    /// A player who steers in every frame, among others who all run, turn and climb at every tick. The server's frames
    /// are encoded between the game's, so that <see cref="RunFrame"/> holds only the client's work.
    /// </summary>
    internal sealed class Crowd
    {
        private const int FramesPerTick = 6;
        private const int TicksPerPong = 20;
        private const float CircleRadiusM = 6;

        private readonly Scene scene = new();
        private readonly Random random = new(1);
        private readonly Pose[] poses;
        private readonly Queue<(uint Number, Vector3 Position)> inputsInFlight = new();
        private Vector3 ownPosition = Messages.Start;
        private Pose ownPose = Messages.PoseAt(Messages.Start);
        private int frameCount;

        public Crowd(int count)
        {
            Protocol.Entity[] others = Enumerable.Range(1, count)
                .Select(slot => Messages.Player((uint)slot, 100 + slot, $"Player {slot}", RandomPosition()))
                .ToArray();
            poses = others.Select(other => other.Pose).ToArray();
            scene.Join();
            scene.Admit(others, fullRateM: 24);
        }

        public MarchlandClient Client => scene.Client;

        public int Corrections => scene.Corrections.Count;

        /// <summary>The sum of all that a frame has read, which keeps the reading from being optimised away.</summary>
        public float Checksum { get; private set; }

        /// <summary>Lets a frame's time pass. Returns whether a tick's frame from the server is waiting.</summary>
        public bool Prepare()
        {
            frameCount++;
            scene.NowMs += Scene.FrameMs;
            bool isTick = frameCount % FramesPerTick == 0;
            if (isTick)
            {
                scene.Connection.Deliver(NextTick());
            }
            return isTick;
        }

        /// <summary>What a game does in each frame: updates, steers round a circle, and reads every entity.</summary>
        public void RunFrame()
        {
            Client.Update();
            float angle = frameCount * Scene.FrameS * Messages.RunSpeedMps / CircleRadiusM;
            Client.Move(new Vector3(MathF.Cos(angle), 0, MathF.Sin(angle)), Scene.FrameS);
            float sum = 0;
            foreach (Entity entity in Client.Entities.Values)
            {
                Vector3 position = entity.Position;
                sum += position.X + position.Y + position.Z + entity.Heading;
            }
            Checksum = sum;
        }

        private Vector3 RandomPosition() => new(random.Next(-15, 48), 0, random.Next(-15, 48));

        private ServerFrame NextTick()
        {
            var frame = new ServerFrame { Tick = (ulong)Math.Round(scene.WorldMs / Messages.TickMs) };
            if (frame.Tick % TicksPerPong == 0)
            {
                frame.Notices.Add(new Notice { Pong = new Pong { ClockMs = frame.Tick * Messages.TickMs } });
            }
            for (int index = 0; index < poses.Length; index++)
            {
                Pose next = Wander(poses[index]);
                Messages.AddStep(frame, (uint)index + 1, poses[index], next);
                poses[index] = next;
            }
            AcknowledgeInput(frame);
            return frame;
        }

        private Pose Wander(Pose pose)
        {
            if (random.Next(4) == 0)
            {
                pose.Heading = (uint)((pose.Heading + 360 + random.Next(-40, 41)) % 360);
            }
            double radians = pose.Heading * Math.PI / 180;
            pose.X += (int)(32 * Math.Sin(radians));
            pose.Z += (int)(32 * Math.Cos(radians));
            pose.Y += random.Next(8) == 0 ? random.Next(-16, 17) : 0;
            pose.Course = 1;
            return pose;
        }

        /// <summary>Agrees with the input from three ticks ago.</summary>
        private void AcknowledgeInput(ServerFrame frame)
        {
            foreach (MoveInput input in scene.Inputs)
            {
                ownPosition += input.Offset;
                inputsInFlight.Enqueue((input.Number, ownPosition));
            }
            // The list keeps its room, so that recording a message in it allocates nothing.
            scene.Connection.Sent.Clear();
            if (inputsInFlight.Count > 3)
            {
                (uint number, Vector3 position) = inputsInFlight.Dequeue();
                Pose next = Messages.PoseAt(position, isMoving: true);
                Messages.AddStep(frame, 0, ownPose, next);
                ownPose = next;
                frame.AcknowledgedInput = number;
            }
        }
    }
}
