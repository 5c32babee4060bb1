// How a stand-in agent moves. It follows what Unity's documentation says of each property, and is otherwise simple:
// it stops dead for an agent in its way.

using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.AI;

namespace StandIns
{
    sealed class Walker
    {
        public static int PathCopies;
        public readonly List<Vector3> Corners = new List<Vector3>(); // those that are still ahead
        public Vector3 At, Goal, Desired, Velocity;
        public NavMeshPathStatus Status;
        public OffMeshLinkData Link; // the one that it is on, or else the next
        public int PendingFrames, SearchFrames = 1, Searches;
        public bool IsStopped, IsStale, IsOnLink;
        readonly NavMeshAgent agent;
        int version;

        public Walker(NavMeshAgent agent)
        {
            this.agent = agent;
        }

        public bool IsPlaced => IsOnLink || Mesh.Covers(At);
        public Vector3 End => Corners.Count > 0 ? Corners[Corners.Count - 1] : At;
        Mesh Mesh => Level.Of(agent.agentTypeID);

        public float Remaining
        {
            get
            {
                float sum = 0;
                for (int i = 0; i < Corners.Count; i++)
                    sum += Vector3.Distance(i == 0 ? At : Corners[i - 1], Corners[i]);
                return sum;
            }
        }

        public NavMeshPath CopyPath()
        {
            PathCopies++;
            return new NavMeshPath { corners = new[] { At }.Concat(Corners).ToArray() };
        }

        public bool Request(Vector3 target)
        {
            if (!Mesh.Covers(target)) return false;
            Goal = new Vector3(target.x, Level.Floor, target.z);
            PendingFrames = SearchFrames;
            Searches++;
            return true;
        }

        public void SetPath(Vector3 target)
        {
            Request(target);
            PendingFrames = 0;
            Search();
        }

        public void ResetPath()
        {
            Corners.Clear();
            PendingFrames = 0;
            Status = NavMeshPathStatus.PathComplete;
        }

        public void Warp(Vector3 to)
        {
            ResetPath();
            At = to;
            Velocity = Vector3.zero;
            MoveBody();
        }

        public void CompleteLink()
        {
            At = Link.endPos;
            Corners.RemoveAt(0);
            Link = new OffMeshLinkData();
            IsOnLink = false;
        }

        public void Step()
        {
            if (!IsPlaced) return;
            if (PendingFrames > 0 && --PendingFrames == 0) Search();
            if (version != Level.Version && Corners.Count > 0 && PendingFrames == 0)
            {
                IsStale = true;
                if (agent.autoRepath) Request(Goal);
            }
            Desired = IsOnLink ? Vector3.zero : Avoid(Steer());
            if (IsOnLink) Cross();
            else Walk();
            if (agent.updatePosition) MoveBody();
        }

        void MoveBody() => agent.Body.At = At + Vector3.up * (agent.baseOffset * agent.Body.Scale.y);

        Vector3 Steer()
        {
            if (Corners.Count == 0 || IsStopped || Remaining <= agent.stoppingDistance) return Vector3.zero;
            float speed = agent.speed, braking = (float)Math.Sqrt(2 * agent.acceleration * Remaining);
            return (Corners[0] - At).normalized * (agent.autoBraking ? Math.Min(speed, braking) : speed);
        }

        Vector3 Avoid(Vector3 wanted)
        {
            if (agent.obstacleAvoidanceType == ObstacleAvoidanceType.NoObstacleAvoidance) return wanted;
            Vector3 ahead = At + wanted.normalized;
            return Engine.Scene.OfType<NavMeshAgent>().Any(
                other => other != agent && other.IsEnabled && Vector3.Distance(other.Walker.At, ahead) < 0.5f)
                ? Vector3.zero : wanted;
        }

        void Walk()
        {
            float speed = Math.Min(Desired.magnitude, Velocity.magnitude + agent.acceleration * Time.deltaTime);
            Velocity = Desired.normalized * speed;
            if (speed == 0) return;
            agent.Body.Turn.Yaw = Math.Atan2(Velocity.x, Velocity.z);
            if (Vector3.Distance(At, Corners[0]) > speed * Time.deltaTime)
            {
                At += Velocity * Time.deltaTime;
                return;
            }
            At = Corners[0];
            Corners.RemoveAt(0);
            IsOnLink = Link.valid && Vector3.Distance(At, Link.startPos) == 0;
        }

        void Cross()
        {
            Velocity = agent.autoTraverseOffMeshLink ? (Link.endPos - At).normalized * agent.speed : Vector3.zero;
            At += Velocity * Time.deltaTime;
            if (Vector3.Distance(At, Link.endPos) < agent.speed * Time.deltaTime) CompleteLink();
        }

        void Search()
        {
            Status = NavMeshPathStatus.PathComplete;
            IsStale = false;
            version = Level.Version;
            Straighten(Sees(At, Goal) ? new List<Vector3> { Goal } : Flood());
        }

        // Breadth first over the cells and the links. A goal that cannot be reached gives a path to the nearest cell.
        List<Vector3> Flood()
        {
            var start = Cell.Of(At);
            var parents = new Dictionary<Cell, Cell> { [start] = start };
            var open = new Queue<Cell>(new[] { start });
            while (open.Count > 0 && !parents.ContainsKey(Cell.Of(Goal)))
            {
                var cell = open.Dequeue();
                var steps = new[] { cell.Plus(1, 0), cell.Plus(-1, 0), cell.Plus(0, 1), cell.Plus(0, -1) };
                var jumps = Level.Links.Where(link => Cell.Of(link.startPos).Equals(cell));
                foreach (var next in steps.Concat(jumps.Select(link => Cell.Of(link.endPos))))
                {
                    if (!MayEnter(next) || parents.ContainsKey(next)) continue;
                    parents[next] = cell;
                    open.Enqueue(next);
                }
            }
            var last = parents.Keys.OrderBy(cell => Vector3.Distance(cell.Middle, Goal)).First();
            bool isWhole = parents.ContainsKey(Cell.Of(Goal));
            var places = new List<Vector3> { isWhole ? Goal : last.Middle };
            for (var cell = last; !cell.Equals(start); cell = parents[cell]) places.Insert(0, cell.Middle);
            if (!isWhole) Status = NavMeshPathStatus.PathPartial;
            return places;
        }

        void Straighten(List<Vector3> places)
        {
            Corners.Clear();
            Link = Level.Links.Find(link => places.Contains(link.startPos) && places.Contains(link.endPos));
            for (int i = 0; i < places.Count; i++)
            {
                bool isLinkEnd = Link.valid && (places[i].Equals(Link.startPos) || places[i].Equals(Link.endPos));
                bool isLast = i == places.Count - 1;
                if (isLinkEnd || isLast || !Sees(End, places[i + 1])) Corners.Add(places[i]);
            }
            if (Remaining < 0.001f) Corners.Clear();
        }

        bool Sees(Vector3 from, Vector3 to)
        {
            int steps = (int)(Vector3.Distance(from, to) * 40) + 1;
            return Enumerable.Range(0, steps).All(step => MayEnter(Cell.Of(from + (to - from) * step / steps)));
        }

        // It has no search by cost, so it simply keeps out of mud that has a cost of its own.
        bool MayEnter(Cell cell)
        {
            bool avoidsMud = (agent.areaMask >> Level.Mud & 1) == 0 || agent.MudCost != null;
            return Mesh.Has(cell) && !(avoidsMud && Level.LetterAt(cell.Middle) == 'm');
        }
    }
}
