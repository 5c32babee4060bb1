using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace PathvizUnity
{
    struct Triangle
    {
        const float Tolerance = 0.02f; // an agent that slides along a wall is on the very edge

        public Vector3 A, B, C;
        public int Area;

        public ulong Checksum
        {
            get
            {
                var sum = new Checksum();
                sum.Add(A);
                sum.Add(B);
                sum.Add(C);
                sum.Add(Area);
                return sum.Value;
            }
        }

        /// <summary>Returns a checksum that does not depend on the order of the triangles.</summary>
        public static ulong ChecksumOf(IEnumerable<Triangle> triangles) =>
            triangles.Aggregate(0UL, (sum, one) => unchecked(sum + one.Checksum));

        /// <summary>True if the place is inside, as seen from above.</summary>
        public bool Covers(Vector3 place)
        {
            float first = Beside(A, B, place), second = Beside(B, C, place), third = Beside(C, A, place);
            return Math.Min(first, Math.Min(second, third)) >= -Tolerance
                || Math.Max(first, Math.Max(second, third)) <= Tolerance;
        }

        // How far a place is to the left of an edge.
        static float Beside(Vector3 from, Vector3 to, Vector3 place)
        {
            Vector3 along = Vectors.Flat(to - from).normalized;
            return along.x * (place.z - from.z) - along.z * (place.x - from.x);
        }
    }

    /// <summary>Finds the triangle under a place.</summary>
    sealed class TriangleGrid
    {
        const int CellsAcross = 64;

        readonly List<Triangle> triangles;
        readonly List<int>[] cells = new List<int>[CellsAcross * CellsAcross];
        readonly Vector3 corner;
        readonly float cellSize;

        public TriangleGrid(List<Triangle> triangles)
        {
            this.triangles = triangles;
            if (triangles.Count == 0) return;
            Vector3 far = corner = triangles[0].A;
            foreach (Triangle one in triangles)
            {
                corner = Vector3.Min(corner, Lowest(one));
                far = Vector3.Max(far, Highest(one));
            }
            cellSize = Math.Max(far.x - corner.x, far.z - corner.z) / CellsAcross;
            for (int i = 0; i < triangles.Count; i++)
            {
                Vector3 low = Lowest(triangles[i]) - corner, high = Highest(triangles[i]) - corner;
                for (int z = CellOf(low.z); z <= CellOf(high.z); z++)
                    for (int x = CellOf(low.x); x <= CellOf(high.x); x++)
                        (cells[z * CellsAcross + x] ?? (cells[z * CellsAcross + x] = new List<int>())).Add(i);
            }
        }

        /// <summary>Returns the triangle's index, or -1 if there is none. The likely one is tried first.</summary>
        public int Find(Vector3 place, int likely)
        {
            if (likely >= 0 && likely < triangles.Count && triangles[likely].Covers(place)) return likely;
            List<int> cell = cells[CellOf(place.z - corner.z) * CellsAcross + CellOf(place.x - corner.x)];
            if (cell == null) return -1;
            foreach (int index in cell)
                if (triangles[index].Covers(place)) return index;
            return -1;
        }

        int CellOf(float offset) => offset > 0 ? (int)Math.Min(offset / cellSize, CellsAcross - 1) : 0;

        static Vector3 Lowest(Triangle one) => Vector3.Min(one.A, Vector3.Min(one.B, one.C));

        static Vector3 Highest(Triangle one) => Vector3.Max(one.A, Vector3.Max(one.B, one.C));
    }
}
