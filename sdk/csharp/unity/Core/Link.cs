#nullable enable

using System;
using System.IO;
using System.Threading.Tasks;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>Logs in, pings, and connects again when a connection drops.</summary>
    internal sealed class Link
    {
        public const uint ProtocolVersion = 1;
        public const uint ProtocolRevision = 1;

        private const double PingIntervalMs = 2000;
        private const double SilenceTimeoutMs = 10_000;
        private const double LoginTimeoutMs = 60_000;
        private const double FirstRetryMs = 250;
        private const double MaxRetryMs = 5000;
        private const double Never = double.PositiveInfinity;

        private readonly ClientEvents events;
        private readonly TransportFactory connect;
        private readonly Random random;
        private readonly ProtoWriter writer = new();

        private Session? session;
        private ITransport? transport;

        /// <summary>The task of a Join or a Play that is under way.</summary>
        private TaskCompletionSource<Result>? login;

        private bool isHelloSent;
        private double pingIntervalMs;
        private double nextPingMs;
        private double silenceDeadlineMs;
        private double loginDeadlineMs;
        private double retryWaitMs;
        private double retryAtMs;

        public Link(ClientEvents events, ClientOptions options)
        {
            this.events = events;
            connect = options.Connect;
            random = options.Random;
        }

        /// <summary>A connection has ended. Unlike the client's events, these two are raised at once.</summary>
        public event Action? ConnectionEnded;

        /// <summary>The session has ended, by Leave or for good.</summary>
        public event Action? SessionEnded;

        public ClientState State { get; private set; }

        public bool HasConnection => transport != null;

        public string Secret { get; private set; } = "";

        public string Token { get; set; } = "";

        public double RoundTripMs { get; private set; }

        public Task<Result> Join(string url, JoinOptions options, ISecretStore store, double nowMs)
        {
            if (session != null)
            {
                return events.Queue.Answer(Result.Failure(Reasons.AlreadyConnected, "Leave before joining again."));
            }
            try
            {
                session = new Session(url, options, store);
                Connect(session, nowMs);
            }
            catch (Exception error) when (error is ArgumentException or IOException or UnauthorizedAccessException)
            {
                session = null;
                return events.Queue.Answer(Result.Invalid(error.Message));
            }
            Secret = session.Credentials.Hello.Secret;
            Token = session.Credentials.Hello.Token;
            SetState(ClientState.Connecting);
            login = new TaskCompletionSource<Result>();
            return login.Task;
        }

        public Task<Result> Play(Play play, double nowMs)
        {
            if (State is not (ClientState.Lobby or ClientState.Playing))
            {
                return events.Queue.Answer(Result.NotConnected());
            }
            if (State == ClientState.Playing || login != null)
            {
                return events.Queue.Answer(Result.Failure(Reasons.AlreadyOnline, "A character has been chosen."));
            }
            Send(new ClientMessage { Play = play });
            loginDeadlineMs = nowMs + LoginTimeoutMs;
            login = new TaskCompletionSource<Result>();
            return login.Task;
        }

        public void Leave()
        {
            if (session == null)
            {
                return;
            }
            Send(new ClientMessage { LogOut = true });
            CompleteLogin(Result.Failure(Reasons.ConnectionFailed, "The game left before the login was over."));
            EndSession();
        }

        /// <summary>Sends a message, unless there is no connection on which the login has begun.</summary>
        public void Send(ClientMessage message)
        {
            if (transport != null && isHelloSent)
            {
                writer.Clear();
                Codec.WriteClientMessage(writer, message);
                transport.Send(writer.Written);
            }
        }

        /// <summary>Reads the next frame into <paramref name="frame"/>, or notices that no more will come.</summary>
        /// <exception cref="InvalidDataException">The frame cannot be read.</exception>
        public bool TryReceive(ServerFrame frame)
        {
            if (transport == null)
            {
                return false;
            }
            // The failure is read first, or a Goodbye that came between the two reads would be missed.
            Result? failure = transport.Failure;
            if (transport.TryReceive(out ArraySegment<byte> message))
            {
                silenceDeadlineMs = Never;
                Codec.ReadServerFrame(new ProtoReader(message), frame);
                return true;
            }
            if (failure != null)
            {
                Close(failure, isFinal: failure.Reason == Reasons.Malformed);
            }
            return false;
        }

        /// <summary>
        /// Does whatever is due. Call it after receiving, so that the game's own stall is no timeout.
        /// </summary>
        public void Update(double nowMs)
        {
            if (session == null)
            {
                return;
            }
            if (transport == null)
            {
                Retry(session, nowMs);
            }
            else if (transport.IsOpen && !isHelloSent)
            {
                SendHello(session, nowMs);
            }
            else if (nowMs >= silenceDeadlineMs)
            {
                TimeOut("The server has not answered for 10 s.");
            }
            else if (nowMs >= loginDeadlineMs)
            {
                TimeOut("The login has taken 60 s.");
            }
            else if (nowMs >= nextPingMs)
            {
                // The Pong repeats the number, so nothing need be remembered about each ping.
                Send(new ClientMessage { Ping = (ulong)(long)nowMs });
                nextPingMs = nowMs + pingIntervalMs;
                silenceDeadlineMs = Math.Min(silenceDeadlineMs, nowMs + SilenceTimeoutMs);
            }
        }

        public void HandleNotice(Notice notice, double nowMs)
        {
            switch (notice)
            {
                case { Account: { } account }:
                    HandleAccount(session!.Credentials, account);
                    break;
                case { Accepted: { } accepted }:
                    session!.Credentials.HandleAccepted(accepted);
                    break;
                case { LoginRefused: { } refused }:
                    HandleLoginRefused(refused);
                    break;
                case { Entered: { IdleTimeoutS: > 0 } entered }:
                    pingIntervalMs = Math.Min(PingIntervalMs, entered.IdleTimeoutS * 1000.0 / 3);
                    nextPingMs = Math.Min(nextPingMs, nowMs + pingIntervalMs);
                    break;
                case { Pong: { } pong }:
                    RoundTripMs = (long)nowMs - (long)pong.Nonce;
                    break;
                case { Goodbye: { } goodbye }:
                    HandleGoodbye(goodbye);
                    break;
            }
        }

        /// <summary>Ends a login or a resume, since the client has reached the lobby or the world.</summary>
        public void FinishLogin(ClientState state)
        {
            loginDeadlineMs = Never;
            retryWaitMs = FirstRetryMs;
            SetState(state);
            CompleteLogin(Result.Success);
        }

        /// <summary>Ends the connection. The session resumes, unless that is final or the first login.</summary>
        public void Close(Result cause, bool isFinal)
        {
            if (State == ClientState.Connecting)
            {
                EndSession();
                CompleteLogin(cause);
            }
            else if (isFinal)
            {
                EndSession();
                events.RaiseDisconnected(cause);
                CompleteLogin(cause);
            }
            else
            {
                EndConnection();
                retryAtMs = Never;
                SetState(ClientState.Resuming);
                CompleteLogin(Result.CutOff());
            }
        }

        private void TimeOut(string detail) => Close(Result.Failure(Reasons.ConnectionFailed, detail), isFinal: false);

        private void Connect(Session current, double nowMs)
        {
            transport = connect(current.Url, current.Certificate);
            isHelloSent = false;
            pingIntervalMs = PingIntervalMs;
            nextPingMs = Never;
            silenceDeadlineMs = nowMs + SilenceTimeoutMs;
            loginDeadlineMs = nowMs + LoginTimeoutMs;
        }

        private void Retry(Session current, double nowMs)
        {
            if (retryAtMs == Never)
            {
                // The wait is cut at random, so that a whole world does not come back in the same instant.
                retryAtMs = nowMs + retryWaitMs * (1 - random.NextDouble() / 2);
                retryWaitMs = Math.Min(2 * retryWaitMs, MaxRetryMs);
            }
            else if (nowMs >= retryAtMs)
            {
                Connect(current, nowMs);
            }
        }

        private void SendHello(Session current, double nowMs)
        {
            isHelloSent = true;
            current.Credentials.Hello.Token = Token;
            Send(new ClientMessage { Hello = current.Credentials.Hello });
            nextPingMs = nowMs + pingIntervalMs;
            silenceDeadlineMs = nowMs + SilenceTimeoutMs;
            loginDeadlineMs = nowMs + LoginTimeoutMs;
        }

        private void HandleAccount(Credentials credentials, Account account)
        {
            credentials.HandleAccount(account, events.Queue);
            Secret = credentials.Hello.Secret;
            if (account.Revision < ProtocolRevision)
            {
                string detail = $"The server has revision {account.Revision} of the protocol, and the game needs " +
                    $"revision {ProtocolRevision}. Upgrade the server.";
                Send(new ClientMessage { LogOut = true });
                Close(Result.Failure(Reasons.ServerTooOld, detail), isFinal: true);
            }
            else if (credentials.Hello.Lobby && State != ClientState.Lobby)
            {
                FinishLogin(ClientState.Lobby);
            }
        }

        private void HandleLoginRefused(LoginRefused refused)
        {
            bool isTooOld = refused.Reason == LoginRefusedReason.OldClient;
            var result = Result.Failure(isTooOld ? Reasons.ClientTooOld : Codec.NameOf(refused.Reason), refused.Detail);
            if (State == ClientState.Lobby)
            {
                loginDeadlineMs = Never;
                CompleteLogin(result);
                return;
            }
            bool mayPass = refused.Reason
                is LoginRefusedReason.Unavailable or LoginRefusedReason.Limit or LoginRefusedReason.AlreadyOnline;
            Close(result, isFinal: !mayPass);
        }

        private void HandleGoodbye(Goodbye goodbye)
        {
            if (goodbye.Reason == GoodbyeReason.Version)
            {
                bool isClientOlder = goodbye.Version > ProtocolVersion;
                string detail = $"The server has version {goodbye.Version} of the protocol, and the game has version " +
                    $"{ProtocolVersion}. Upgrade the {(isClientOlder ? "game" : "server")}.";
                string reason = isClientOlder ? Reasons.ClientTooOld : Reasons.ServerTooOld;
                Close(Result.Failure(reason, detail), isFinal: true);
                return;
            }
            bool isFinal = goodbye.Reason is GoodbyeReason.Replaced or GoodbyeReason.Kicked or GoodbyeReason.Malformed;
            Close(Result.Failure(Codec.NameOf(goodbye.Reason), goodbye.Detail), isFinal);
        }

        private void EndConnection()
        {
            transport?.Dispose();
            transport = null;
            ConnectionEnded?.Invoke();
        }

        private void EndSession()
        {
            EndConnection();
            session = null;
            SessionEnded?.Invoke();
            SetState(ClientState.Disconnected);
        }

        private void CompleteLogin(Result result)
        {
            if (login != null)
            {
                events.Queue.Complete(login, result);
                login = null;
            }
        }

        private void SetState(ClientState state)
        {
            if (State != state)
            {
                State = state;
                events.RaiseStateChanged(state);
            }
        }
    }
}
