using System.Linq;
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
                Assert.True(CertificateNames.Include(Names, host), host);
            }
        }

        public static void NothingElseMatches()
        {
            foreach (string host in new[] { "test", "a.game.test", "eu.game.test", "a.b.eu.game.test", "10.0.0.2" })
            {
                Assert.True(!CertificateNames.Include(Names, host), host);
            }
            for (int length = 0; length < Names.Length; length++)
            {
                Assert.True(!CertificateNames.Include(Names.Take(length).ToArray(), "game.test"));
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
