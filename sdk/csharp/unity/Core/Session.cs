#nullable enable

using System;

namespace Marchland
{
    /// <summary>The arguments of a Join, checked, and kept for connecting again.</summary>
    internal sealed class Session
    {
        /// <exception cref="ArgumentException">The URL or an option cannot be used.</exception>
        public Session(string? url, JoinOptions? options, ISecretStore store, ulong clientId)
        {
            Url = ParseUrl(url);
            if (options == null || (string.IsNullOrEmpty(options.Name) && string.IsNullOrEmpty(options.Token)))
            {
                throw new ArgumentException("the options need a Name or a Token");
            }
            if (options.SignUp && string.IsNullOrEmpty(options.Password))
            {
                throw new ArgumentException("the option SignUp needs a Password");
            }
            Certificate = string.IsNullOrEmpty(options.Certificate) ? null : options.Certificate;
            Credentials = new Credentials(Url.Host, options, store, clientId);
        }

        public Uri Url { get; }

        public string? Certificate { get; }

        public Credentials Credentials { get; }

        private static Uri ParseUrl(string? text)
        {
            bool isUrl = Uri.TryCreate(text, UriKind.Absolute, out Uri url);
            if (!isUrl || url.Scheme is not ("ws" or "wss" or "tcp" or "tls") || url.Host.Length == 0)
            {
                const string examples = "ws://host:8080/ws, wss://host/ws, tcp://host:7777 or tls://host:7777";
                throw new ArgumentException($"\"{text}\" is not a URL like {examples}");
            }
            if (url.Port <= 0)
            {
                throw new ArgumentException($"\"{text}\" needs a port, as in {url.Scheme}://{url.Host}:7777");
            }
            return url;
        }
    }
}
