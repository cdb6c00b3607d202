using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Numerics;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Marchland.Protocol;

namespace Marchland.Conformance
{
    /// <summary>Lets the scenarios call one client. sdk/README.md describes the protocol.</summary>
    internal sealed class Driver
    {
        private const double FrameMs = 1000.0 / 60;

        private readonly MarchlandClient client;
        private readonly ViewReporter reporter;
        private readonly TextWriter output;
        private readonly List<(JsonValue? Id, Task<Result> Task)> calls = new();
        private JsonArray frames = new();
        private Vector3? heldDirection;

        private Driver(MarchlandClient client, TextWriter output)
        {
            this.client = client;
            this.output = output;
            reporter = new ViewReporter(client);
        }

        private static void Main(string[] arguments)
        {
            using var scenario = new TcpClient { NoDelay = true };
            scenario.Connect(IPAddress.Loopback, int.Parse(arguments[0], CultureInfo.InvariantCulture));
            using var input = new StreamReader(scenario.GetStream(), Encoding.UTF8);
            using var output = new StreamWriter(scenario.GetStream(), new UTF8Encoding(false)) { AutoFlush = true };
            using var lines = new BlockingCollection<string>();
            new Thread(() => ReadLines(input, lines)) { IsBackground = true }.Start();

            // The client's clock stands still within a frame, so that a recorded position matches its time.
            var stopwatch = Stopwatch.StartNew();
            double nowMs = 0;
            using var client = new MarchlandClient(new ClientOptions { Clock = () => nowMs });
            client.SecretStore = new MemorySecretStore();
            var driver = new Driver(client, output);
            while (!lines.IsCompleted)
            {
                double previousMs = nowMs;
                nowMs = stopwatch.Elapsed.TotalMilliseconds;
                driver.RunFrame(nowMs, (float)(nowMs - previousMs) / 1000);
                while (lines.TryTake(out string line))
                {
                    driver.HandleCall(JsonValue.Parse(line)!);
                }
                Thread.Sleep((int)Math.Max(0, nowMs + FrameMs - stopwatch.Elapsed.TotalMilliseconds));
            }
        }

        private static void ReadLines(TextReader input, BlockingCollection<string> lines)
        {
            try
            {
                while (input.ReadLine() is { } line)
                {
                    lines.Add(line);
                }
            }
            catch (IOException)
            {
                // A scenario that ends with answers unread resets the connection.
            }
            lines.CompleteAdding();
        }

        private static Vector3 ToVector(JsonValue value) =>
            new((float)value[0]!.AsDouble(), (float)value[1]!.AsDouble(), (float)value[2]!.AsDouble());

        private static Portion ToPortion(JsonValue? value) =>
            new() { Stack = value!["stack"]!.AsString(), Count = (uint)value["count"]!.AsLong() };

        private static JoinOptions ToOptions(JsonValue value)
        {
            var options = new JoinOptions
            {
                Name = value["name"]?.AsString(),
                Password = value["password"]?.AsString(),
                SignUp = value["sign_up"]?.AsBool() ?? false,
                Token = value["token"]?.AsString(),
                Secret = value["secret"]?.AsString(),
                Class = value["class"]?.AsString(),
                Lobby = value["lobby"]?.AsBool() ?? false,
                Invite = value["invite"]?.AsString(),
                Language = value["language"]?.AsString(),
                ClientVersion = (uint)(value["client_version"]?.AsLong() ?? 0),
                Certificate = value["certificate"]?.AsString(),
            };
            foreach (var (part, choice) in value["appearance"]?.AsObject() ?? new JsonObject())
            {
                options.Appearance[part] = (int)choice!.AsLong();
            }
            return options;
        }

        private void RunFrame(double nowMs, float delta)
        {
            client.Update();
            if (heldDirection is { } direction)
            {
                client.Move(direction, delta);
            }
            frames.Add(reporter.DescribeFrame(nowMs, heldDirection ?? Vector3.Zero));

            foreach (var call in calls.FindAll(call => call.Task.IsCompleted))
            {
                Result result = call.Task.Result;
                Answer(call.Id, new() { ["ok"] = result.Ok, ["reason"] = result.Reason, ["detail"] = result.Detail });
                calls.Remove(call);
            }
        }

        private void HandleCall(JsonValue call)
        {
            JsonValue? id = call["id"];
            string name = call["call"]!.AsString();
            JsonArray arguments = call["args"]?.AsArray() ?? new JsonArray();
            switch (name)
            {
                case "leave":
                    client.Leave();
                    Answer(id, new() { ["ok"] = true });
                    break;
                case "hold":
                    heldDirection = ToVector(arguments[0]!);
                    Answer(id, new() { ["ok"] = true });
                    break;
                case "record":
                    Answer(id, new() { ["frames"] = frames });
                    frames = new JsonArray();
                    break;
                case "view":
                    Answer(id, new() { ["view"] = reporter.DescribeView() });
                    break;
                default:
                    calls.Add((id, Request(name, arguments)));
                    break;
            }
        }

        private Task<Result> Request(string name, JsonArray arguments)
        {
            JsonValue? At(int index) => arguments.ElementAtOrDefault(index);
            string Text(int index) => At(index)?.AsString() ?? "";
            int Number(int index) => (int)(At(index)?.AsLong() ?? 0);
            JsonObject Members(int index) => At(index)?.AsObject() ?? new JsonObject();

            return name switch
            {
                "join" => client.Join(Text(0), ToOptions(Members(1))),
                "play" => client.Play(Text(0), ToOptions(Members(1))),
                "go_to" => client.GoTo(ToVector(At(0)!)),
                "select" => client.Select(Number(0)),
                "act" => client.Act(Text(0), Number(1)),
                "auto_attack" => client.AutoAttack(Number(0)),
                "pick_up" => client.PickUp(Number(0)),
                "drop" => client.Drop(Text(0), (uint)Number(1)),
                "offer_trade" => client.OfferTrade(Number(0), At(1)?.AsArray().Select(ToPortion)),
                "accept_trade" => client.AcceptTrade(),
                "invite" => client.Invite(Text(0)),
                "join_party" => client.JoinParty(Text(0)),
                "say" => client.Say(Text(0)),
                "whisper" => client.Whisper(Text(0), Text(1)),
                "talk" => client.Talk(Number(0), Text(1)),
                "send_custom" => client.SendCustom(Text(0), At(1)),
                "press_button" => client.PressButton(
                    Text(0), Text(1), Members(2).ToDictionary(input => input.Key, input => input.Value!.AsString())),
                "close_window" => client.CloseWindow(Text(0)),
                _ => throw new ArgumentException($"There is no call \"{name}\"."),
            };
        }

        private void Answer(JsonValue? id, JsonObject answer)
        {
            answer["id"] = id;
            output.Write($"{answer}\n");
        }
    }
}
