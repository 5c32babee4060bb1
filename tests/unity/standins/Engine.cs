// The player loop behind the stand-ins. It counts what the package does, and notes whatever it changes.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using UnityEngine;
using UnityEngine.AI;
using UnityEngine.LowLevel;
using UnityEngine.PlayerLoop;
using Object = UnityEngine.Object;

namespace StandIns
{
    static class Engine
    {
        public static readonly Dictionary<string, string> Settings = new Dictionary<string, string> { ["port"] = "0" };
        public static readonly List<Behaviour> Scene = new List<Behaviour>();
        public static readonly List<string> Log = new List<string>();
        public static readonly SortedSet<string> Changes = new SortedSet<string>(StringComparer.Ordinal);
        public static double FrameSeconds = 1.0 / 60, SearchSeconds;
        public static long Searches, Garbage;
        public static bool IsBroken;
        static bool isInPackage;

        public static int Hooks => PlayerLoop.Current.subSystemList.SelectMany(Systems).Count(IsHook);

        public static void ResetLoop() => PlayerLoop.Current = Node(
            null, Node(typeof(PreUpdate), Node(typeof(PreUpdate.AIUpdate))),
            Node(typeof(Update), Node(typeof(Update.ScriptRunBehaviourUpdate))), Node(typeof(PreLateUpdate)));

        public static void Start(Assembly package)
        {
            const BindingFlags Any = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
            Time.timeAsDouble = 0;
            isInPackage = true;
            foreach (MethodInfo method in package.GetTypes().SelectMany(type => type.GetMethods(Any)))
                if (method.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute))) method.Invoke(null, null);
            isInPackage = false;
        }

        public static void Frame(Action scripts)
        {
            Time.realtimeSinceStartupAsDouble += FrameSeconds;
            Time.deltaTime = (float)(FrameSeconds * Time.timeScale);
            Time.timeAsDouble += Time.deltaTime;
            foreach (PlayerLoopSystem system in PlayerLoop.Current.subSystemList.SelectMany(Systems))
            {
                if (system.type == typeof(PreUpdate.AIUpdate) && Time.deltaTime > 0) Navigate();
                if (system.type == typeof(Update.ScriptRunBehaviourUpdate)) scripts();
                if (!IsHook(system)) continue;
                isInPackage = true;
                long before = GC.GetAllocatedBytesForCurrentThread();
                system.updateDelegate();
                Garbage += GC.GetAllocatedBytesForCurrentThread() - before;
                isInPackage = false;
            }
        }

        public static T Add<T>(T component, Vector3 at) where T : Behaviour
        {
            component.Body = new Transform { At = at };
            Scene.Add(component);
            return component;
        }

        public static void Destroy(Behaviour component)
        {
            component.IsDestroyed = component.Body.IsDestroyed = true;
            Scene.Remove(component);
        }

        // Unity promises no order, so each search gives another.
        public static T[] Find<T>(FindObjectsInactive inactive) where T : Object
        {
            if (IsBroken) throw new InvalidOperationException("The engine is broken.");
            if (typeof(T) == typeof(NavMeshAgent)) Searches++;
            Time.realtimeSinceStartupAsDouble += SearchSeconds;
            var found = Scene.Where(one => one.IsEnabled || inactive == FindObjectsInactive.Include).OfType<T>();
            return (Searches % 2 == 0 ? found.Reverse() : found).ToArray();
        }

        public static T Set<T>(T value, [CallerMemberName] string member = "")
        {
            if (isInPackage) Changes.Add(member);
            return value;
        }

        static void Navigate()
        {
            Level.Carve();
            foreach (NavMeshAgent agent in Scene.OfType<NavMeshAgent>())
                if (agent.IsEnabled) agent.Walker.Step();
        }

        static bool IsHook(PlayerLoopSystem system) => system.updateDelegate != null;

        static PlayerLoopSystem[] Systems(PlayerLoopSystem phase) => phase.subSystemList ?? new PlayerLoopSystem[0];

        static PlayerLoopSystem Node(Type type, params PlayerLoopSystem[] below) =>
            new PlayerLoopSystem { type = type, subSystemList = below.Length > 0 ? below : null };
    }
}
