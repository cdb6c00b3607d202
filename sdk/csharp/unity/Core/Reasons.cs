#nullable enable

namespace Marchland
{
    /// <summary>The reasons that the library gives by itself. The server's come from the protocol's enums.</summary>
    internal static class Reasons
    {
        public const string AlreadyConnected = "already_connected";
        public const string Cancelled = "cancelled";
        public const string ClientTooOld = "client_too_old";
        public const string ConnectionFailed = "connection_failed";
        public const string InvalidArgument = "invalid_argument";
        public const string Malformed = "malformed";
        public const string NotConnected = "not_connected";
        public const string OutcomeUnknown = "outcome_unknown";
        public const string SecretStoreFailed = "secret_store_failed";
        public const string ServerTooOld = "server_too_old";
        public const string TooLong = "too_long";
    }
}
