// Unity does not say when its navmesh changes, and a triangulation is too slow for every frame. So one is taken
//
//   - after a scene is loaded or unloaded,
//   - for a moment after a carving obstacle or a surface has changed,
//   - when a path goes stale, or an agent stands on navmesh that the trace does not have,
//   - and every few seconds, for whatever else a script did.
//
// The triangles are sent in square parts, and only the parts that have changed.

using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.AI;
using static PathvizUnity.Vectors;

namespace PathvizUnity
{
    sealed class WatchedNavmesh
    {
        const float PartSize = 32;
        const double QuietSeconds = 2, BusySeconds = 0.2; // between two triangulations
        const double QuietShare = 0.005, BusyShare = 0.05; // the most of the game's time that they may take

        readonly Pathviz pv;
        readonly NavmeshSources sources = new NavmeshSources();
        readonly AgentTypes agentTypes = new AgentTypes();
        readonly WatchedLinks links;
        readonly int? chosenType;
        Dictionary<(int, int), ulong> parts = new Dictionary<(int, int), ulong>();
        TriangleGrid shown = new TriangleGrid(new List<Triangle>());
        ulong checksum;
        uint areas;
        double checkedAt = double.NegativeInfinity, cost, busyUntil;
        bool isSuspect;

        public WatchedNavmesh(Pathviz pv, string agentType)
        {
            this.pv = pv;
            links = new WatchedLinks(pv);
            chosenType = AgentTypes.Named(agentType);
            AgentType = chosenType ?? 0;
        }

        /// <summary>The id of the agent type whose navmesh is shown.</summary>
        public int AgentType { get; private set; }

        /// <summary>A mask of the areas that the navmesh and its links have.</summary>
        public uint Areas => areas | links.Areas;

        public void Search()
        {
            sources.Search();
            links.Search();
        }

        // The type is kept while any agent has it, so that the ground does not change with the numbers.
        public void ChooseAgentType(NavMeshAgent[] agents)
        {
            if (chosenType != null || agents.Length == 0) return;
            bool isFirst = parts.Count == 0;
            if (!isFirst && Array.Exists(agents, agent => agent.agentTypeID == AgentType)) return;
            int commonest = agents.GroupBy(agent => agent.agentTypeID).OrderByDescending(type => type.Count())
                .ThenBy(type => type.Key).First().Key;
            if (commonest == AgentType) return;
            AgentType = commonest;
            SceneChanged();
        }

        public void SceneChanged()
        {
            checkedAt = double.NegativeInfinity;
            links.Forget();
        }

        public void CheckSoon() => isSuspect = true;

        public void CheckIfBusy() => isSuspect |= Time.timeAsDouble <= busyUntil;

        /// <summary>Takes a place that Unity says is on the navmesh, and the triangle that last held it.</summary>
        public void Confirm(Vector3 place, ref int triangle)
        {
            bool wasCovered = triangle >= 0;
            triangle = shown.Find(place, triangle);
            if (!wasCovered || triangle >= 0) return;
            CheckSoon();
            if (IsCheckDue()) Check(); // in this frame, or pathviz would report the agent as off the navmesh
        }

        public void Learn(OffMeshLinkData link, int agentType)
        {
            if (link.valid && agentType == AgentType) links.Learn(link);
        }

        public void Write()
        {
            if (IsCheckDue()) Check();
            // Unity carves in the next frame, and again when an obstacle has stood still for long enough.
            if (sources.HaveChanged())
            {
                isSuspect |= Time.timeAsDouble > busyUntil;
                busyUntil = Time.timeAsDouble + sources.SecondsToSettle + 2 * BusySeconds;
            }
            if (parts.Count > 0) links.Write(AgentType);
        }

        bool IsCheckDue()
        {
            double waited = Time.realtimeSinceStartupAsDouble - checkedAt;
            if (waited < cost / BusyShare) return false;
            if (isSuspect || (waited >= BusySeconds && Time.timeAsDouble <= busyUntil + cost / BusyShare)) return true;
            return waited >= Math.Max(QuietSeconds, cost / QuietShare);
        }

        void Check()
        {
            double began = Time.realtimeSinceStartupAsDouble;
            NavMeshTriangulation mesh = NavMesh.CalculateTriangulation();
            ulong before = checksum;
            checksum = ChecksumOf(mesh);
            checkedAt = Time.realtimeSinceStartupAsDouble;
            cost = checkedAt - began;
            isSuspect = false;
            if (checksum != before) Send(agentTypes.TrianglesOf(AgentType, mesh));
        }

        // Of all that is sent about the navmesh.
        ulong ChecksumOf(NavMeshTriangulation mesh)
        {
            var sum = new Checksum();
            foreach (int index in mesh.indices) sum.Add(mesh.vertices[index]);
            areas = 0;
            foreach (int area in mesh.areas)
            {
                sum.Add(area);
                if ((areas >> area & 1) == 0) sum.Add(NavMesh.GetAreaCost(area).GetHashCode());
                areas |= 1u << area;
            }
            sum.Add(AgentType);
            return sum.Value;
        }

        void Send(List<Triangle> triangles)
        {
            shown = new TriangleGrid(triangles);
            if (triangles.Count > 0) SendRadiusAndCosts(triangles);
            Dictionary<(int, int), ulong> before = parts;
            parts = new Dictionary<(int, int), ulong>();
            // pathviz judges the level's scale from the first part, so that is the largest.
            foreach (var part in triangles.GroupBy(PartOf).OrderByDescending(part => part.Count()))
            {
                parts[part.Key] = Triangle.ChecksumOf(part);
                if (before.TryGetValue(part.Key, out ulong old) && old == parts[part.Key]) continue;
                pv.Navmesh(part.Select(one => new[] { Point(one.A), Point(one.B), Point(one.C) }),
                           ("part", NameOf(part.Key)), ("areas", part.Select(one => one.Area)));
            }
            foreach (var gone in before.Keys.Except(parts.Keys)) pv.Navmesh(null, ("part", NameOf(gone)));
            if (parts.Count == 0) links.Remove();
        }

        void SendRadiusAndCosts(List<Triangle> triangles)
        {
            var costs = triangles.Select(one => one.Area).Distinct()
                .ToDictionary(area => area, area => Rounded(NavMesh.GetAreaCost(area)));
            double radius = Rounded(NavMesh.GetSettingsByID(AgentType).agentRadius);
            pv.Navmesh(null, ("part", "settings"), ("agent_radius", radius), ("area_costs", costs));
        }

        static (int, int) PartOf(Triangle triangle)
        {
            Vector3 middle = (triangle.A + triangle.B + triangle.C) / (3 * PartSize);
            return ((int)Math.Floor(middle.x), (int)Math.Floor(middle.z));
        }

        static string NameOf((int, int) part) => FormattableString.Invariant($"{part.Item1},{part.Item2}");
    }
}
