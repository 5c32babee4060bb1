// One play of the game, as a trace. Each agent is looked at twice in a frame:
//
//     Unity moves the agents -> AfterNavigation -> Update and LateUpdate -> AfterScripts
//
// The first look sees the paths that Unity has found and the velocities that it chose. The second sees the paths that
// the game has asked for, and where the objects ended up. With only one, a game that asks for a path on every frame
// would seem to wait for a single search for ever.

using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;
using UnityEngine.AI;

namespace PathvizUnity
{
    sealed class Watcher : IDisposable
    {
        const double SearchSeconds = 0.25; // between two searches of the scene for new objects
        const double SearchShare = 0.01; // the most of the game's time that those may take

        readonly PathvizSettings settings;
        readonly List<WatchedAgent> agents = new List<WatchedAgent>();
        readonly HashSet<NavMeshAgent> known = new HashSet<NavMeshAgent>();
        TraceFiles files;
        Pathviz pv; // null until there is an agent, so that a menu does not replace the last crash file
        WatchedNavmesh navmesh;
        ViewerControls controls;
        double searchAt, writtenAt;
        bool isWriting, hasSceneChanged;
        long nextId = 1;

        public Watcher(PathvizSettings settings)
        {
            this.settings = settings;
        }

        public void SceneChanged() => hasSceneChanged = true;

        public void AfterNavigation()
        {
            if (pv == null || Time.deltaTime <= 0) return;
            // The slack keeps a game at twice the rate from being written on only every third frame.
            bool isDue = (Time.timeAsDouble - writtenAt) * settings.framesPerSecond >= 0.9;
            isWriting = isDue || settings.framesPerSecond <= 0 || controls.IsStepping;
            foreach (WatchedAgent agent in agents) agent.AfterNavigation(isWriting);
        }

        public void AfterScripts()
        {
            if (Time.deltaTime > 0)
            {
                if (hasSceneChanged || Time.realtimeSinceStartupAsDouble >= searchAt) Search();
                if (pv != null) Write();
                hasSceneChanged = false;
            }
            controls?.Obey(agents);
        }

        public void Dispose()
        {
            controls?.Dispose();
            pv?.Dispose();
            files?.Dispose();
        }

        // Disabled agents are found too, so that one from a pool shows in the frame in which it is enabled.
        void Search()
        {
            double began = Time.realtimeSinceStartupAsDouble;
            NavMeshAgent[] found = SceneObjects.Find<NavMeshAgent>();
            navmesh?.Search();
            double now = Time.realtimeSinceStartupAsDouble;
            searchAt = now + Math.Max(SearchSeconds, (now - began) / SearchShare);

            if (pv == null && found.Length == 0) return;
            if (pv == null) Open();
            known.RemoveWhere(agent => agent == null);
            foreach (NavMeshAgent agent in found)
                if (known.Add(agent)) agents.Add(new WatchedAgent(agent, nextId++, pv, navmesh));
            navmesh.ChooseAgentType(found);
        }

        void Write()
        {
            isWriting |= hasSceneChanged;
            if (hasSceneChanged) navmesh.SceneChanged();
            if (isWriting) navmesh.Write();
            foreach (WatchedAgent agent in agents) agent.AfterScripts(isWriting);
            agents.RemoveAll(agent => agent.IsDestroyed);
            if (isWriting) pv.Frame(writtenAt = Time.timeAsDouble);
            isWriting = false;
        }

        void Open()
        {
            var header = new (string, object)[]
            {
                ("about", $"{Application.productName}, in Unity {Application.unityVersion}"),
                ("plane", "xz"), ("flip", true), ("length_unit", "m"), ("collision", "soft"),
                ("columns", WatchedAgent.Columns), ("setting_names", AgentSettings.Names),
            };
            try
            {
                files = new TraceFiles(settings);
                pv = new Pathviz("Unity", file: files.WholeRun, port: settings.port, header: header,
                                 crashFile: files.Crash, crashSeconds: settings.crashSeconds);
            }
            catch (Exception error) when (error is IOException || error is UnauthorizedAccessException)
            {
                Debug.LogWarning($"pathviz writes no trace to {TraceFiles.Folder}: {error.Message}");
                pv = new Pathviz("Unity", port: settings.port, header: header);
            }
            navmesh = new WatchedNavmesh(pv, settings.agentType);
            navmesh.Search();
            controls = new ViewerControls(pv);
            hasSceneChanged = true;
        }
    }
}
