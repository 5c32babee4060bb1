using System;
using System.Linq;
using System.Runtime.CompilerServices;
using UnityEngine;
using UnityEngine.LowLevel;
using UnityEngine.PlayerLoop;
using UnityEngine.SceneManagement;

[assembly: UnityEngine.Scripting.AlwaysLinkAssembly] // nothing refers to this assembly, so a build would strip it
[assembly: InternalsVisibleTo("Pathviz.Unity.Editor")]

namespace PathvizUnity
{
    /// <summary>Runs a Watcher from Unity's player loop while the game plays, with no object in the scene.</summary>
    static class Startup
    {
        static Watcher watcher;

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterSceneLoad)]
        static void Start()
        {
            if (!Debug.isDebugBuild) return;
            Stop(); // with domain reload off, statics outlast a play
            PathvizSettings settings = PathvizSettings.Load();
            if (!settings.watch) return;
            watcher = new Watcher(settings);
            SetHooks();
            SceneManager.sceneLoaded += OnSceneLoaded;
            SceneManager.sceneUnloaded += OnSceneUnloaded;
            Application.quitting += Stop;
#if UNITY_EDITOR
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload += Stop;
#endif
        }

        static void Stop()
        {
            if (watcher == null) return;
            Watcher stopped = watcher;
            watcher = null;
            SetHooks();
            SceneManager.sceneLoaded -= OnSceneLoaded;
            SceneManager.sceneUnloaded -= OnSceneUnloaded;
            Application.quitting -= Stop;
#if UNITY_EDITOR
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload -= Stop;
#endif
            stopped.Dispose();
        }

        static void OnSceneLoaded(Scene scene, LoadSceneMode mode)
        {
            watcher?.SceneChanged();
            SetHooks(); // another package may have put back the default loop
        }

        static void OnSceneUnloaded(Scene scene) => watcher?.SceneChanged();

        // Unity moves its agents in PreUpdate. The game's last scripts run in PreLateUpdate.
        static void SetHooks()
        {
            PlayerLoopSystem loop = PlayerLoop.GetCurrentPlayerLoop();
            SetHook(loop, typeof(PreUpdate), () => Run(one => one.AfterNavigation()));
            SetHook(loop, typeof(PreLateUpdate), () => Run(one => one.AfterScripts()));
            PlayerLoop.SetPlayerLoop(loop);
        }

        // Takes our hook out of one phase of the loop. If there is a watcher, it adds the hook at that phase's end.
        static void SetHook(PlayerLoopSystem loop, Type phase, PlayerLoopSystem.UpdateFunction hook)
        {
            PlayerLoopSystem[] phases = loop.subSystemList;
            int place = Array.FindIndex(phases, one => one.type == phase);
            if (place < 0) return;
            PlayerLoopSystem[] before = phases[place].subSystemList ?? new PlayerLoopSystem[0];
            var systems = before.Where(one => one.type != typeof(Startup)).ToList();
            if (watcher != null) systems.Add(new PlayerLoopSystem { type = typeof(Startup), updateDelegate = hook });
            phases[place].subSystemList = systems.ToArray();
        }

        static void Run(Action<Watcher> step)
        {
            try
            {
                if (watcher != null) step(watcher);
            }
            catch (Exception error) // a warning, because an error would pause the editor and fail the game's tests
            {
                Debug.LogWarning($"pathviz has stopped watching, and the game goes on. {error}");
                Stop();
            }
        }
    }
}
