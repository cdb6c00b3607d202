#nullable enable

using System;
using System.Linq;
using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Marchland
{
    /// <summary>Checks a server's certificate against the system's, or against one that is trusted instead.</summary>
    internal sealed class CertificateValidator
    {
        private const string PemBegin = "-----BEGIN CERTIFICATE-----";
        private const string PemEnd = "-----END CERTIFICATE-----";

        private readonly string host;
        private readonly byte[]? trusted;

        /// <param name="host">The name or address that the certificate must be for.</param>
        /// <param name="trustedPem">The server's own certificate or its root's, or null for the system's.</param>
        /// <exception cref="ArgumentException">The text holds no certificate.</exception>
        public CertificateValidator(string host, string? trustedPem)
        {
            this.host = host;
            trusted = trustedPem == null ? null : Decode(trustedPem);
        }

        /// <summary>Why the certificate was rejected, or null. The runtime's own exception does not say.</summary>
        public string? Rejection { get; private set; }

        /// <summary>The callback for an SslStream.</summary>
        public bool Validate(object sender, X509Certificate? presented, X509Chain? chain, SslPolicyErrors errors)
        {
            using X509Certificate2? server = presented == null ? null : new(presented.GetRawCertData());
            if (server == null || !CertificateNames.Include(server, host))
            {
                Rejection = $"The server's certificate is not for {host}.";
            }
            else if (DateTime.Now < server.NotBefore || DateTime.Now > server.NotAfter)
            {
                Rejection = "The server's certificate has expired, or is not valid yet.";
            }
            else if (trusted == null ? errors != SslPolicyErrors.None : !LeadsTo(trusted, server, chain))
            {
                Rejection = "The server's certificate is not trusted.";
            }
            return Rejection == null;
        }

        private static byte[] Decode(string pem)
        {
            int begin = pem.IndexOf(PemBegin, StringComparison.Ordinal);
            int end = pem.IndexOf(PemEnd, StringComparison.Ordinal);
            if (begin < 0 || end < begin + PemBegin.Length)
            {
                throw new ArgumentException($"The certificate must be text in PEM form, with \"{PemBegin}\".");
            }
            try
            {
                using var parsed = new X509Certificate2(Convert.FromBase64String(pem[(begin + PemBegin.Length)..end]));
                return parsed.RawData;
            }
            catch (Exception error) when (error is FormatException or CryptographicException)
            {
                throw new ArgumentException($"The certificate cannot be read: {error.Message}", error);
            }
        }

        private static bool LeadsTo(byte[] trusted, X509Certificate2 server, X509Chain? presentedChain)
        {
            if (server.RawData.SequenceEqual(trusted))
            {
                return true;
            }
            using var root = new X509Certificate2(trusted);
            using var chain = new X509Chain();
            chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
            chain.ChainPolicy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
            chain.ChainPolicy.ExtraStore.Add(root);
            if (presentedChain != null)
            {
                chain.ChainPolicy.ExtraStore.AddRange(presentedChain.ChainPolicy.ExtraStore);
            }
            return chain.Build(server) && chain.ChainElements[^1].Certificate.RawData.SequenceEqual(trusted);
        }
    }
}
