// Small games on the stand-ins. None knows of the package. Each yields the seconds that it waits, or 0 for one frame.

using System;
using System.Collections.Generic;
using System.Linq;
using StandIns;
using Unity.AI.Navigation;
using UnityEngine;
using UnityEngine.AI;
using UnityEngine.SceneManagement;

static class Games
{
    const int Tank = -1372625422;
    static readonly string[] Field = Enumerable.Repeat(new string('.', 20), 6).ToArray();
    static readonly string[] Wall =
    {
        "....#.....",
        "....#.....",
        "....#...mm",
        "........mm",
    };
    static readonly string[] Gap = { "....#....", "....#....", "....#...." };
    static readonly string[] Doors = // the near one is too narrow for a tank
    {
        "....#.......",
        "............",
        "....#.......",
        "....#.......",
        "....#.......",
        "............",
        "............",
        "............",
    };

    static Vector3 At(float x, float z) => new Vector3(x, Level.Floor, z);

    static NavMeshAgent Agent(string name, float x, float z, Action<NavMeshAgent> setUp = null)
    {
        NavMeshAgent agent = Engine.Add(new NavMeshAgent { Name = name }, At(x, z));
        agent.Walker = new Walker(agent);
        setUp?.Invoke(agent);
        agent.Walker.Warp(At(x, z));
        return agent;
    }

    static NavMeshAgent Sent(this NavMeshAgent agent, float x, float z)
    {
        if (!agent.SetDestination(At(x, z))) throw new ArgumentException("The goal is off the navmesh.");
        return agent;
    }

    static IEnumerable<double> RoundAWall()
    {
        Level.Bake(Wall);
        NavMeshAgent scout = Agent("Scout (3)(Clone)", 2, 2, one => one.Body.Scale = new Vector3(0.8f, 1.5f, 0.6f));
        yield return 0.5;
        scout.Sent(15, 2);
        yield return 2;
        scout.speed = 5;
        yield return 5;
    }

    static IEnumerable<double> RoundMud()
    {
        Level.MudCost = 1;
        Level.Bake(Enumerable.Repeat("...m...", 16).Concat(new[] { ".......", "......." }).ToArray());
        Agent("barred", 4, 2, one => one.areaMask = ~(1 << Level.Mud)).Sent(10, 2);
        NavMeshAgent fussy = Agent("fussy", 4, 4);
        Agent("plain", 2, 8).Sent(13, 8);
        yield return 3;
        fussy.MudCost = 62.5f;
        fussy.Sent(10, 4);
        yield return 22;
    }

    static IEnumerable<double> ComingAndGoing()
    {
        yield return 1;
        Level.Bake(Field);
        NavMeshAgent pooled = Agent("pooled", 2, 2, one => one.IsEnabled = false);
        NavMeshAgent doomed = Agent("doomed", 2, 4).Sent(30, 4), warped = Agent("warped", 2, 6).Sent(30, 6);
        yield return 1;
        pooled.IsEnabled = true;
        Agent("late", 2, 8).Sent(8, 8);
        yield return 1;
        pooled.IsEnabled = false;
        Engine.Destroy(doomed);
        warped.Walker.Warp(At(20, 10));
        yield return 1;
        pooled.Walker.Warp(At(30, 2));
        pooled.IsEnabled = true;
        yield return 1;
        Engine.Scene.ToList().ForEach(Engine.Destroy);
        Level.Bake();
        Engine.ResetLoop(); // as a careless library does
        SceneManager.Announce();
        yield return 1;
        Level.Bake(Wall);
        Agent("next", 2, 2).Sent(15, 2);
        SceneManager.Announce();
        yield return 7;
    }

    static IEnumerable<double> Carving()
    {
        Level.Bake(Field);
        NavMeshAgent walker = Agent("walker", 2, 6).Sent(38, 6);
        yield return 1;
        NavMeshObstacle hut = Engine.Add(new NavMeshObstacle { size = new Vector3(4, 2, 4) }, At(20, 6));
        yield return 11;
        Engine.Destroy(hut);
        walker.Sent(2, 6);
        yield return 12;
    }

    static IEnumerable<double> Rebaking()
    {
        NavMeshSurface surface = Engine.Add(new NavMeshSurface(), Vector3.zero);
        NavMeshSurface.activeSurfaces.Add(surface);
        NavMeshAgent walker = Agent("walker", 7, 2);
        yield return 1;
        Level.Bake(Wall);
        surface.navMeshData = new NavMeshData();
        yield return 1;
        Level.Bake(Field); // as AddNavMeshData does, with no sign of it
        walker.Sent(15, 2);
        yield return 3;
        Level.MudCost = 9;
        Level.Bake(Wall);
        yield return 3;
    }

    static IEnumerable<double> Stranded()
    {
        Level.Bake(Gap);
        Agent("stranded", 2, 2).Sent(15, 2);
        yield return 15;
    }

    static IEnumerable<double> Links()
    {
        Level.Bake(Gap);
        Level.Links.Add(new OffMeshLinkData { valid = true, startPos = At(7.25f, 1.25f), endPos = At(10.75f, 1.25f) });
        NavMeshLink bridge = Engine.Add(new NavMeshLink { width = 2, bidirectional = true }, At(9, 4));
        bridge.Body.Turn.Yaw = Math.PI / 2;
        bridge.startPoint = new Vector3(0, 0, -2);
#if PATHVIZ_NAVIGATION_2
        bridge.endTransform = new Transform { At = At(11, 4) };
#else
        bridge.endPoint = new Vector3(0, 0, 2);
        OffMeshLink drop = Engine.Add(new OffMeshLink(), At(11, 5));
        drop.startTransform = drop.Body;
        drop.endTransform = new Transform { At = At(7, 5) };
#endif
        Engine.Add(new NavMeshLink { agentTypeID = Tank }, At(1, 1));
        NavMeshAgent jumper = Agent("jumper", 2, 2, one => one.autoTraverseOffMeshLink = false);
        yield return 1;
        jumper.Sent(15, 2);
        yield return 3;
        jumper.Walker.CompleteLink();
        yield return 3;
#if PATHVIZ_NAVIGATION_2
        bridge.activated = false;
#else
        bridge.IsEnabled = drop.activated = false;
#endif
        yield return 1;
    }

    static IEnumerable<double> TwoTypes()
    {
        Level.Types.Add(new Mesh("Tank", Tank, 1.5f));
        Level.Types.Add(new Mesh("Unused", 7, 1));
        Level.Types.Add(new Mesh("Worker", 9, 0.5f));
        Level.Bake(Doors);
        Agent("soldier", 5, 3).Sent(14, 3);
        Agent("soldier", 1, 1);
        Agent("tank", 3, 3, one => { one.agentTypeID = Tank; one.radius = 1.5f; }).Sent(18, 5);
        yield return 12;
    }

    static IEnumerable<double> Troubles()
    {
        Level.Bake(Field);
        NavMeshAgent stopped = Agent("stopped", 2, 1).Sent(30, 1), reset = Agent("reset", 2, 3).Sent(30, 3);
        Agent("slow search", 2, 5, one => one.Walker.SearchFrames = 60).Sent(8, 5);
        Agent("archer", 2, 7, one => one.stoppingDistance = 6).Sent(12, 7);
        NavMeshAgent invalid = Agent("invalid", 2, 9).Sent(30, 9);
        NavMeshAgent stale = Agent("stale", 2, 11, one => one.autoRepath = false).Sent(12, 11);
        NavMeshAgent guided = Agent("guided", 30, 7), lost = Agent("lost", 30, 11).Sent(39, 11);
        Agent("in the air", 50, 50);
        yield return 1;
        stopped.Walker.IsStopped = stale.Walker.IsStale = true;
        reset.Walker.ResetPath();
        invalid.Walker.ResetPath();
        invalid.Walker.Status = NavMeshPathStatus.PathInvalid;
        guided.Walker.SetPath(At(35, 7));
        lost.Walker.At = At(50, 50);
        yield return 4;
    }

    static IEnumerable<double> Blocked()
    {
        Level.Bake(Field);
        Agent("blocked", 22, 2).Sent(38, 2);
        Agent("blocker", 28, 2);
        Agent("animated", 2, 6, one => one.updatePosition = false).Sent(12, 6);
        NavMeshAgent synced = Agent("synced", 2, 9, one => one.updatePosition = false).Sent(12, 9);
        for (int frame = 0; frame < 900; frame++)
        {
            synced.Body.At = synced.nextPosition;
            yield return 0;
        }
    }

    static IEnumerable<double> EveryFrame()
    {
        Level.Bake(Gap);
        NavMeshAgent eager = Agent("eager", 2, 1), chaser = Agent("chaser", 1, 3), stranded = Agent("stranded", 5, 5);
        for (int frame = 0; frame < 120; frame++)
        {
            eager.Sent(5, 1);
            chaser.Sent(5 + frame / 100f, 3);
            stranded.Sent(15, 5);
            yield return 0;
        }
    }

    static IEnumerable<double> March()
    {
        Level.Bake(Enumerable.Repeat(new string('.', 40), 11).ToArray());
        foreach (int i in Enumerable.Range(0, 100))
            Agent("soldier", 1 + i / 20, 1 + i % 20, one => one.obstacleAvoidanceType = 0).Sent(50, 1 + i % 20);
        yield return 2;
        Engine.Garbage = Engine.Searches = Level.Triangulations = Walker.PathCopies = 0;
        yield return 10;
    }

    static IEnumerable<double> HugeScene()
    {
        Engine.SearchSeconds = 0.005;
        Level.TriangulationSeconds = 0.1;
        Level.Bake(Field);
        Agent("idle", 2, 2);
        NavMeshObstacle cart = Engine.Add(new NavMeshObstacle(), At(10, 6));
        for (int frame = 0; frame < 1200; frame++)
        {
            cart.Body.At.x += 0.01f;
            yield return 0;
        }
    }

    static IEnumerable<double> Breaking()
    {
        Level.Bake(Field);
        Agent("walker", 2, 2).Sent(10, 2);
        yield return 1;
        Engine.IsBroken = true;
        yield return 3;
    }

    // Plays a frame for each line of its input, and answers with what a viewer may change.
    static IEnumerable<double> ByHand()
    {
        Level.Bake(Field);
        Time.timeScale = 0.5f;
        NavMeshAgent walker = Agent("walker", 2, 2).Sent(30, 2);
        while (Console.ReadLine() != null)
        {
            yield return 0;
            Console.WriteLine($"[{Time.timeAsDouble}, {Time.timeScale}, {walker.Walker.Goal.z}, " +
                              $"{NavMesh.avoidancePredictionTime}, {(Application.runInBackground ? 1 : 0)}]");
        }
    }
}
