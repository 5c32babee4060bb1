using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.AI;

namespace PathvizUnity
{
    /// <summary>Carries out the viewer's commands. Nothing else in the package changes the game.</summary>
    sealed class ViewerControls : IDisposable
    {
        readonly Pathviz pv;
        float? gameTimeScale; // the game's own, while the viewer holds it paused
        float? gamePredictionTime; // the game's own, once a slider has changed it
        int? gameIterations;
        bool hasSetRunInBackground;

        public ViewerControls(Pathviz pv)
        {
            this.pv = pv;
        }

        /// <summary>True in a frame that follows a pause, so that each step is written.</summary>
        public bool IsStepping { get; private set; }

        public void Obey(List<WatchedAgent> agents)
        {
            foreach (Pathviz.Command command in pv.Poll())
            {
                if (command.Kind == Pathviz.Kind.Restart)
                    pv.Event("note", ("text", "To restart, stop the game and play it again."));
                else
                    Order(agents, command);
            }
            Tune();
            bool mayTick = pv.MayTick();
            IsStepping = mayTick && gameTimeScale != null;
            SetPaused(!mayTick);
            SetRunInBackground(pv.HasViewer);
        }

        public void Dispose()
        {
            SetPaused(false);
            SetRunInBackground(false);
            if (gamePredictionTime != null) NavMesh.avoidancePredictionTime = gamePredictionTime.Value;
            if (gameIterations != null) NavMesh.pathfindingIterationsPerFrame = gameIterations.Value;
        }

        static void Order(List<WatchedAgent> agents, Pathviz.Command command) =>
            agents.Find(agent => agent.Id == command.Unit)?.Send(command.X, command.Height, command.Y);

        // An agent's own settings need no sliders, because the Inspector has them.
        void Tune()
        {
            float time = NavMesh.avoidancePredictionTime;
            float newTime = pv.Parameter("avoidancePredictionTime", time, 0, Math.Max(time, 5));
            if (!newTime.Equals(time))
            {
                gamePredictionTime = gamePredictionTime ?? time;
                NavMesh.avoidancePredictionTime = newTime;
            }
            int nodes = NavMesh.pathfindingIterationsPerFrame;
            int newNodes = pv.Parameter("pathfindingIterationsPerFrame", nodes, 1, Math.Max(nodes, 2000));
            if (newNodes != nodes)
            {
                gameIterations = gameIterations ?? nodes;
                NavMesh.pathfindingIterationsPerFrame = newNodes;
            }
        }

        void SetPaused(bool isPaused)
        {
            if (isPaused && (gameTimeScale == null || Time.timeScale > 0))
            {
                gameTimeScale = Time.timeScale;
                Time.timeScale = 0;
            }
            else if (!isPaused && gameTimeScale != null)
            {
                if (Time.timeScale == 0) Time.timeScale = gameTimeScale.Value;
                gameTimeScale = null;
            }
        }

        // Without it, the game would stop as soon as the user clicks on the viewer.
        void SetRunInBackground(bool isNeeded)
        {
            if (isNeeded == hasSetRunInBackground || (isNeeded && Application.runInBackground)) return;
            Application.runInBackground = hasSetRunInBackground = isNeeded;
        }
    }
}
