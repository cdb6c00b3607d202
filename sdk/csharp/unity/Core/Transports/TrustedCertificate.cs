#nullable enable

using System;
using System.Linq;
using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Marchland
{
    /// <summary>A certificate that is trusted in place of the system's: the server's own, or its issuer's.</summary>
    internal sealed class TrustedCertificate
    {
        private const string PemBegin = "-----BEGIN CERTIFICATE-----";
        private const string PemEnd = "-----END CERTIFICATE-----";

        private readonly byte[] encoded;

        /// <exception cref="ArgumentException">The text holds no certificate.</exception>
        public TrustedCertificate(string pem)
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
                encoded = parsed.RawData;
            }
            catch (Exception error) when (error is FormatException or CryptographicException)
            {
                throw new ArgumentException($"The certificate cannot be read: {error.Message}", error);
            }
        }

        /// <summary>Whether a server's certificate is for the right name, is in date, and leads to this one.</summary>
        public bool Accepts(X509Certificate? presented, X509Chain? presentedChain, SslPolicyErrors errors)
        {
            if (presented == null || (errors & ~SslPolicyErrors.RemoteCertificateChainErrors) != 0)
            {
                return false;
            }
            using var server = new X509Certificate2(presented.GetRawCertData());
            if (server.RawData.SequenceEqual(encoded))
            {
                return server.NotBefore <= DateTime.Now && DateTime.Now <= server.NotAfter;
            }
            using var trusted = new X509Certificate2(encoded);
            using var chain = new X509Chain();
            chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
            chain.ChainPolicy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
            chain.ChainPolicy.ExtraStore.Add(trusted);
            if (presentedChain != null)
            {
                chain.ChainPolicy.ExtraStore.AddRange(presentedChain.ChainPolicy.ExtraStore);
            }
            return chain.Build(server) && chain.ChainElements[^1].Certificate.RawData.SequenceEqual(encoded);
        }
    }
}
