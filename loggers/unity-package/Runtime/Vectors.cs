using System;
using UnityEngine;

namespace PathvizUnity
{
    static class Vectors
    {
        /// <summary>Rounds to 0.1 mm. A float's remaining digits would double the size of a trace.</summary>
        public static double Rounded(double value) => Math.Round(value, 4);

        public static double[] Point(Vector3 at) => new[] { Rounded(at.x), Rounded(at.y), Rounded(at.z) };

        public static Vector3 Flat(Vector3 vector) => new Vector3(vector.x, 0, vector.z);

        public static float FlatDistance(Vector3 from, Vector3 to) => Flat(to - from).magnitude;

        public static bool AreSamePlace(Vector3 one, Vector3 other) => Vector3.Distance(one, other) < 0.001f;
    }

    /// <summary>A 64-bit hash, which tells whether something has changed without a copy of it.</summary>
    struct Checksum
    {
        public ulong Value;

        public void Add(int number)
        {
            Value = unchecked((Value + (uint)number + 1) * 0x9E3779B97F4A7C15);
            Value ^= Value >> 32;
        }

        public void Add(Vector3 vector)
        {
            Add(vector.x.GetHashCode()); // a float's hash code is its bits
            Add(vector.y.GetHashCode());
            Add(vector.z.GetHashCode());
        }
    }
}
