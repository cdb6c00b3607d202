#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text.RegularExpressions;

namespace Marchland
{
    /// <summary>Checks a server's certificate against the system's, or against those trusted instead.</summary>
    internal sealed class CertificateValidator
    {
        private const string PemBegin = "-----BEGIN CERTIFICATE-----";
        private const string PemEnd = "-----END CERTIFICATE-----";
        private const string ServerAuthOid = "1.3.6.1.5.5.7.3.1";

        private readonly string host;
        private readonly List<byte[]>? trusted;

        /// <param name="host">The name or address that the certificate must be for.</param>
        /// <param name="trustedPem">Servers' own certificates or their roots', or null for the system's.</param>
        /// <exception cref="ArgumentException">The text holds no certificate.</exception>
        public CertificateValidator(string host, string? trustedPem)
        {
            this.host = host;
            trusted = trustedPem == null ? null : DecodeBundle(trustedPem);
        }

        /// <summary>Why the certificate was rejected, or null. The runtime's own exception does not say.</summary>
        public string? Rejection { get; private set; }

        /// <summary>The callback for an SslStream.</summary>
        public bool Validate(object sender, X509Certificate? presented, X509Chain? chain, SslPolicyErrors errors)
        {
            using X509Certificate2? server = presented == null ? null : new(presented.GetRawCertData());
            if (server == null || !CertificateNames.MatchesHost(server, host))
            {
                Rejection = $"the server's certificate is not for {host}";
            }
            else if (DateTime.Now < server.NotBefore || DateTime.Now > server.NotAfter)
            {
                Rejection = "the server's certificate has expired, or is not valid yet";
            }
            else if (!AllowsServerAuth(server))
            {
                Rejection = "the server's certificate does not have the usage serverAuth";
            }
            else if (!IsTrusted(server, chain, errors))
            {
                Rejection = "the server's certificate is not trusted";
            }
            return Rejection == null;
        }

        private static List<byte[]> DecodeBundle(string pem)
        {
            var certificates = new List<byte[]>();
            foreach (Match block in Regex.Matches(pem, $"{PemBegin}(.*?){PemEnd}", RegexOptions.Singleline))
            {
                certificates.Add(Decode(block.Groups[1].Value));
            }
            if (certificates.Count == 0)
            {
                throw new ArgumentException($"the certificate must be text in PEM form, with \"{PemBegin}\"");
            }
            return certificates;
        }

        private static byte[] Decode(string base64)
        {
            try
            {
                using var parsed = new X509Certificate2(Convert.FromBase64String(base64));
                return parsed.RawData;
            }
            catch (Exception error) when (error is FormatException or CryptographicException)
            {
                throw new ArgumentException($"the certificate cannot be read: {Result.DetailOf(error)}", error);
            }
        }

        /// <summary>A certificate that lists no usages has them all.</summary>
        private static bool AllowsServerAuth(X509Certificate2 server)
        {
            var usages = server.Extensions.OfType<X509EnhancedKeyUsageExtension>().FirstOrDefault();
            return usages == null || usages.EnhancedKeyUsages.Cast<Oid>().Any(usage => usage.Value == ServerAuthOid);
        }

        private static bool ChainsTo(byte[] anchor, X509Certificate2 server, X509Chain? presentedChain)
        {
            if (server.RawData.SequenceEqual(anchor))
            {
                return true;
            }
            using var root = new X509Certificate2(anchor);
            using var chain = new X509Chain();
            chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
            chain.ChainPolicy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
            chain.ChainPolicy.ApplicationPolicy.Add(new Oid(ServerAuthOid));
            chain.ChainPolicy.ExtraStore.Add(root);
            if (presentedChain != null)
            {
                chain.ChainPolicy.ExtraStore.AddRange(presentedChain.ChainPolicy.ExtraStore);
            }
            return chain.Build(server) && chain.ChainElements[^1].Certificate.RawData.SequenceEqual(anchor);
        }

        private bool IsTrusted(X509Certificate2 server, X509Chain? chain, SslPolicyErrors systemErrors) =>
            trusted == null
                ? systemErrors == SslPolicyErrors.None
                : trusted.Exists(anchor => ChainsTo(anchor, server, chain));
    }
}
