using System;
using UnityEngine;
using UnityEngine.AI;
using static PathvizUnity.Vectors;

namespace PathvizUnity
{
    /// <summary>Logs where one agent is going: its orders, searches, paths, waypoints and state.</summary>
    /// <remarks>Unity has no events for these, so they are told from how its properties change between looks.</remarks>
    sealed class WatchedRoute
    {
        sealed class State
        {
            public readonly string Name, Why;

            public State(string name, string why = null)
            {
                Name = name;
                Why = why;
            }
        }

        static readonly State
            Idle = new State("idle"),
            Moving = new State("moving"),
            Stale = new State("moving", "its path is stale (isPathStale)"),
            Crossing = new State("moving", "it is crossing an off-mesh link"),
            LeftBehind = new State("moving", "updatePosition is off, and its object has not followed nextPosition"),
            Pending = new State("waiting", "its path is not ready (pathPending)"),
            HeldOnLink = new State("waiting", "it is on an off-mesh link until the game calls CompleteOffMeshLink"),
            AtPartialEnd = new State("waiting", "it is at the end of a partial path (PathPartial)"),
            Stopped = new State("holding", "isStopped is true"),
            Cancelled = new State("holding", "its path was cleared, as by ResetPath"),
            Invalid = new State("failed", "it has no valid path (PathInvalid)"),
            Lost = new State("failed", "it is no longer on a navmesh (isOnNavMesh)"),
            Unplaced = new State("idle", "it is not on a navmesh (isOnNavMesh)");
        static readonly Vector3[] NoCorners = { };

        readonly NavMeshAgent agent;
        readonly long id;
        readonly Pathviz pv;
        readonly WatchedNavmesh navmesh;
        AgentSettings settings;
        State state = Idle, writtenState;
        Vector3 goal; // where it was sent
        Vector3 destination; // as last read. Unity moves it to the end of a partial path
        Vector3 steeringTarget;
        Vector3[] corners = NoCorners;
        NavMeshPathStatus status;
        bool isFirstLook = true, hasGoal, hasArrived, hasPath, isPending, isPathNew, isStale;

        public WatchedRoute(NavMeshAgent agent, long id, Pathviz pv, WatchedNavmesh navmesh)
        {
            this.agent = agent;
            this.id = id;
            this.pv = pv;
            this.navmesh = navmesh;
        }

        public bool IsLeftBehind => state == LeftBehind;

        public void Look(AgentSettings current, Vector3 feet, bool isWriting)
        {
            settings = current;
            if (!agent.isOnNavMesh) // where several of its getters would log an error
            {
                hasPath = isPending = false;
                state = hasGoal ? Lost : Unplaced;
                return;
            }
            bool wasPending = isPending, hadPath = hasPath;
            isPending = agent.pathPending;
            hasPath = agent.hasPath;
            bool hasNewGoal = (isPending || hasPath || wasPending) && FollowDestination(wasPending, hadPath);
            isFirstLook = false;
            if (isPending)
            {
                // A path that is asked for again is usually ready by the next look, and is no change of state.
                bool isWalking = hasPath && state.Name == Moving.Name;
                if (!isWalking && (wasPending || hasNewGoal)) state = agent.isStopped ? Stopped : Pending;
            }
            else if (isWriting || (!hasPath && (hadPath || wasPending)))
            {
                FollowPath();
                state = StateNow(feet);
                if (hasGoal && !hasPath && (state == Idle || state == Cancelled)) EndOrder();
            }
            if (agent.isOnOffMeshLink) navmesh.Learn(agent.currentOffMeshLinkData, settings.AgentType);
        }

        public void WriteState()
        {
            if (state == writtenState) return;
            writtenState = state;
            if (state.Why == null) pv.State(id, state.Name);
            else pv.State(id, state.Name, ("why", state.Why));
        }

        // Logs a search that has begun, and returns true if that also gave the agent a new goal.
        bool FollowDestination(bool wasPending, bool hadPath)
        {
            Vector3 before = destination;
            destination = agent.destination;
            if (wasPending && !isPending)
            {
                isPathNew = true;
                return false;
            }
            bool hasMoved = !AreSamePlace(before, destination);
            bool hasBegun = isPending ? !wasPending : !hadPath; // a path that was never pending came from SetPath
            if (!hasMoved && !hasBegun) return false;
            isPathNew = true;
            bool hasNewGoal = (hasMoved || !hasGoal) && Order();
            if (isPending || !isFirstLook) pv.Unit(id, "search");
            if (!hasNewGoal) navmesh.CheckIfBusy(); // Unity may be searching because it has just carved
            return hasNewGoal;
        }

        bool Order()
        {
            bool isDone = hasArrived && IsNear(destination);
            if ((hasGoal || isDone) && AreSamePlace(goal, destination)) return false;
            goal = destination;
            hasGoal = true;
            hasArrived = false;
            pv.Order(id, Point(goal), ("range", Rounded(agent.stoppingDistance)));
            return true;
        }

        void EndOrder()
        {
            hasGoal = false;
            hasArrived = state == Idle;
            pv.Order(id, null);
            WritePath(NoCorners);
        }

        // Reading a path makes garbage, so it is read only when something says that it has changed.
        void FollowPath()
        {
            NavMeshPathStatus before = status;
            status = agent.pathStatus;
            bool wasStale = isStale;
            isStale = hasPath && agent.isPathStale;
            if (isStale && !wasStale) navmesh.CheckSoon();
            isPathNew |= hasPath && status != before;
            if (!hasGoal || !(hasPath || isPathNew)) return;

            Vector3 target = agent.steeringTarget;
            if (!isPathNew && AreSamePlace(target, steeringTarget)) return;
            steeringTarget = target;
            if (isPathNew || CornerAt(target) < 0) WritePath(agent.path.corners);
            isPathNew = false;
            if (!hasPath) return;
            if (CornerAt(target) > 0) pv.Unit(id, "waypoint", ("index", CornerAt(target)));
            navmesh.Learn(agent.nextOffMeshLinkData, settings.AgentType);
        }

        void WritePath(Vector3[] path)
        {
            corners = path;
            bool isPartial = path.Length > 0 && status == NavMeshPathStatus.PathPartial;
            pv.Path(id, Array.ConvertAll(path, Point), ("partial", isPartial));
        }

        // A corner's height is that of the polygons, and the steering target's may follow the finer ground.
        int CornerAt(Vector3 target)
        {
            for (int i = 1; i < corners.Length; i++)
                if (FlatDistance(corners[i], target) < 0.01f && Math.Abs(corners[i].y - target.y) < settings.Height / 2)
                    return i;
            return -1;
        }

        State StateNow(Vector3 feet)
        {
            if (agent.isOnOffMeshLink) return settings.AutoTraverseOffMeshLink ? Crossing : HeldOnLink;
            if (agent.isStopped && (hasPath || !hasGoal)) return Stopped;
            if (!hasGoal) return state == Cancelled ? Cancelled : Idle;
            if (status == NavMeshPathStatus.PathInvalid) return Invalid;
            bool isPartial = status == NavMeshPathStatus.PathPartial;
            if (!hasPath && !IsNear(isPartial ? destination : goal)) return Cancelled;
            if (!settings.UpdatePosition && FlatDistance(feet, agent.nextPosition) > 2 * settings.Radius)
                return LeftBehind;
            if (hasPath && agent.remainingDistance > settings.StoppingDistance) return isStale ? Stale : Moving;
            return isPartial ? AtPartialEnd : Idle;
        }

        bool IsNear(Vector3 place) =>
            FlatDistance(agent.nextPosition, place)
            <= settings.StoppingDistance + settings.Radius + settings.Speed * Time.deltaTime;
    }
}
