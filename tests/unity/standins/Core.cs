// Stand-ins for the members of UnityEngine that the package uses. Each public member has the signature that it has in
// Unity-Technologies/UnityCsReference. What is internal is ours, and only the games can see it.
// A setter that the package has no reason to call is internal or left out, so a call to one does not compile.

using System;
using System.Linq;
using System.Runtime.CompilerServices;
using StandIns;

[assembly: InternalsVisibleTo("games")]

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 zero => new Vector3();
        public static Vector3 up => new Vector3(0, 1, 0);
        public float magnitude => (float)Math.Sqrt(x * x + y * y + z * z);
        public Vector3 normalized => magnitude > 1e-5f ? this / magnitude : zero;
        public static float Distance(Vector3 a, Vector3 b) => (a - b).magnitude;
        public static Vector3 Min(Vector3 lhs, Vector3 rhs) =>
            new Vector3(Math.Min(lhs.x, rhs.x), Math.Min(lhs.y, rhs.y), Math.Min(lhs.z, rhs.z));
        public static Vector3 Max(Vector3 lhs, Vector3 rhs) => Min(lhs * -1, rhs * -1) * -1;
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => new Vector3(a.x - b.x, a.y - b.y, a.z - b.z);
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
        public static Vector3 operator /(Vector3 a, float d) => new Vector3(a.x / d, a.y / d, a.z / d);
    }

    public struct Quaternion
    {
        internal double Yaw; // radians, from z towards x

        public static Vector3 operator *(Quaternion rotation, Vector3 point)
        {
            float sin = (float)Math.Sin(rotation.Yaw), cos = (float)Math.Cos(rotation.Yaw);
            return new Vector3(point.x * cos + point.z * sin, point.y, point.z * cos - point.x * sin);
        }
    }

#if UNITY_6000_4_OR_NEWER
    [Obsolete]
#endif
    public enum FindObjectsSortMode { None = 0, InstanceID = 1 }

    public enum FindObjectsInactive { Exclude = 0, Include = 1 }

    public class Object
    {
        static int count;
        readonly int serial = ++count;
        internal bool IsDestroyed;
        internal string Name = "";

        public string name => Read(Name);
        public override int GetHashCode() => serial;
        public override bool Equals(object other) => this == other as Object;
        public static implicit operator bool(Object exists) => exists != null;
        public static bool operator !=(Object x, Object y) => !(x == y);
        public static bool operator ==(Object x, Object y) =>
            ReferenceEquals(x, y) || ((object)x == null ? y.IsDestroyed : (object)y == null && x.IsDestroyed);

#if UNITY_6000_4_OR_NEWER
        public static T[] FindObjectsByType<T>(FindObjectsInactive findObjectsInactive) where T : Object =>
            Engine.Find<T>(findObjectsInactive);

        [Obsolete]
#endif
        public static T[] FindObjectsByType<T>(FindObjectsInactive findObjectsInactive, FindObjectsSortMode sortMode)
            where T : Object => Engine.Find<T>(findObjectsInactive);

        internal T Read<T>(T value) =>
            IsDestroyed ? throw new InvalidOperationException("MissingReferenceException") : value;
    }

    public class Component : Object
    {
        internal Transform Body;
        public Transform transform => Read(Body);
    }

    public class Transform : Component
    {
        internal Vector3 At, Scale = new Vector3(1, 1, 1);
        internal Quaternion Turn;
        public Vector3 position => Read(At);
        public Quaternion rotation => Read(Turn);
        public Vector3 forward => rotation * new Vector3(0, 0, 1);
        public Vector3 lossyScale => Read(Scale);
    }

    public class Behaviour : Component
    {
        internal bool IsEnabled = true;
        public bool isActiveAndEnabled => Read(IsEnabled);
    }

    public class MonoBehaviour : Behaviour { }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public sealed class Resources
    {
        // There is always an asset, since a test may not dial the default port.
        public static T Load<T>(string path) where T : Object
        {
            T asset = Activator.CreateInstance<T>();
            foreach (var setting in Engine.Settings)
            {
                var field = typeof(T).GetField(setting.Key);
                field.SetValue(asset, Convert.ChangeType(setting.Value, field.FieldType));
            }
            return asset;
        }
    }

    public class Application
    {
        static bool runsInBackground;
        public static event Action quitting;
        public static string productName => "Siege";
        public static string unityVersion => "0.0";
        public static string persistentDataPath => Environment.CurrentDirectory;
        public static bool runInBackground { get => runsInBackground; set => runsInBackground = Engine.Set(value); }
        internal static int Listeners => quitting?.GetInvocationList().Length ?? 0;
        internal static void Quit() => quitting?.Invoke();
    }

    public class Time
    {
        static float scale = 1;
        public static float deltaTime { get; internal set; }
        public static double timeAsDouble { get; internal set; }
        public static double realtimeSinceStartupAsDouble { get; internal set; }
        public static float timeScale { get => scale; set => scale = Engine.Set(value); }
    }

    public class Debug
    {
        public static bool isDebugBuild { get; internal set; } = true;
        public static void LogWarning(object message) => Engine.Log.Add(message.ToString());
    }

    public enum RuntimeInitializeLoadType { AfterSceneLoad = 0, BeforeSceneLoad }

    [AttributeUsage(AttributeTargets.Method, AllowMultiple = false)]
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }

    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }

    public sealed class GUILayoutOption { }

    public class GUILayout
    {
        public static void Label(string text, params GUILayoutOption[] options) { }
        public static bool Button(string text, params GUILayoutOption[] options) => false;
    }
}

namespace UnityEngine.Scripting
{
    [AttributeUsage(AttributeTargets.Assembly)]
    public class AlwaysLinkAssemblyAttribute : Attribute { }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction<T0>(T0 arg0);

    public delegate void UnityAction<T0, T1>(T0 arg0, T1 arg1);
}

namespace UnityEngine.SceneManagement
{
    public struct Scene { }

    public enum LoadSceneMode { Single = 0, Additive }

    public class SceneManager
    {
        public static event Events.UnityAction<Scene, LoadSceneMode> sceneLoaded;
        public static event Events.UnityAction<Scene> sceneUnloaded;

        internal static void Announce()
        {
            sceneUnloaded?.Invoke(new Scene());
            sceneLoaded?.Invoke(new Scene(), LoadSceneMode.Single);
        }
    }
}

namespace UnityEngine.PlayerLoop
{
    public struct PreUpdate { public struct AIUpdate { } }

    public struct Update { public struct ScriptRunBehaviourUpdate { } }

    public struct PreLateUpdate { }
}

namespace UnityEngine.LowLevel
{
    public struct PlayerLoopSystem
    {
        public Type type;
        public PlayerLoopSystem[] subSystemList;
        public UpdateFunction updateDelegate;

        public delegate void UpdateFunction();
    }

    public class PlayerLoop
    {
        internal static PlayerLoopSystem Current;
        public static PlayerLoopSystem GetCurrentPlayerLoop() => Copy(Current);
        public static void SetPlayerLoop(PlayerLoopSystem loop) => Current = Copy(loop);

        static PlayerLoopSystem Copy(PlayerLoopSystem system)
        {
            system.subSystemList = system.subSystemList?.Select(Copy).ToArray();
            return system;
        }
    }
}
