using System.IO;
using System.Linq;
using System.Net.Security;
using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Marchland.Tests
{
    internal static class CertificateTests
    {
        private static readonly byte[] Names = Sequence(
            DnsName("Game.test"),
            DnsName("*.eu.game.test"),
            DnsName($"{new string('a', 110)}.test"),
            DnsName("10.0.0.2"),
            new byte[] { 0x87, 4, 10, 0, 0, 1 });

        public static void ANameAWildcardOrAnAddressMatches()
        {
            foreach (string host in new[] { "game.test", "game.test.", "one.eu.game.test", "10.0.0.1" })
            {
                Assert.True(CertificateNames.MatchesHost(Names, host), host);
            }
        }

        public static void NothingElseMatches()
        {
            foreach (string host in new[] { "test", "a.game.test", "eu.game.test", "a.b.eu.game.test", "10.0.0.2" })
            {
                Assert.True(!CertificateNames.MatchesHost(Names, host), host);
            }
            for (int length = 0; length < Names.Length; length++)
            {
                Assert.True(!CertificateNames.MatchesHost(Names.Take(length).ToArray(), "game.test"));
            }
        }

        public static void AnyCertificateOfABundleIsTrustedAndOnlyForServers()
        {
            using var folder = new TempFolder();
            folder.Run("openssl", "genrsa -out key.pem 2048");
            string Issue(string name, string flags = "")
            {
                folder.Run("openssl", $"req -x509 -key key.pem -subj /CN={name} -out {name}.pem {flags}");
                return File.ReadAllText(Path.Combine(folder.Root, $"{name}.pem"));
            }

            string? RejectionOf(string name, string trustedPem)
            {
                using var presented = new X509Certificate2(Path.Combine(folder.Root, $"{name}.pem"));
                var validator = new CertificateValidator("game.test", trustedPem);
                validator.Validate(validator, presented, null, SslPolicyErrors.RemoteCertificateChainErrors);
                return validator.Rejection;
            }

            const string signed = "-CA root.pem -CAkey key.pem -addext subjectAltName=DNS:game.test";
            string other = Issue("other");
            string root = Issue("root");
            Issue("server", $"{signed} -addext extendedKeyUsage=serverAuth");
            string client = Issue("client", $"{signed} -addext extendedKeyUsage=clientAuth");
            Assert.Equal(null, RejectionOf("server", other + root));
            Assert.Equal("the server's certificate is not trusted", RejectionOf("server", other));
            foreach (string trusted in new[] { root, client })
            {
                Assert.True(RejectionOf("client", trusted)?.Contains("serverAuth") == true);
            }
        }

        private static byte[] DnsName(string name) =>
            Encoding.ASCII.GetBytes(name).Prepend((byte)name.Length).Prepend<byte>(0x82).ToArray();

        private static byte[] Sequence(params byte[][] elements)
        {
            byte[] content = elements.SelectMany(element => element).ToArray();
            return new byte[] { 0x30, 0x81, (byte)content.Length }.Concat(content).ToArray();
        }
    }
}
