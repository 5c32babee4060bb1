// Plays one of the games, with or without the package, and prints what happened as JSON.
//
//     mono games.exe GAME [off] [release] [twice] [SETTING=VALUE ...]

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using StandIns;
using UnityEngine;
using UnityEngine.AI;

static class Player
{
    static long positions; // a hash of every agent's place in every frame

    static void Main(string[] words)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        foreach (string[] pair in words.Select(word => word.Split('=')).Where(pair => pair.Length == 2))
            Engine.Settings[pair[0]] = pair[1];
        Debug.isDebugBuild = !words.Contains("release");
        Engine.ResetLoop();
        for (int play = words.Contains("twice") ? 2 : 1; play > 0; play--) // as the editor does with domain reload off
        {
            Engine.Scene.ToList().ForEach(Engine.Destroy);
            if (!words.Contains("off")) Engine.Start(Assembly.Load("Pathviz.Unity"));
            Play(words[0]);
            Application.Quit();
        }
        var searches = Engine.Scene.OfType<NavMeshAgent>().Select(agent => agent.Walker.Searches);
        Console.WriteLine(
            $"{{\"positions\": {positions}, \"log\": {List(Engine.Log)}, \"changes\": {List(Engine.Changes)}, " +
            $"\"hooks\": {Engine.Hooks + Application.Listeners}, \"scene_searches\": {Engine.Searches}, " +
            $"\"triangulations\": {Level.Triangulations}, \"path_copies\": {Walker.PathCopies}, " +
            $"\"garbage\": {Engine.Garbage}, \"time_scale\": {Time.timeScale}, " +
            $"\"prediction_time\": {NavMesh.avoidancePredictionTime}, \"searches\": [{string.Join(", ", searches)}]}}");
    }

    static void Play(string name)
    {
        MethodInfo game = typeof(Games).GetMethod(name, BindingFlags.Static | BindingFlags.NonPublic);
        IEnumerator<double> steps = ((IEnumerable<double>)game.Invoke(null, null)).GetEnumerator();
        int frames = 0;
        for (bool isOver = false; !isOver;)
        {
            Engine.Frame(() =>
            {
                if (--frames > 0) return;
                isOver = !steps.MoveNext();
                frames = (int)Math.Round(steps.Current / Engine.FrameSeconds);
            });
            foreach (Vector3 at in Engine.Scene.Select(one => one.Body.At))
                foreach (float axis in new[] { at.x, at.y, at.z }) positions = positions * 31 + axis.GetHashCode();
        }
    }

    static string Quoted(string text) => $"\"{text.Split('\n')[0].Replace('\\', '/').Replace('"', '\'')}\"";

    static string List(IEnumerable<string> texts) => $"[{string.Join(", ", texts.Select(Quoted))}]";
}
