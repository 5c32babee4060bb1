using System;
using System.Text.RegularExpressions;
using UnityEngine;
using UnityEngine.AI;
using static PathvizUnity.Vectors;

namespace PathvizUnity
{
    /// <summary>Logs one agent's body: when it is in the game, its settings, its place and its velocities.</summary>
    sealed class WatchedAgent
    {
        public static readonly string[] Columns =
        {
            "id", "x", "y", "z", "facing", "wanted_x", "wanted_z", "avoided_x", "avoided_z", "actual_x", "actual_z",
        };
        const int LinkLooks = 4; // after CompleteOffMeshLink, the object may jump to the link's end a frame late
        static readonly Regex CopySuffix = new Regex(@"(\s*\((Clone|\d+)\))+$");

        public readonly long Id;
        readonly NavMeshAgent agent;
        readonly Transform transform;
        readonly Pathviz pv;
        readonly WatchedNavmesh navmesh;
        readonly double[] row = new double[Columns.Length - 1];
        readonly AreaRules areaRules = new AreaRules();
        WatchedRoute route; // null while the agent is not in the trace
        AgentSettings settings;
        Vector3 seenAt, writtenAt, wanted, avoided, actual;
        double writtenTime;
        float jump; // how far it was warped, until that is logged
        bool hasVelocities, isOnShownNavmesh;
        int looksSinceLink;
        int triangle; // of the logged navmesh, where it stood last

        public WatchedAgent(NavMeshAgent agent, long id, Pathviz pv, WatchedNavmesh navmesh)
        {
            this.agent = agent;
            this.pv = pv;
            this.navmesh = navmesh;
            transform = agent.transform;
            Id = id;
        }

        public bool IsDestroyed => agent == null;

        bool IsOnLink => looksSinceLink == 0;

        // The object is logged, and not nextPosition, because it is what the player sees.
        Vector3 Feet => seenAt - Vector3.up * settings.BaseOffset;

        public void AfterNavigation(bool isWriting)
        {
            if (Look(isWriting) && isWriting) ReadVelocities();
        }

        public void AfterScripts(bool isWriting)
        {
            if (!Look(isWriting))
            {
                if (!SceneObjects.IsActive(agent)) return;
                Spawn();
                route.Look(settings, Feet, isWriting);
            }
            if (isWriting) WriteRow();
        }

        /// <summary>Carries out an order from the viewer. With no height, the goal is on the agent's level.</summary>
        public void Send(double x, double? height, double z)
        {
            if (route == null || !SceneObjects.IsActive(agent)) return;
            var goal = new Vector3((float)x, (float)(height ?? Feet.y), (float)z);
            if (agent.isOnNavMesh && agent.SetDestination(goal)) route.Look(settings, Feet, isWriting: false);
            else pv.Unit(Id, "note", ("text", "Unity refused the order: the agent or its goal is not on a navmesh"));
        }

        // Returns false if the agent is not in the trace, or has just left it.
        bool Look(bool isWriting)
        {
            if (route == null) return false;
            if (!SceneObjects.IsActive(agent) || HasJumped() || (isWriting && !ReadSettings()))
            {
                pv.Remove(Id);
                route = null;
                return false;
            }
            route.Look(settings, Feet, isWriting);
            return true;
        }

        // Unity does not say when an agent is warped. It is spawned again, or pathviz would report a teleport.
        bool HasJumped()
        {
            Vector3 before = seenAt;
            seenAt = transform.position;
            looksSinceLink = agent.isOnNavMesh && agent.isOnOffMeshLink ? 0 : Math.Min(looksSinceLink + 1, LinkLooks);
            float distance = Vector3.Distance(before, seenAt);
            if (distance <= 2 * settings.Radius || looksSinceLink < LinkLooks || !agent.isOnNavMesh) return false;
            if (distance <= 2 * settings.Radius + 4 * agent.speed * Time.deltaTime) return false;
            jump = distance;
            return true;
        }

        // Returns false if the agent must be spawned again, because it is now judged on other ground.
        bool ReadSettings()
        {
            var now = new AgentSettings(agent, transform.lossyScale);
            if (isOnShownNavmesh != (now.AgentType == navmesh.AgentType)) return false;
            if (areaRules.Read(agent, navmesh.Areas) || !now.Matches(settings))
                pv.Unit(Id, "settings", now.Keys(areaRules));
            settings = now;
            return true;
        }

        void Spawn()
        {
            settings = new AgentSettings(agent, transform.lossyScale);
            seenAt = writtenAt = transform.position;
            writtenTime = Time.timeAsDouble;
            looksSinceLink = agent.isOnNavMesh && agent.isOnOffMeshLink ? 0 : LinkLooks;
            hasVelocities = false;
            triangle = 0;
            // pathviz does not hold a unit to the navmesh if its domain is not "land".
            isOnShownNavmesh = settings.AgentType == navmesh.AgentType;
            string domain = isOnShownNavmesh ? "land" : $"{NavMesh.GetSettingsNameFromID(settings.AgentType)} navmesh";
            pv.Spawn(Id, Point(Feet), Rounded(settings.Radius), ("height", Rounded(settings.Height)),
                     ("speed", Rounded(settings.Speed)), ("type", CopySuffix.Replace(agent.name, "")),
                     ("name", agent.name), ("domain", domain));
            areaRules.Read(agent, navmesh.Areas);
            pv.Unit(Id, "settings", settings.Keys(areaRules));
            if (jump > 0)
                pv.Unit(Id, "note", ("text", FormattableString.Invariant($"jumped {jump:0.0} m to here, as by Warp")));
            jump = 0;
            route = new WatchedRoute(agent, Id, pv, navmesh);
        }

        void ReadVelocities()
        {
            hasVelocities = true;
            wanted = avoided = actual = Vector3.zero;
            if (!agent.isOnNavMesh) return;
            avoided = agent.desiredVelocity;
            actual = agent.velocity;
            bool isAvoiding = settings.Avoidance != ObstacleAvoidanceType.NoObstacleAvoidance && !IsOnLink;
            wanted = isAvoiding ? WantedVelocity() : avoided;
            // If nextPosition has arrived without the object, all that Unity asks of the game is to bring it there.
            if (route.IsLeftBehind && wanted.magnitude == 0)
                wanted = avoided = Flat(agent.nextPosition - seenAt).normalized * settings.Speed;
        }

        // Unity gives no velocity from before avoidance, so this follows its rule: straight at the next corner.
        Vector3 WantedVelocity()
        {
            if (!agent.hasPath || agent.isStopped) return Vector3.zero;
            float left = agent.remainingDistance, speed = settings.Speed;
            if (left <= settings.StoppingDistance) return Vector3.zero;
            if (settings.AutoBraking && left < speed * speed / (2 * settings.Acceleration))
                speed = Math.Min(speed, (float)Math.Sqrt(2 * settings.Acceleration * left));
            return Flat(agent.steeringTarget - agent.nextPosition).normalized * speed;
        }

        void WriteRow()
        {
            if (!hasVelocities) ReadVelocities();
            hasVelocities = false;
            // With updatePosition off, the game moves the object, and Unity's velocity is not the object's.
            double now = Time.timeAsDouble;
            if (!settings.UpdatePosition && now > writtenTime)
                actual = (seenAt - writtenAt) / (float)(now - writtenTime);
            writtenAt = seenAt;
            writtenTime = now;

            Vector3 feet = Feet, forward = transform.forward;
            row[0] = feet.x;
            row[1] = feet.y;
            row[2] = feet.z;
            row[3] = Math.Atan2(forward.z, forward.x);
            Put(4, wanted);
            Put(6, avoided);
            Put(8, actual);
            for (int i = 0; i < row.Length; i++) row[i] = Rounded(row[i]);
            pv.Move(Id, row);
            route.WriteState();
            if (isOnShownNavmesh && !IsOnLink && agent.isOnNavMesh) navmesh.Confirm(agent.nextPosition, ref triangle);
        }

        void Put(int column, Vector3 velocity)
        {
            row[column] = velocity.x;
            row[column + 1] = velocity.z;
        }
    }
}
