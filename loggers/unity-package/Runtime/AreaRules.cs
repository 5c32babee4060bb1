using System;
using System.Collections.Generic;
using UnityEngine.AI;
using static PathvizUnity.Vectors;

namespace PathvizUnity
{
    /// <summary>The areas that an agent may not enter, and its own costs for others, as in "3:barred 4:2.5".</summary>
    sealed class AreaRules
    {
        const int Areas = 32;
        ulong checksum;
        string text = "";

        public IEnumerable<(string, object)> Keys()
        {
            if (text != "") yield return ("area_rules", text);
        }

        /// <summary>Reads the rules for the areas in a mask, and returns true if they have changed.</summary>
        public bool Read(NavMeshAgent agent, uint areas)
        {
            if (!agent.isOnNavMesh) return false;
            var sum = new Checksum(); // so that no text is made on the frames in which nothing changes
            for (int area = 0; area < Areas && areas >> area != 0; area++)
            {
                if ((areas >> area & 1) == 0 || !(OwnCost(agent, area) is float cost)) continue;
                sum.Add(area);
                sum.Add(cost.GetHashCode());
            }
            if (sum.Value == checksum) return false;
            checksum = sum.Value;
            string before = text;
            text = string.Join(" ", Words(agent, areas));
            return text != before;
        }

        static IEnumerable<string> Words(NavMeshAgent agent, uint areas)
        {
            for (int area = 0; area < Areas; area++)
                if ((areas >> area & 1) != 0 && OwnCost(agent, area) is float cost)
                    yield return float.IsInfinity(cost) ? FormattableString.Invariant($"{area}:barred")
                                                        : FormattableString.Invariant($"{area}:{Rounded(cost)}");
        }

        // Infinite if the area is barred, and null if the agent pays what every agent does.
        static float? OwnCost(NavMeshAgent agent, int area)
        {
            if ((agent.areaMask >> area & 1) == 0) return float.PositiveInfinity;
            float cost = agent.GetAreaCost(area);
            return cost == NavMesh.GetAreaCost(area) ? (float?)null : cost;
        }
    }
}
