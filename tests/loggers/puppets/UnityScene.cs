// Stand-ins for the parts of Unity that the guide's script uses, and a scene to run it in. One agent jumps off a deck.
// The other gets a partial path, and has no path once it is at the end of it.

using System.Linq;
using System.Reflection;
using Unity.AI.Navigation;
using UnityEngine;
using UnityEngine.AI;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float by) => new Vector3(a.x * by, a.y * by, a.z * by);
        public override string ToString() => $"({x}, {y}, {z})";
    }

    public struct Quaternion { public static Vector3 operator *(Quaternion none, Vector3 point) => point; }

    public enum FindObjectsSortMode { None, InstanceID }

    public class Object
    {
        public static Object[] Scene;
        public string name = "scout";
        public static implicit operator bool(Object one) => one != null;
        public static T[] FindObjectsByType<T>(FindObjectsSortMode mode) => Scene.OfType<T>().ToArray();
    }

    public class Transform : Object { public Vector3 position; public Quaternion rotation; }

    public class Behaviour : Object
    {
        public Transform transform = new Transform();
        public bool isActiveAndEnabled = true;
    }

    public class MonoBehaviour : Behaviour { }

    public static class Application { public static bool runInBackground; public static string productName = "game"; }

    public static class Time { public static float deltaTime = 0.1f, timeScale; public static double timeAsDouble; }
}

namespace UnityEngine.AI
{
    public enum NavMeshPathStatus { PathComplete, PathPartial, PathInvalid }

    public enum OffMeshLinkType { LinkTypeManual, LinkTypeDropDown, LinkTypeJumpAcross }

    public struct OffMeshLinkData
    {
        public bool valid;
        public OffMeshLinkType linkType;
        public Vector3 startPos, endPos;
    }

    public struct NavMeshTriangulation { public Vector3[] vertices; public int[] indices, areas; }

    public struct NavMeshBuildSettings { public float agentRadius; }

    public class NavMeshPath { public Vector3[] corners; }

    public static class NavMesh
    {
        public static NavMeshTriangulation Triangles;
        public static NavMeshTriangulation CalculateTriangulation() => Triangles;
        public static float GetAreaCost(int areaIndex) => areaIndex + 1;
        public static NavMeshBuildSettings GetSettingsByIndex(int index) =>
            new NavMeshBuildSettings { agentRadius = 0.5f };
    }

    public class NavMeshAgent : Behaviour
    {
        public float radius = 0.5f, height = 2, speed = 3.5f, baseOffset = 1, stoppingDistance;
        public bool hasPath, pathPending;
        public Vector3 destination;
        public NavMeshPathStatus pathStatus;
        public NavMeshPath path;
        public OffMeshLinkData nextOffMeshLinkData;
        public bool SetDestination(Vector3 target) => true;
    }
}

namespace Unity.AI.Navigation
{
    public class NavMeshLink : MonoBehaviour
    {
        public bool activated = true, bidirectional;
        public Vector3 startPoint, endPoint;
        public Transform startTransform, endTransform;
    }
}

static class UnityScene
{
    static Vector3 At(float x, float y, float z) => new Vector3(x, y, z);

    static NavMeshAgent Walking(Vector3 from, Vector3 to, NavMeshPathStatus status)
    {
        var path = new NavMeshPath { corners = new[] { from, to } };
        var agent = new NavMeshAgent { hasPath = true, destination = to, pathStatus = status, path = path };
        agent.transform.position = from + Vector3.up * agent.baseOffset;
        return agent;
    }

    static void Main()
    {
        Vector3[] corners = { At(0, 0, 0), At(20, 0, 0), At(0, 0, 20), At(1, 3, 1), At(5, 3, 1), At(1, 3, 5) };
        NavMesh.Triangles = new NavMeshTriangulation
        {
            vertices = corners, indices = new[] { 0, 1, 2, 3, 4, 5 }, areas = new[] { 0, 3 },
        };
        NavMeshAgent jumper = Walking(At(4, 3, 1.5f), At(6, 0, 2), NavMeshPathStatus.PathComplete);
        NavMeshAgent stranded = Walking(At(2.25f, 0, 2), At(2, 0, 2), NavMeshPathStatus.PathPartial);
        jumper.nextOffMeshLinkData = new OffMeshLinkData
        {
            valid = true, linkType = OffMeshLinkType.LinkTypeDropDown, startPos = At(4, 3, 2), endPos = At(6, 0, 2),
        };
        var slide = new NavMeshLink { startPoint = At(0, 3, 0) };
        slide.endTransform = new Transform { position = At(1, 0, 7) };
        slide.transform.position = At(1, 0, 5);
        Object.Scene = new Object[] { jumper, stranded, slide, new NavMeshLink { activated = false } };

        var script = new PathvizAgents();
        Call(script, "Start");
        for (int frame = 0; frame < 200; frame++)
        {
            Time.timeAsDouble = frame / 10.0;
            foreach (NavMeshAgent agent in frame == 10 ? new[] { jumper, stranded } : new NavMeshAgent[0])
            {
                agent.transform.position = agent.destination + Vector3.up * agent.baseOffset;
                agent.hasPath = false;
            }
            Call(script, "LateUpdate");
        }
        Call(script, "OnDestroy");
    }

    static void Call(object script, string name) =>
        script.GetType().GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(script, null);
}
