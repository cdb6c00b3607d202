using System;
using System.Diagnostics;
using System.IO;

namespace Marchland.Tests
{
    /// <summary>An empty folder that ends with its test.</summary>
    internal sealed class TempFolder : IDisposable
    {
        public TempFolder()
        {
            Directory.CreateDirectory(Root);
        }

        public string Root { get; } = Path.Combine(Path.GetTempPath(), Guid.NewGuid().ToString());

        /// <summary>Runs a program in the folder, and returns its output.</summary>
        public string Run(string program, string arguments)
        {
            var start = new ProcessStartInfo(program, arguments)
            {
                WorkingDirectory = Root,
                UseShellExecute = false,
                RedirectStandardOutput = true,
                RedirectStandardError = true,
            };
            using Process process = Process.Start(start);
            string output = process.StandardOutput.ReadToEnd();
            string errors = process.StandardError.ReadToEnd();
            process.WaitForExit();
            Assert.True(process.ExitCode == 0, errors);
            return output;
        }

        public void Dispose() => Directory.Delete(Root, recursive: true);
    }
}
