using System;
using System.IO;
using System.Linq;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland.Tests
{
    internal static class CodecTests
    {
        // The bytes in hexadecimal come from Google's protobuf library.
        public static void WritesWhatProtobufWrites()
        {
            var input = new MoveInput
            {
                Number = uint.MaxValue,
                Offset = new Vector3(-0.5f, 0, 0.25f),
                Heading = 90,
                Stops = true,
                LastReceivedTick = (1UL << 53) + 1,
            };
            Assert.Equal(
                "da022208ffffffff0f120a0d000000bf1d0000803e1d0000b4422001288180808080808010",
                Hex.Encode(Write(new ClientMessage { MoveInput = input })));
            Assert.Equal("50feffffffffffffffff01a006ac02", Hex.Encode(Write(new() { Target = -2, RequestId = 300 })));
        }

        public static void ReadsWhatProtobufWrites()
        {
            ServerFrame frame = Read(FromHex(
                "1205160340c203221910092206e5a4aae9838e4a030881017a080a0468616972100138ffffffffffffffffff014000"));
            Assert.Sequence(frame.Steps, 22u, 3u, 64u, 450u);
            Protocol.Entity entity = frame.Entered.Single();
            Assert.Equal((9, "太郎", -65, -1), (entity.Id, entity.Name, entity.Pose.X, entity.Appearance["hair"]));
            Assert.Equal((ulong.MaxValue, (uint?)0), (frame.Tick, frame.AcknowledgedInput));
        }

        public static void TextOfAnyLengthAndScriptSurvives()
        {
            foreach (string letter in new[] { "a", "ж", "界", "🌍" })
            {
                foreach (int length in new[] { 0, 1, 127, 128, 254, 255, 20_000 })
                {
                    string text = string.Concat(Enumerable.Repeat(letter, length));
                    byte[] request = Write(new ClientMessage { Chat = new Chat { Text = text } });
                    Assert.Equal(text, ServerCodec.ReadClientMessage(new ProtoReader(request)).Chat!.Text);
                    byte[] frame = FakeTransport.Encode(Messages.Frame(new Notice { OnScreen = text }));
                    Assert.Equal(text, Read(frame).Notices[0].OnScreen);
                }
            }
        }

        public static void AZeroInAOneofIsSent() => Assert.Equal("5000", Hex.Encode(Write(new() { Target = 0 })));

        public static void UnknownFieldsOfEveryWireTypeAreSkipped()
        {
            const string unknown = "f801ff01" + "f9010102030405060708" + "fa01020102" + "fd0101020304";
            Assert.Equal(5UL, Read(FromHex(unknown + "3805" + unknown)).Tick);
        }

        public static void NumbersThatAreNotPackedAreRead() => Assert.Sequence(Read(FromHex("18011802")).Left, 1u, 2u);

        public static void AnUnknownReasonIsUnspecified()
        {
            ServerFrame frame = Read(FakeTransport.Encode(Messages.Frame(Messages.Refusal(1, (RefusedReason)999))));
            Assert.Equal("unspecified", Codec.NameOf(frame.Notices[0].Refused!.Reason));
        }

        public static void AReusedFrameKeepsNothing()
        {
            ServerFrame frame = Read(FromHex("1801" + "3805" + "4009"));
            Codec.ReadServerFrame(new ProtoReader(Array.Empty<byte>()), frame);
            Assert.Equal((0, 0UL, (uint?)null), (frame.Left.Count, frame.Tick, frame.AcknowledgedInput));
        }

        public static void BadBytesAreRefused()
        {
            string[] cases = { "38", "3880", "0a05", "0affffffffffffffffff01", "00", "3b", "38ffffffffffffffffffffff" };
            foreach (string hex in cases)
            {
                Assert.Throws<InvalidDataException>(() => Read(FromHex(hex)));
            }
        }

        public static void WidgetsNestedWithoutEndAreRefused()
        {
            var widget = new Widget();
            for (int depth = 0; depth < 200; depth++)
            {
                widget = new Widget { List = new WidgetList { Widgets = { widget } } };
            }
            var notice = new Notice { Window = new Window { Widgets = { widget } } };
            Assert.Throws<InvalidDataException>(() => Read(FakeTransport.Encode(Messages.Frame(notice))));
        }

        private static byte[] FromHex(string hex) =>
            Enumerable.Range(0, hex.Length / 2).Select(at => Convert.ToByte(hex.Substring(2 * at, 2), 16)).ToArray();

        private static byte[] Write(ClientMessage message)
        {
            var writer = new ProtoWriter();
            Codec.WriteClientMessage(writer, message);
            return writer.Written.ToArray();
        }

        private static ServerFrame Read(byte[] bytes)
        {
            var frame = new ServerFrame();
            Codec.ReadServerFrame(new ProtoReader(bytes), frame);
            return frame;
        }
    }
}
