// Plays a number of ticks into a crash file. It then says so, and closes the logger when its input ends.

using System;

static class CrashingGame
{
    static void Main(string[] words)
    {
        using (var pv = new Pathviz("game", 10, words[0] == "" ? null : words[0], crashFile: words[1], crashSeconds: 5))
        {
            pv.Map(new[] { new string('.', 40) });
            pv.Spawn(1, 1, 0.5, 0.25);
            pv.Spawn(2, 2, 0.5, 0.25);
            for (int tick = 1000; tick < 1000 + int.Parse(words[2]); tick++)
            {
                pv.Unit(1, "settings", ("speed", 3));
                pv.Unit(1, "neighbours", ("ids", new[] { 2 }));
                pv.Move(1, tick / 100.0, 0.5);
                pv.Frame(tick);
            }
            Console.WriteLine("played");
            Console.ReadLine();
        }
    }
}
