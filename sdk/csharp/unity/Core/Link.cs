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

        /// <summary>Whether a Hello or a Play is unanswered. The server reads no pings meanwhile.</summary>
        private bool isAwaitingAnswer;

        /// <summary>The server's limit on one message, or 0 if it has named none.</summary>
        private uint maxMessageBytes;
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
                return events.Queue.Answer(Result.Failure(Reasons.AlreadyConnected, "leave before joining again"));
            }
            try
            {
                ulong clientId = (ulong)random.Next() + 1;
                var joining = new Session(url, options, store, clientId);
                Result loaded = joining.Credentials.LoadGuestSecret();
                if (!loaded.Ok)
                {
                    return events.Queue.Answer(loaded);
                }
                Connect(joining, nowMs);
                session = joining;
            }
            catch (ArgumentException error)
            {
                return events.Queue.Answer(Result.Invalid(Result.DetailOf(error)));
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
                return events.Queue.Answer(Result.Failure(Reasons.AlreadyConnected, "a character has been chosen"));
            }
            var message = new ClientMessage { Play = play };
            if (CheckSize(message) is { } tooLong)
            {
                return events.Queue.Answer(tooLong);
            }
            SendLogin(message, nowMs);
            login = new TaskCompletionSource<Result>();
            return login.Task;
        }

        public void Leave()
        {
            if (session == null)
            {
                return;
            }
            if (transport != null && isHelloSent)
            {
                Send(new ClientMessage { LogOut = true });
                // The program may be about to exit, which would stop the transport before it had sent the logout.
                transport.Flush();
            }
            EndSession();
            ResolveLoginTask(Result.Failure(Reasons.Cancelled, "the game left before the login was over"));
        }

        /// <summary>Sends a message, unless there is no connection on which the login has begun.</summary>
        public void Send(ClientMessage message)
        {
            if (transport != null && isHelloSent)
            {
                transport.Send(Encode(message));
            }
        }

        /// <summary>The failure for a message so long that the server would end the connection, or null.</summary>
        public Result? CheckSize(ClientMessage message)
        {
            int bytes = Encode(message).Count;
            return maxMessageBytes > 0 && bytes > maxMessageBytes
                ? Result.Failure(Reasons.TooLong, $"the request has {bytes} bytes, and the limit is {maxMessageBytes}")
                : null;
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
        public void UpdateTimers(double nowMs)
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
                TimeOut("the server has not answered for 10 s");
            }
            else if (nowMs >= loginDeadlineMs)
            {
                TimeOut("the login has taken 60 s");
            }
            else if (nowMs >= nextPingMs)
            {
                // The Pong repeats the number, so nothing need be remembered about each ping.
                Send(new ClientMessage { Ping = (ulong)(long)nowMs });
                nextPingMs = nowMs + pingIntervalMs;
                if (!isAwaitingAnswer)
                {
                    silenceDeadlineMs = Math.Min(silenceDeadlineMs, nowMs + SilenceTimeoutMs);
                }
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
                    isAwaitingAnswer = false;
                    session!.Credentials.HandleAccepted(accepted);
                    break;
                case { LoginRefused: { } refused }:
                    isAwaitingAnswer = false;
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
        public void CompleteLogin(ClientState state)
        {
            loginDeadlineMs = Never;
            retryWaitMs = FirstRetryMs;
            SetState(state);
            ResolveLoginTask(Result.Success);
        }

        /// <summary>Ends the connection. The session resumes, unless that is final or the first login.</summary>
        public void Close(Result cause, bool isFinal)
        {
            if (State == ClientState.Connecting)
            {
                EndSession();
                ResolveLoginTask(cause);
            }
            else if (isFinal)
            {
                EndSession();
                events.RaiseDisconnected(cause);
                ResolveLoginTask(cause);
            }
            else
            {
                session!.Credentials.Hello.IsResuming = true;
                retryAtMs = Never;
                SetState(ClientState.Resuming);
                EndConnection();
                ResolveLoginTask(Result.OutcomeUnknown());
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
            if (current.Credentials.HasToken)
            {
                current.Credentials.Hello.Token = Token;
            }
            SendLogin(new ClientMessage { Hello = current.Credentials.Hello }, nowMs);
            nextPingMs = nowMs + pingIntervalMs;
        }

        /// <summary>Sends a Hello or a Play. Only the login's time limit applies until the answer.</summary>
        private void SendLogin(ClientMessage message, double nowMs)
        {
            Send(message);
            isAwaitingAnswer = true;
            silenceDeadlineMs = Never;
            loginDeadlineMs = nowMs + LoginTimeoutMs;
        }

        /// <summary>The bytes are valid until the next call.</summary>
        private ArraySegment<byte> Encode(ClientMessage message)
        {
            writer.Clear();
            Codec.WriteClientMessage(writer, message);
            return writer.Written;
        }

        private void HandleAccount(Credentials credentials, Account account)
        {
            credentials.HandleAccount(account, events);
            maxMessageBytes = account.MaxMessageBytes;
            Secret = credentials.Hello.Secret;
            if (account.Revision < ProtocolRevision)
            {
                string detail = $"the server has revision {account.Revision} of the protocol, and the game needs " +
                    $"revision {ProtocolRevision}, so upgrade the server";
                Send(new ClientMessage { LogOut = true });
                Close(Result.Failure(Reasons.ServerTooOld, detail), isFinal: true);
            }
            else if (credentials.Hello.Lobby && State != ClientState.Lobby)
            {
                isAwaitingAnswer = false;
                CompleteLogin(ClientState.Lobby);
            }
        }

        private void HandleLoginRefused(LoginRefused refused)
        {
            bool isTooOld = refused.Reason == LoginRefusedReason.OldClient;
            var result = Result.Failure(isTooOld ? Reasons.ClientTooOld : Codec.NameOf(refused.Reason), refused.Detail);
            if (State == ClientState.Lobby)
            {
                loginDeadlineMs = Never;
                ResolveLoginTask(result);
                return;
            }
            bool isRetryable = refused.Reason
                is LoginRefusedReason.Unavailable or LoginRefusedReason.Limit or LoginRefusedReason.AlreadyOnline;
            Close(result, isFinal: !isRetryable);
        }

        private void HandleGoodbye(Goodbye goodbye)
        {
            if (goodbye.Reason == GoodbyeReason.Version)
            {
                bool isClientOlder = goodbye.Version > ProtocolVersion;
                string detail = $"the server has version {goodbye.Version} of the protocol, and the game has version " +
                    $"{ProtocolVersion}, so upgrade the {(isClientOlder ? "game" : "server")}";
                string reason = isClientOlder ? Reasons.ClientTooOld : Reasons.ServerTooOld;
                Close(Result.Failure(reason, detail), isFinal: true);
                return;
            }
            bool isFinal = goodbye.Reason is GoodbyeReason.Replaced or GoodbyeReason.Kicked or GoodbyeReason.Malformed;
            Close(Result.Failure(Codec.NameOf(goodbye.Reason), goodbye.Detail), isFinal);
        }

        /// <summary>Call it after SetState, so that the game learns the state before its requests fail.</summary>
        private void EndConnection()
        {
            transport?.Dispose();
            transport = null;
            ConnectionEnded?.Invoke();
        }

        private void EndSession()
        {
            session = null;
            RoundTripMs = 0;
            SessionEnded?.Invoke();
            SetState(ClientState.Disconnected);
            EndConnection();
        }

        private void ResolveLoginTask(Result result)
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
