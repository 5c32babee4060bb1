using System;
using System.IO;
using UnityEngine;

namespace PathvizUnity
{
    /// <summary>Chooses where a play is written. Copies of a game that run at once get files of their own.</summary>
    sealed class TraceFiles : IDisposable
    {
        const int MostCopies = 8;

        public readonly string Crash, WholeRun; // null if it is not to be written
        FileStream claim;

        public TraceFiles(PathvizSettings settings)
        {
            if (settings.crashSeconds <= 0 && !settings.writeWholeRun) return;
            string suffix = Claim();
            if (settings.crashSeconds > 0) Crash = Path.Combine(Folder, $"last{suffix}.jsonl");
            if (settings.writeWholeRun) WholeRun = Path.Combine(Folder, $"run{suffix}.jsonl");
        }

        public static string Folder => Path.Combine(Application.persistentDataPath, "pathviz");

        public void Dispose() => claim?.Dispose();

        // Locks a file, which the system unlocks if the game is killed. Returns the end of this copy's file names.
        string Claim()
        {
            Directory.CreateDirectory(Folder);
            for (int copy = 1; ; copy++)
            {
                string suffix = copy == 1 ? "" : $"-{copy}";
                try
                {
                    claim = new FileStream(Path.Combine(Folder, $"last{suffix}.lock"), FileMode.OpenOrCreate);
                    claim.Lock(0, 1);
                    return suffix;
                }
                catch (NotSupportedException) // this platform has no locks
                {
                    return suffix;
                }
                catch (IOException)
                {
                    claim?.Dispose();
                    if (copy == MostCopies) throw;
                }
            }
        }
    }
}
