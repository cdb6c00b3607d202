using System;
using System.Collections.Generic;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland.Tests
{
    /// <summary>
    /// Applies a scene's inputs at each tick, over a line with 150 ms of delay and 30 ms of jitter each way. It walks
    /// each input in a straight line until a wall, as the server does, with none of the client's code.
    /// </summary>
    internal sealed class MovementServer
    {
        private readonly Scene scene;
        private readonly Protocol.Terrain ground;
        private readonly DelayLine<ClientMessage> up = new(150, 30);
        private readonly DelayLine<ServerFrame> down = new(150, 30);
        private ServerFrame frame = new();
        private Pose sentPose = Messages.PoseAt(Messages.Start);
        private int sentCount;
        private ulong tick;
        private ulong teleportTick;
        private bool isMoving;

        public MovementServer(Scene scene, Protocol.Terrain ground)
        {
            this.scene = scene;
            this.ground = ground;
            tick = scene.Tick;
            scene.Receive(new Notice { Terrain = ground });
        }

        public Vector3 Position { get; set; } = Messages.Start;

        public void Teleport(Vector3 position)
        {
            Position = position;
            teleportTick = tick + 1;
            frame.Notices.Add(new Notice { Teleported = new Teleported { Map = Messages.Yard, Position = position } });
        }

        /// <summary>Plays with a direction held. Returns how far the player was drawn to move in each frame.</summary>
        public List<Vector3> Run(double durationMs, Vector3 direction)
        {
            var moves = new List<Vector3>();
            for (double frames = Math.Round(durationMs / Scene.FrameMs); frames > 0; frames--)
            {
                for (; sentCount < scene.Connection.Sent.Count; sentCount++)
                {
                    up.Send(scene.Connection.Sent[sentCount], scene.NowMs);
                }
                if (scene.Tick > tick)
                {
                    RunTick();
                }
                down.Receive(scene.NowMs).ForEach(scene.Connection.Deliver);
                Vector3 before = scene.Me.Position;
                scene.Step(direction);
                moves.Add(scene.Me.Position - before);
            }
            return moves;
        }

        private void RunTick()
        {
            tick = scene.Tick;
            foreach (ClientMessage message in up.Receive(scene.NowMs))
            {
                if (message.MoveInput is { } input)
                {
                    Walk(input.LastReceivedTick >= teleportTick ? input.Offset : Vector3.Zero);
                    isMoving = !input.Stops;
                    frame.AcknowledgedInput = input.Number;
                }
            }
            Pose pose = Messages.PoseAt(Position, isMoving);
            if (!pose.Equals(sentPose))
            {
                Messages.AddStep(frame, 0, sentPose, pose);
                sentPose = pose;
            }
            frame.Tick = tick;
            down.Send(frame, scene.NowMs);
            frame = new ServerFrame();
        }

        private void Walk(Vector3 offset)
        {
            Vector3 start = Position;
            for (int percent = 1; percent <= 100; percent++)
            {
                Vector3 next = start + offset * (percent / 100f);
                int height = ground.Added[0].Heights[32 * (int)next.Z + (int)next.X];
                if (height == short.MinValue)
                {
                    return;
                }
                Position = new Vector3(next.X, height, next.Z);
            }
        }
    }
}
