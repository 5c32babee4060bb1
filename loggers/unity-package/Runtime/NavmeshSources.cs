using System;
using UnityEngine;
using UnityEngine.AI;
#if PATHVIZ_NAVIGATION
using Unity.AI.Navigation;
#endif

namespace PathvizUnity
{
    /// <summary>Notices a change to the carving obstacles or the surfaces, with no triangulation.</summary>
    sealed class NavmeshSources
    {
        NavMeshObstacle[] obstacles = { };
        ulong checksum;

        /// <summary>The longest that an obstacle must stand still before it carves.</summary>
        public float SecondsToSettle { get; private set; }

        public void Search() => obstacles = SceneObjects.Find<NavMeshObstacle>();

        public bool HaveChanged()
        {
            ulong before = checksum;
            checksum = 0;
            SecondsToSettle = 0;
            foreach (NavMeshObstacle obstacle in obstacles)
            {
                if (!SceneObjects.IsActive(obstacle) || !obstacle.carving) continue;
                Checksum sum = ChecksumOf(obstacle.transform);
                sum.Add(obstacle.center);
                sum.Add(obstacle.size);
                Add(sum);
                if (obstacle.carveOnlyStationary)
                    SecondsToSettle = Math.Max(SecondsToSettle, obstacle.carvingTimeToStationary);
            }
#if PATHVIZ_NAVIGATION
            foreach (NavMeshSurface surface in NavMeshSurface.activeSurfaces)
            {
                if (surface == null || surface.navMeshData == null) continue;
                Checksum sum = ChecksumOf(surface.transform);
                sum.Add(surface.navMeshData.GetHashCode()); // each BuildNavMesh makes a new one
                Add(sum);
            }
#endif
            return checksum != before;
        }

        // A sum does not depend on the order in which Unity lists the objects.
        void Add(Checksum sum) => checksum = unchecked(checksum + sum.Value);

        static Checksum ChecksumOf(Transform transform)
        {
            var sum = new Checksum();
            sum.Add(transform.position);
            sum.Add(transform.forward);
            sum.Add(transform.lossyScale);
            return sum;
        }
    }
}
