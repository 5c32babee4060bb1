using UnityEngine;

namespace PathvizUnity
{
    /// <summary>The package's settings, which are read when play starts. The defaults need no asset.</summary>
    sealed class PathvizSettings : ScriptableObject
    {
        public const string ResourceName = "PathvizSettings";

        [Tooltip("Watch the agents in the editor and in development builds. A release build is never watched.")]
        public bool watch = true;

        [Tooltip("The port of `pathviz listen` on this computer, or 0 for no live connection.")]
        public int port = Pathviz.Port;

        [Tooltip("The crash file has from 1 to 2 times this many seconds of the end of the run. 0 turns it off.")]
        [Min(0)]
        public float crashSeconds = 120;

        [Tooltip("Also write the whole run to a file, which grows for as long as the game runs.")]
        public bool writeWholeRun = false;

        [Tooltip("The most times that positions are written in a second of game time. 0 writes every frame.")]
        [Min(0)]
        public float framesPerSecond = 30;

        [Tooltip("The name of the agent type whose navmesh is shown. If empty, it is the type of most agents.")]
        public string agentType = "";

        public static PathvizSettings Load()
        {
            var asset = Resources.Load<PathvizSettings>(ResourceName);
            return asset != null ? asset : CreateInstance<PathvizSettings>();
        }
    }
}
