#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Marchland
{
    /// <summary>
    /// Matches a host with a certificate's subject alternative names. Mono reports a wrong name as just another error
    /// in the chain, so trusting a certificate there would otherwise trust it for every host.
    /// </summary>
    internal static class CertificateNames
    {
        private const string AlternativeNamesOid = "2.5.29.17";
        private const byte DnsNameTag = 0x82;
        private const byte AddressTag = 0x87;

        public static bool MatchesHost(X509Certificate2 certificate, string host) =>
            MatchesHost(certificate.Extensions[AlternativeNamesOid]?.RawData ?? Array.Empty<byte>(), host);

        /// <summary>Takes the extension's value, which is one DER sequence of names.</summary>
        public static bool MatchesHost(byte[] extension, string host)
        {
            var names = ReadElements(extension).SelectMany(sequence => ReadElements(sequence.Value));
            if (IPAddress.TryParse(host, out IPAddress address))
            {
                return names.Any(name => name.Tag == AddressTag && name.Value.SequenceEqual(address.GetAddressBytes()));
            }
            return names
                .Where(name => name.Tag == DnsNameTag)
                .Any(name => MatchesDnsName(Encoding.ASCII.GetString(name.Value), host));
        }

        /// <summary>A name that begins with a star stands for any one label there.</summary>
        private static bool MatchesDnsName(string name, string host)
        {
            host = host.TrimEnd('.');
            int dot = host.IndexOf('.');
            return name.Equals(host, StringComparison.OrdinalIgnoreCase)
                || (dot > 0 && name.Equals($"*{host[dot..]}", StringComparison.OrdinalIgnoreCase));
        }

        /// <summary>Reads DER elements, one after another, up to the first that is not whole.</summary>
        private static IEnumerable<(byte Tag, byte[] Value)> ReadElements(byte[] bytes)
        {
            for (int position = 0; position + 2 <= bytes.Length;)
            {
                byte tag = bytes[position++];
                int length = bytes[position++];
                if (length >= 0x80)
                {
                    // The rest of this byte says how many bytes the length takes.
                    int lengthBytes = length - 0x80;
                    length = 0;
                    foreach (byte next in bytes.Skip(position).Take(lengthBytes))
                    {
                        length = (length << 8) | next;
                    }
                    position += lengthBytes;
                }
                if (length < 0 || length > bytes.Length - position)
                {
                    yield break;
                }
                yield return (tag, bytes.AsSpan(position, length).ToArray());
                position += length;
            }
        }
    }
}
