// A triangulation has the navmeshes of all agent types, one type after another, and does not say where each begins:
//
//     triangles   | tile | tile | tile | tile | tile | tile | tile |
//     their type  |      Humanoid             |        Tank        |
//
// A tile's corners lie on the edges of its own navmesh, and another radius puts the edges elsewhere. So FindClosestEdge
// can tell a tile's type. A tile of open ground has no corner on any edge, and goes with the tile before it.

using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.AI;

namespace PathvizUnity
{
    /// <summary>Picks one agent type's triangles out of a triangulation.</summary>
    sealed class AgentTypes
    {
        const float OnEdge = 0.01f;
        const int MostSamples = 24; // corners that are tried in one tile

        Dictionary<ulong, bool?> answers = new Dictionary<ulong, bool?>(); // so that only a changed tile is tried again

        /// <summary>Returns the id of the agent type with this name, or null if the name is empty or unknown.</summary>
        public static int? Named(string name)
        {
            if (string.IsNullOrEmpty(name)) return null;
            foreach (int type in All())
                if (NavMesh.GetSettingsNameFromID(type) == name) return type;
            string names = string.Join(", ", All().Select(NavMesh.GetSettingsNameFromID));
            Debug.LogWarning($"pathviz's setting Agent Type is \"{name}\", but the project's types are {names}.");
            return null;
        }

        public List<Triangle> TrianglesOf(int type, NavMeshTriangulation mesh)
        {
            int[] others = All().Where(other => other != type).ToArray();
            Dictionary<ulong, bool?> before = answers;
            answers = new Dictionary<ulong, bool?>();
            var triangles = new List<Triangle>();
            var kept = new HashSet<ulong>(); // two types with one radius have the same triangles in most places
            bool isOwn = true;
            foreach (List<Triangle> tile in TilesOf(mesh))
            {
                ulong key = unchecked(Triangle.ChecksumOf(tile) + (uint)type);
                if (!before.TryGetValue(key, out bool? answer) && others.Length > 0) answer = IsOf(type, others, tile);
                answers[key] = answer;
                isOwn = answer ?? isOwn;
                if (isOwn) triangles.AddRange(tile.Where(one => kept.Add(one.Checksum)));
            }
            return triangles;
        }

        static IEnumerable<int> All() =>
            Enumerable.Range(0, NavMesh.GetSettingsCount()).Select(i => NavMesh.GetSettingsByIndex(i).agentTypeID);

        // A tile shares no vertex with the triangles before it.
        static List<List<Triangle>> TilesOf(NavMeshTriangulation mesh)
        {
            var tiles = new List<List<Triangle>>();
            for (int i = 0, highest = -1; i < mesh.areas.Length; i++)
            {
                int a = mesh.indices[3 * i], b = mesh.indices[3 * i + 1], c = mesh.indices[3 * i + 2];
                if (Math.Min(a, Math.Min(b, c)) > highest) tiles.Add(new List<Triangle>());
                highest = Math.Max(Math.Max(highest, a), Math.Max(b, c));
                tiles[tiles.Count - 1].Add(new Triangle
                {
                    A = mesh.vertices[a], B = mesh.vertices[b], C = mesh.vertices[c], Area = mesh.areas[i],
                });
            }
            return tiles;
        }

        // Returns null if no corner of the tile is on an edge.
        static bool? IsOf(int type, int[] others, List<Triangle> tile)
        {
            Vector3[] corners = tile.SelectMany(one => new[] { one.A, one.B, one.C }).Distinct().ToArray();
            Vector3[] samples = corners.Where((_, i) => i % (corners.Length / MostSamples + 1) == 0).ToArray();
            int own = CountOnEdges(samples, type), best = others.Max(other => CountOnEdges(samples, other));
            return own + best == 0 ? (bool?)null : own >= best;
        }

        static int CountOnEdges(Vector3[] corners, int type)
        {
            var filter = new NavMeshQueryFilter { agentTypeID = type, areaMask = NavMesh.AllAreas };
            int count = 0;
            foreach (Vector3 corner in corners)
            {
                bool isFound = NavMesh.FindClosestEdge(corner, out NavMeshHit hit, filter);
                if (isFound && Vectors.FlatDistance(hit.position, corner) < OnEdge) count++;
            }
            return count;
        }
    }
}
