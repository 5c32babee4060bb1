// Stand-ins for UnityEngine.AI, as UnityCsReference declares it, and for the package com.unity.ai.navigation.

using System;
using System.Collections.Generic;
using StandIns;
using UnityEngine;
using UnityEngine.AI;

namespace UnityEngine.AI
{
    public enum NavMeshPathStatus { PathComplete = 0, PathPartial = 1, PathInvalid = 2 }

    public enum ObstacleAvoidanceType { NoObstacleAvoidance = 0, HighQualityObstacleAvoidance = 4 }

    public enum OffMeshLinkType { LinkTypeManual = 0, LinkTypeDropDown = 1, LinkTypeJumpAcross = 2 }

    public struct NavMeshTriangulation { public Vector3[] vertices; public int[] indices, areas; }

    public struct NavMeshHit { public Vector3 position { get; set; } }

    public struct NavMeshQueryFilter
    {
        public int areaMask { get; set; }
        public int agentTypeID { get; set; }
    }

    public struct NavMeshBuildSettings
    {
        public int agentTypeID { get; set; }
        public float agentRadius { get; set; }
    }

    public struct OffMeshLinkData
    {
        public bool valid { get; internal set; }
        public OffMeshLinkType linkType { get; internal set; }
        public Vector3 startPos { get; internal set; }
        public Vector3 endPos { get; internal set; }
    }

    public sealed class NavMeshData : Object { }

    public sealed class NavMeshPath { public Vector3[] corners { get; internal set; } }

    public static class NavMesh
    {
        public const int AllAreas = ~0;
        static float time = 2;
        static int iterations = 100;

        public static float avoidancePredictionTime { get => time; set => time = Engine.Set(value); }
        public static int pathfindingIterationsPerFrame { get => iterations; set => iterations = Engine.Set(value); }
        public static NavMeshTriangulation CalculateTriangulation() => Level.Triangulate();
        public static float GetAreaCost(int areaIndex) => areaIndex == Level.Mud ? Level.MudCost : 1;
        public static int GetSettingsCount() => Level.Types.Count;
        public static NavMeshBuildSettings GetSettingsByIndex(int index) => Level.Types[index].Settings;
        public static NavMeshBuildSettings GetSettingsByID(int agentTypeID) => Level.Of(agentTypeID).Settings;
        public static string GetSettingsNameFromID(int agentTypeID) => Level.Of(agentTypeID).Name;

        public static bool FindClosestEdge(Vector3 sourcePosition, out NavMeshHit hit, NavMeshQueryFilter filter)
        {
            Vector3? edge = Level.Of(filter.agentTypeID).ClosestEdge(sourcePosition);
            hit = new NavMeshHit { position = edge ?? Vector3.zero };
            return edge != null;
        }
    }

    public sealed class NavMeshAgent : Behaviour
    {
        internal Walker Walker;
        internal float? MudCost;

        public int agentTypeID { get; internal set; }
        public int areaMask { get; internal set; } = NavMesh.AllAreas;
        public int avoidancePriority { get; internal set; } = 50;
        public float radius { get; internal set; } = 0.5f;
        public float height { get; internal set; } = 2;
        public float baseOffset { get; internal set; } = 1;
        public float speed { get; internal set; } = 3.5f;
        public float angularSpeed { get; internal set; } = 120;
        public float acceleration { get; internal set; } = 8;
        public float stoppingDistance { get; internal set; }
        public bool autoBraking { get; internal set; } = true;
        public bool autoRepath { get; internal set; } = true;
        public bool autoTraverseOffMeshLink { get; internal set; } = true;
        public bool updatePosition { get; internal set; } = true;
        public ObstacleAvoidanceType obstacleAvoidanceType { get; internal set; } =
            ObstacleAvoidanceType.HighQualityObstacleAvoidance;

        public bool isOnNavMesh => Read(IsEnabled && Walker.IsPlaced);
        public bool isOnOffMeshLink => Placed(Walker.IsOnLink);
        public bool hasPath => Placed(Walker.Corners.Count > 0);
        public bool pathPending => Placed(Walker.PendingFrames > 0);
        public bool isPathStale => Placed(Walker.IsStale);
        public bool isStopped => Placed(Walker.IsStopped);
        public float remainingDistance => Placed(Walker.Remaining);
        public NavMeshPathStatus pathStatus => Placed(Walker.Status);
        public Vector3 destination => Placed(pathPending ? Walker.Goal : Walker.End);
        public Vector3 steeringTarget => Placed(hasPath ? Walker.Corners[0] : Walker.At);
        public Vector3 nextPosition => Placed(Walker.At + Vector3.up * (baseOffset * Body.Scale.y));
        public Vector3 desiredVelocity => Placed(Walker.Desired);
        public Vector3 velocity => Placed(Walker.Velocity);
        public OffMeshLinkData currentOffMeshLinkData => Placed(Walker.IsOnLink ? Walker.Link : new OffMeshLinkData());
        public OffMeshLinkData nextOffMeshLinkData => Placed(Walker.IsOnLink ? new OffMeshLinkData() : Walker.Link);
        public NavMeshPath path => Placed(Walker.CopyPath());
        public float GetAreaCost(int areaIndex) =>
            Placed((areaIndex == Level.Mud ? MudCost : null) ?? NavMesh.GetAreaCost(areaIndex));
        public bool SetDestination(Vector3 target) => Placed(Walker.Request(Engine.Set(target)));

        // Unity logs an error for only some of these, and does not publish which.
        T Placed<T>(T value)
        {
            if (!isOnNavMesh) Engine.Log.Add("Error: that can only be called on an agent that is on a NavMesh.");
            return value;
        }
    }

    public sealed class NavMeshObstacle : Behaviour
    {
        internal bool IsCarved;
        internal Vector3 SeenAt;
        internal double StillSince;
        public bool carving { get; internal set; } = true;
        public bool carveOnlyStationary { get; internal set; } = true;
        public float carvingTimeToStationary { get; internal set; } = 0.5f;
        public Vector3 center { get; internal set; }
        public Vector3 size { get; internal set; }
    }

#if UNITY_2023_2_OR_NEWER
    [Obsolete]
#endif
    public sealed class OffMeshLink : Behaviour
    {
        public bool activated { get; internal set; } = true;
        public bool biDirectional { get; internal set; }
        public int area { get; internal set; }
        public Transform startTransform { get; internal set; }
        public Transform endTransform { get; internal set; }
    }
}

#if PATHVIZ_NAVIGATION
namespace Unity.AI.Navigation
{
    public class NavMeshSurface : MonoBehaviour
    {
        public static List<NavMeshSurface> activeSurfaces { get; } = new List<NavMeshSurface>();
        public NavMeshData navMeshData { get; internal set; }
    }

    public class NavMeshLink : MonoBehaviour
    {
        public int agentTypeID { get; internal set; }
        public int area { get; internal set; }
        public float width { get; internal set; }
        public bool bidirectional { get; internal set; }
        public Vector3 startPoint { get; internal set; }
        public Vector3 endPoint { get; internal set; }
#if PATHVIZ_NAVIGATION_2
        public bool activated { get; internal set; } = true;
        public Transform startTransform { get; internal set; }
        public Transform endTransform { get; internal set; }
#endif
    }
}
#endif
