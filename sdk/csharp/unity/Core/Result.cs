#nullable enable

using System;

namespace Marchland
{
    /// <summary>How a request or a session ended.</summary>
    public sealed class Result
    {
        internal static readonly Result Success = new(true, "", "");

        private Result(bool ok, string reason, string detail)
        {
            Ok = ok;
            Reason = reason;
            Detail = detail;
        }

        /// <summary>Whether the request was carried out.</summary>
        public bool Ok { get; }

        /// <summary>Why not, for the program, such as <c>name_taken</c> or <c>outcome_unknown</c>.</summary>
        public string Reason { get; }

        /// <summary>Why not, for the player. Show it as plain text.</summary>
        public string Detail { get; }

        /// <summary>Makes a failure, as a transport must when its connection ends.</summary>
        public static Result Failure(string reason, string detail) => new(false, reason, detail);

        /// <summary>"ok", or the reason and the detail.</summary>
        public override string ToString() => Ok ? "ok" : $"{Reason}: {Detail}";

        internal static Result Unreadable(string cause) =>
            Failure(Reasons.Malformed, $"the server sent something that cannot be read: {cause}");

        internal static Result Invalid(string detail) => Failure(Reasons.InvalidArgument, detail);

        internal static Result NotConnected() => Failure(Reasons.NotConnected, "there is no connection to the server");

        internal static Result OutcomeUnknown() =>
            Failure(Reasons.OutcomeUnknown, "the connection ended before the server had answered");

        internal static Result SecretStoreFailed(Exception error) =>
            Failure(Reasons.SecretStoreFailed, $"the guest's secret cannot be read or stored: {DetailOf(error)}");

        /// <summary>An exception's message in the form of a detail: in lower case, with no full stop.</summary>
        internal static string DetailOf(Exception error)
        {
            string text = error.Message.TrimEnd().TrimEnd('.');
            bool beginsWithAcronym = text.Length > 1 && char.IsUpper(text[1]);
            return text.Length == 0 || beginsWithAcronym ? text : char.ToLowerInvariant(text[0]) + text[1..];
        }
    }
}
