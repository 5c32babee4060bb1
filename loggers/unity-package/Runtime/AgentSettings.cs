using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.AI;
using static PathvizUnity.Vectors;

namespace PathvizUnity
{
    /// <summary>An agent's settings at one moment. Unity scales its sizes with its object, and so do these.</summary>
    struct AgentSettings
    {
        /// <summary>Unity's names for the settings that pathviz understands.</summary>
        public static readonly Dictionary<string, string> Names = new Dictionary<string, string>
        {
            ["radius"] = "radius", ["speed"] = "speed", ["acceleration"] = "acceleration",
            ["goal_range"] = "stoppingDistance", ["avoidance"] = "obstacleAvoidanceType",
            ["agent_radius"] = "agentRadius", ["target"] = "SetDestination",
        };

        public readonly int AgentType;
        public readonly float Radius, Height, BaseOffset, Speed, Acceleration, StoppingDistance;
        public readonly bool AutoBraking, AutoTraverseOffMeshLink, UpdatePosition;
        public readonly ObstacleAvoidanceType Avoidance;
        readonly float angularSpeed;
        readonly int priority, areaMask;
        readonly bool autoRepath;

        public AgentSettings(NavMeshAgent agent, Vector3 scale)
        {
            AgentType = agent.agentTypeID;
            // A turning object's scale varies in its last digits, which is no change of a setting.
            Radius = (float)Rounded(agent.radius * Math.Max(Math.Abs(scale.x), Math.Abs(scale.z)));
            Height = (float)Rounded(agent.height * Math.Abs(scale.y));
            BaseOffset = (float)Rounded(agent.baseOffset * scale.y);
            Speed = agent.speed;
            Acceleration = agent.acceleration;
            StoppingDistance = agent.stoppingDistance;
            AutoBraking = agent.autoBraking;
            AutoTraverseOffMeshLink = agent.autoTraverseOffMeshLink;
            UpdatePosition = agent.updatePosition;
            Avoidance = agent.obstacleAvoidanceType;
            angularSpeed = agent.angularSpeed;
            priority = agent.avoidancePriority;
            areaMask = agent.areaMask;
            autoRepath = agent.autoRepath;
        }

        public bool Matches(AgentSettings other) =>
            AgentType == other.AgentType && Radius == other.Radius && Height == other.Height
            && BaseOffset == other.BaseOffset && Speed == other.Speed && Acceleration == other.Acceleration
            && StoppingDistance == other.StoppingDistance && AutoBraking == other.AutoBraking
            && AutoTraverseOffMeshLink == other.AutoTraverseOffMeshLink && UpdatePosition == other.UpdatePosition
            && Avoidance == other.Avoidance && angularSpeed == other.angularSpeed && priority == other.priority
            && areaMask == other.areaMask && autoRepath == other.autoRepath;

        public (string, object)[] Keys(AreaRules areaRules) => new (string, object)[]
        {
            ("agentType", NavMesh.GetSettingsNameFromID(AgentType)),
            ("agentRadius", Rounded(NavMesh.GetSettingsByID(AgentType).agentRadius)),
            ("radius", Rounded(Radius)), ("height", Rounded(Height)), ("baseOffset", Rounded(BaseOffset)),
            ("speed", Rounded(Speed)), ("angularSpeed", Rounded(angularSpeed)), ("acceleration", Rounded(Acceleration)),
            ("stoppingDistance", Rounded(StoppingDistance)), ("autoBraking", AutoBraking),
            ("obstacleAvoidanceType", (int)Avoidance), ("avoidancePriority", priority),
            ("autoTraverseOffMeshLink", AutoTraverseOffMeshLink), ("autoRepath", autoRepath),
            ("areaMask", areaMask), ("updatePosition", UpdatePosition),
        }.Concat(areaRules.Keys()).ToArray();
    }
}
