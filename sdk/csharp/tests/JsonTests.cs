using System;
using System.Globalization;

namespace Marchland.Tests
{
    internal static class JsonTests
    {
        public static void WholeNumbersStayWhole()
        {
            const string json = "[0,-3,9007199254740993,9223372036854775807,-9223372036854775808,0.25]";
            Assert.Equal(json, JsonValue.Parse(json)!.ToString());
            Assert.Equal("[2,3,1000]", new JsonArray { 2.0, 3f, JsonValue.Parse("1e3") }.ToString());
            Assert.Equal(1e300, JsonValue.Parse(((JsonValue)1e300).ToString())!.AsDouble());
        }

        public static void NumbersIgnoreThePlayersCulture()
        {
            CultureInfo previous = CultureInfo.CurrentCulture;
            var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            culture.NumberFormat.NumberDecimalSeparator = ",";
            culture.NumberFormat.NegativeSign = "−";
            CultureInfo.CurrentCulture = culture;
            try
            {
                Assert.Equal("[-1.5,-2]", JsonValue.Parse("[-1.5, -2]")!.ToString());
            }
            finally
            {
                CultureInfo.CurrentCulture = previous;
            }
        }

        public static void TextIsEscapedAndUnescaped()
        {
            const string text = "\"\\/\n\t\0 Grüße 🌍";
            Assert.Equal(text, JsonValue.Parse(((JsonValue?)text)!.ToString())!.AsString());
            Assert.Equal("/\b\f\n\r\t🌍", JsonValue.Parse(@"""\/\b\f\n\r\t\ud83c\uDF0D""")!.AsString());
        }

        public static void MembersAndElementsAreFound()
        {
            JsonValue value = JsonValue.Parse(@" { ""a"" : [ true , null , { } , [ ] ] , ""b"" : null } ")!;
            Assert.True(value["a"]![0]!.AsBool() && value["a"]![1] == null && value["missing"] == null);
            Assert.True(value.AsObject().ContainsKey("b") && !value.AsObject().ContainsKey("missing"));
            Assert.Equal(@"{""a"":[true,null,{},[]],""b"":null}", value.ToString());
        }

        public static void ReadingAnotherKindSaysWhatWasFound() => Assert.Equal(
            "The JSON value 1.5 is not a whole number.",
            Assert.Throws<InvalidCastException>(() => ((JsonValue)1.5).AsLong()).Message);

        public static void WhatIsNotJsonIsRefused()
        {
            string[] texts =
            {
                " ", "{", "[1,]", "{\"a\"}", "{a:1}", "01", "1.", "-", "1e999", "tru", "1 2", "\"a", "\"\n\"",
                "\"\\x\"", "\"\\u12\"", new('[', 100_000),
            };
            foreach (string text in texts)
            {
                Assert.Throws<FormatException>(() => JsonValue.Parse(text));
            }
        }
    }
}
