using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using Marchland.Protocol;

namespace Marchland.Tests
{
    internal static class AllocationTests
    {
        public static void TheRuntimeCountsEvenOneSmallObject() =>
            Assert.Between(1, 100, BytesAllocatedBy(() => GC.KeepAlive(new object())));

        public static void AFrameOfMovesAllocatesNothing()
        {
            var crowd = new Crowd(500);
            Action runFrame = crowd.RunFrame;
            long bytes = 0;
            for (int frame = -300; frame < 600; frame++)
            {
                crowd.Prepare();
                long frameBytes = BytesAllocatedBy(runFrame);
                bytes += frame < 0 ? 0 : frameBytes;
            }
            Assert.Equal(0, bytes);
            Assert.Equal((501, 0), (crowd.Client.Entities.Count, crowd.Corrections));
            Assert.True(crowd.Client.Me!.ServerPosition != Messages.Start, "No input was acknowledged.");
        }

        public static void ReadingAndWritingAWebSocketAllocatesNothing()
        {
            var framing = new WebSocketFraming(new Uri(Scene.Url), _ => { });
            using var socket = new MemoryStream(new byte[] { 0x82, 2, 1, 2 });
            using var input = new BufferedStream(socket);
            var message = new ByteBuffer();
            var output = new ByteBuffer();
            void Echo()
            {
                socket.Position = 0;
                output.Clear();
                framing.Read(input, message);
                framing.Write(message.Span, output);
            }

            Echo();
            Assert.Equal(0, BytesAllocatedBy(Echo, times: 1000));
        }

        public static void ARealSocketAllocatesNothingOnTheGamesThread()
        {
            var listener = new TcpListener(IPAddress.Loopback, 0);
            listener.Start();
            using var transport = new SocketTransport(new Uri($"tcp://{listener.LocalEndpoint}"), null);
            using Socket peer = listener.AcceptSocket();
            listener.Stop();
            peer.NoDelay = true;
            new Thread(() => Mirror(peer)) { IsBackground = true }.Start();
            byte[] message = new byte[300];
            void Exchange()
            {
                transport.Send(message);
                ArraySegment<byte> answer;
                while (!transport.TryReceive(out answer))
                {
                    Assert.True(transport.Failure == null);
                    Thread.Yield();
                }
                Assert.True(answer.Count == message.Length);
            }

            Exchange();
            Assert.Equal(0, BytesAllocatedBy(Exchange, times: 100));
        }

        private static void Mirror(Socket peer)
        {
            byte[] bytes = new byte[1024];
            try
            {
                for (int count; (count = peer.Receive(bytes)) > 0;)
                {
                    peer.Send(bytes, count, SocketFlags.None);
                }
            }
            catch (Exception error) when (error is SocketException or ObjectDisposedException)
            {
                // The test is over.
            }
        }

        private static long BytesAllocatedBy(Action action, int times = 1)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int time = 0; time < times; time++)
            {
                action();
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
    }
}
