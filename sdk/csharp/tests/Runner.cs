using System;
using System.Linq;
using System.Reflection;

namespace Marchland.Tests
{
    /// <summary>Runs each public method of each class named like LinkTests. An argument picks tests by name.</summary>
    internal static class Runner
    {
        private static int Main(string[] arguments)
        {
            var tests = (
                from type in typeof(Runner).Assembly.GetTypes()
                where type.Name.EndsWith("Tests", StringComparison.Ordinal)
                from method in type.GetMethods(BindingFlags.Public | BindingFlags.Static)
                let name = $"{type.Name}.{method.Name}"
                where arguments.All(name.Contains)
                select (name, method)).ToList();
            int failures = 0;
            foreach (var (name, method) in tests)
            {
                try
                {
                    method.Invoke(null, null);
                }
                catch (TargetInvocationException error)
                {
                    failures++;
                    Console.WriteLine($"FAILED {name}\n{error.InnerException}\n");
                }
            }
            Console.WriteLine($"{tests.Count - failures} passed, {failures} failed");
            return failures == 0 && tests.Count > 0 ? 0 : 1;
        }
    }
}
