using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

namespace Marchland.Tests
{
    /// <summary>The checks that tests make.</summary>
    internal static class Assert
    {
        public static void True(bool condition, string failure = "The condition is false.")
        {
            if (!condition)
            {
                throw new InvalidOperationException(failure);
            }
        }

        public static void Equal<T>(T expected, T actual) =>
            True(EqualityComparer<T>.Default.Equals(expected, actual), $"Expected {expected}, and got {actual}.");

        public static void Sequence<T>(IEnumerable<T> actual, params T[] expected) => True(
            expected.SequenceEqual(actual),
            $"Expected [{string.Join(", ", expected)}], and got [{string.Join(", ", actual)}].");

        public static void Between(double least, double most, double actual) =>
            True(least <= actual && actual <= most, $"Expected {least} to {most}, and got {actual}.");

        public static void Near(Vector3 expected, Vector3 actual, float toleranceM = 0.001f) =>
            True(Vector3.Distance(expected, actual) <= toleranceM, $"Expected {expected}, and got {actual}.");

        /// <summary>Checks that a task has completed with this reason and a well-formed detail, or with "ok".</summary>
        public static void Outcome(string expected, Task<Result> task)
        {
            Equal(expected, !task.IsCompleted ? "still waiting" : task.Result.Ok ? "ok" : task.Result.Reason);
            string detail = task.IsCompleted ? task.Result.Detail : "";
            True(!Regex.IsMatch(detail, @"^[A-Z][a-z ]|\.$"), $"\"{detail}\" has a capital or a full stop.");
        }

        public static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                return error;
            }
            throw new InvalidOperationException($"Expected {typeof(T).Name}, and nothing was thrown.");
        }
    }
}
