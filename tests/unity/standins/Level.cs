// The navmeshes behind the stand-ins: a grid of cells for each agent type, narrowed by its radius.

using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.AI;

namespace StandIns
{
    static class Level
    {
        public const int Mud = 3;
        public const float Floor = 2, LetterSize = 2;
        public static readonly List<Mesh> Types = new List<Mesh> { new Mesh("Humanoid", 0, 0.5f) };
        public static readonly List<OffMeshLinkData> Links = new List<OffMeshLinkData>();
        public static string[] Rows = { };
        public static float MudCost = 4;
        public static double TriangulationSeconds;
        public static int Version, Triangulations;
        static int holes;

        public static Mesh Of(int type)
        {
            foreach (Mesh mesh in Types)
                if (mesh.Settings.agentTypeID == type) return mesh;
            return null;
        }

        /// <param name="rows">A letter for each 2 m square, with z from 0: # is a wall, and m is mud.</param>
        public static void Bake(params string[] rows)
        {
            Rows = rows;
            Version++;
            var carved = Engine.Scene.OfType<NavMeshObstacle>().Where(one => one.IsCarved).ToArray();
            foreach (Mesh mesh in Types) mesh.Bake(at => LetterAt(at) == '#' || carved.Any(one => Covers(one, at)));
        }

        public static char LetterAt(Vector3 at)
        {
            int x = (int)Math.Floor(at.x / LetterSize), z = (int)Math.Floor(at.z / LetterSize);
            return x < 0 || z < 0 || z >= Rows.Length || x >= Rows[z].Length ? '#' : Rows[z][x];
        }

        public static void Carve()
        {
            var obstacles = Engine.Scene.OfType<NavMeshObstacle>().ToArray();
            foreach (NavMeshObstacle one in obstacles)
            {
                if (Vector3.Distance(one.SeenAt, one.Body.At) > 0) one.StillSince = Time.timeAsDouble;
                one.SeenAt = one.Body.At;
                bool isStill = Time.timeAsDouble - one.StillSince >= one.carvingTimeToStationary;
                one.IsCarved = one.IsEnabled && isStill;
            }
            int before = holes;
            holes = obstacles.Count(one => one.IsCarved);
            if (holes != before) Bake(Rows);
        }

        public static NavMeshTriangulation Triangulate()
        {
            Triangulations++;
            Time.realtimeSinceStartupAsDouble += TriangulationSeconds;
            var vertices = new List<Vector3>();
            var indices = new List<int>();
            var areas = new List<int>();
            foreach (Mesh mesh in Types.OrderBy(one => one.Settings.agentTypeID))
            {
                indices.AddRange(mesh.Indices.Select(index => index + vertices.Count));
                vertices.AddRange(mesh.Vertices);
                areas.AddRange(mesh.Areas);
            }
            return new NavMeshTriangulation
            {
                vertices = vertices.ToArray(), indices = indices.ToArray(), areas = areas.ToArray(),
            };
        }

        static bool Covers(NavMeshObstacle one, Vector3 at) =>
            Math.Abs(at.x - one.Body.At.x) < one.size.x / 2 && Math.Abs(at.z - one.Body.At.z) < one.size.z / 2;
    }

    struct Cell : IEquatable<Cell>
    {
        public const float Size = 0.5f;
        public readonly int X, Z;

        public Cell(int x, int z)
        {
            X = x;
            Z = z;
        }

        public Vector3 Corner => new Vector3(X * Size, Level.Floor, Z * Size);
        public Vector3 Middle => Corner + new Vector3(Size / 2, 0, Size / 2);
        public static Cell Of(Vector3 at) => new Cell((int)Math.Floor(at.x / Size), (int)Math.Floor(at.z / Size));
        public Cell Plus(int x, int z) => new Cell(X + x, Z + z);
        public bool Equals(Cell other) => X == other.X && Z == other.Z;
        public override int GetHashCode() => X * 1000 + Z;

        /// <summary>The cells of a rectangle that starts with this one.</summary>
        public IEnumerable<Cell> Block(int width, int depth)
        {
            for (int z = 0; z < depth; z++)
                for (int x = 0; x < width; x++) yield return Plus(x, z);
        }
    }

    sealed class Mesh
    {
        const int TileCells = 16;
        public readonly string Name;
        public readonly NavMeshBuildSettings Settings;
        public readonly List<Vector3> Vertices = new List<Vector3>();
        public readonly List<int> Indices = new List<int>(), Areas = new List<int>();
        HashSet<Cell> cells = new HashSet<Cell>();

        public Mesh(string name, int id, float radius)
        {
            Name = name;
            Settings = new NavMeshBuildSettings { agentTypeID = id, agentRadius = radius };
        }

        public bool Has(Cell cell) => cells.Contains(cell);

        public bool Covers(Vector3 at) => Has(Cell.Of(at));

        public void Bake(Func<Vector3, bool> isWall)
        {
            int letter = (int)(Level.LetterSize / Cell.Size), margin = (int)(Settings.agentRadius / Cell.Size);
            int width = letter * (Level.Rows.FirstOrDefault()?.Length ?? 0), depth = letter * Level.Rows.Length;
            cells = new HashSet<Cell>(new Cell().Block(width, depth));
            foreach (Cell wall in new Cell(-1, -1).Block(width + 2, depth + 2).Where(cell => isWall(cell.Middle)))
                cells.ExceptWith(wall.Plus(-margin, -margin).Block(2 * margin + 1, 2 * margin + 1));
            Vertices.Clear();
            Indices.Clear();
            Areas.Clear();
            foreach (Cell tile in new Cell().Block(width / TileCells + 1, depth / TileCells + 1))
                AddTile(new Cell(tile.X * TileCells, tile.Z * TileCells).Block(TileCells, TileCells));
        }

        public Vector3? ClosestEdge(Vector3 at) => Cell.Of(at).Plus(-6, -6).Block(13, 13)
            .Where(cell => cell.Plus(-1, -1).Block(2, 2).Count(Has) % 4 > 0).Select(cell => cell.Corner)
            .OrderBy(corner => Vector3.Distance(corner, at)).Cast<Vector3?>().FirstOrDefault();

        static int AreaOf(Cell cell) => Level.LetterAt(cell.Middle) == 'm' ? Level.Mud : 0;

        // Covers a tile with rectangles, which share their vertices with each other but not with other tiles.
        void AddTile(IEnumerable<Cell> tile)
        {
            var uncovered = new HashSet<Cell>(tile.Where(Has));
            var numbers = new Dictionary<Cell, int>();
            foreach (Cell first in tile.Where(uncovered.Contains))
            {
                int area = AreaOf(first), width = 1, depth = 1;
                Func<Cell, bool> fits = cell => uncovered.Contains(cell) && AreaOf(cell) == area;
                while (fits(first.Plus(width, 0))) width++;
                while (first.Plus(0, depth).Block(width, 1).All(fits)) depth++;
                uncovered.ExceptWith(first.Block(width, depth));
                Cell last = first.Plus(width, depth);
                foreach (Cell corner in new[] { first, first.Plus(0, depth), last, first, last, first.Plus(width, 0) })
                {
                    if (!numbers.ContainsKey(corner))
                    {
                        numbers[corner] = Vertices.Count;
                        Vertices.Add(corner.Corner);
                    }
                    Indices.Add(numbers[corner]);
                }
                Areas.AddRange(new[] { area, area });
            }
        }
    }
}
