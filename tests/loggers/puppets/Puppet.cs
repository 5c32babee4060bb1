// Makes the calls that it reads, and answers each with a line. conftest.py describes the words.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using System.Threading;

static class Puppet
{
    enum Area { Ground, Mud, Road }

    struct Vector
    {
        public float x, y;
    }

    static readonly Vector[] Corners = new[] { (0, 0), (4, 0), (0, 4), (4, 0), (8, 0), (8, 4), (4, 4) }
        .Select(corner => new Vector { x = corner.Item1, y = corner.Item2 }).ToArray();
    static readonly (float, float, float)[] Deck = { (0, 0, 3), (4, 0, 3), (4, 2, 3.5f) };
    static readonly ulong[] Ids = { ulong.MaxValue, 0 };
    static Pathviz pv;
    static string[] words;

    static long Whole(int i) => long.Parse(words[i], CultureInfo.InvariantCulture);
    static double Real(int i) => BitConverter.Int64BitsToDouble(Whole(i));
    static string Said(long value) => value.ToString(CultureInfo.InvariantCulture) + " ";
    static string Said(double value) => Said(BitConverter.DoubleToInt64Bits(value));
    static string Said(bool value) => value ? "1" : "0";

    static string Text(int i)
    {
        var bytes = new byte[words[i].Length / 2];
        for (int j = 0; j < bytes.Length; j++)
            bytes[j] = (byte)((words[i][2 * j + 1] - 'a') << 4 | (words[i][2 * j + 2] - 'a'));
        return Encoding.UTF8.GetString(bytes);
    }

    static string[] Rows(int width, string tiles) =>
        Enumerable.Range(0, tiles.Length / width).Select(y => tiles.Substring(y * width, width)).ToArray();

    static void Work(long first)
    {
        for (long unit = first; unit < first + 200; unit++)
        {
            pv.Spawn(unit, 0, 0, 0.5);
            pv.Move(unit, unit, 1);
            pv.State(unit, "moving");
            pv.Turn(first, unit, 200, 400, 60);
            pv.Ping(first, unit, 100, true);
            pv.Stall(first, unit, 50, 1, "resend");
            pv.Frame(unit % 1000);
            pv.Poll();
            if (unit % 2 == 1) pv.Remove(unit);
            if (unit % 50 == 0) pv.Dump("busy.jsonl");
        }
    }

    static void Crowd()
    {
        var threads = Enumerable.Range(0, 4).Select(i => new Thread(() => Work(1000 * i))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    static (string, object)[] Header(bool hasFloors) => hasFloors
        ? new (string, object)[] { ("columns", "id x y z".Split()), ("collision", "soft"), ("length_unit", "m") }
        : new (string, object)[] { ("columns", "id x y hp".Split()) };

    // The words are the part's name, the x of its links, how many triangles and links it has, a radius, and a cost.
    static void Part()
    {
        long x = Whole(2), cost = Whole(6);
        int count = (int)Whole(3);
        object[] links = { ((x, 0, 3), (x, 1, 0), false), ((x, 2, 3), (x, 3, 0)) };
        pv.Navmesh(Enumerable.Repeat(Deck, count), ("part", Text(1) == "" ? null : Text(1)),
            ("areas", Enumerable.Repeat(Area.Road, count)), ("ids", Ids.Take(count)),
            ("links", links.Take((int)Whole(4))), ("agent_radius", Real(5) > 0 ? Real(5) : (double?)null),
            ("area_costs", new Dictionary<Area, float> { { (Area)(cost % 3), cost } }));
    }

    static void Search()
    {
        pv.Event("search", ("graph", true), ("from", (0.5, 1, 3)), ("to", (4, 1, 3)));
        pv.Event("node", ("act", "expand"), ("node", Ids[0]), ("at", (0.5, 1, 3)), ("g", 0));
        pv.Event("node", ("act", "reach"), ("node", "gate"), ("parent", Ids[0]), ("at", (2, 1, 3)), ("g", 1.5));
        pv.Event("node", ("act", "end"), ("node", 0), ("parent", (2, 1, 3)), ("at", (4, 1, 3)), ("g", 3.5));
    }

    static string Obey()
    {
        switch (words[0])
        {
            case "open":
                pv = new Pathviz("puppet", Real(1), Text(2) == "" ? null : Text(2), (int)Whole(3), ringSeconds: Real(4),
                    ringBytes: (int)Whole(5), header: Header(Whole(6) != 0));
                break;
            case "locale": return 1.5.ToString();
            case "map": pv.Map(Rows((int)Whole(1), Text(2))); break;
            case "hills": pv.Map(Rows(2, "...."), ("heights", new[] { new[] { 0, 0.5f }, new[] { 1, 1.5f } })); break;
            case "tiles": pv.Tiles((int)Whole(3), (int)Whole(4), Rows((int)Whole(1), Text(2))); break;
            case "navmesh": pv.Navmesh(new[] { Corners.Take(3), Corners.Skip(3) }); break;
            case "part": Part(); break;
            case "unpart": pv.Navmesh(null, ("part", Text(1))); break;
            case "narrowed": pv.Map(new[] { ".." }, ("agent_radius", 0.25)); break;
            case "spawn3": pv.Spawn(Whole(1), (Real(2), Real(3), Real(4)), 0.25, ("height", 1.75)); break;
            case "move3": pv.Move(Whole(1), Real(2), Real(3), Real(4)); break;
            case "order3": pv.Order(Whole(1), (Real(2), Real(3), Real(4)), ("range", 0.5)); break;
            case "path3":
                if (Whole(2) != 0) pv.Path(Whole(1), Deck, ("partial", true), ("corridor", Ids));
                else pv.Path(Whole(1), Deck, ("corridor", Ids));
                break;
            case "search": Search(); break;
            case "build": pv.Build(Text(1), Real(2), Real(3), 1, 1, ("passable_by", new[] { 1 })); break;
            case "demolish": pv.Demolish(Text(1)); break;
            case "spawn": pv.Spawn(Whole(1), Real(2), Real(3), 0.25, ("type", "scout")); break;
            case "move": pv.Move(Whole(1), Real(2), Real(3)); break;
            case "row": pv.Move(Whole(1), new[] { Real(2), Real(3), Real(4) }); break;
            case "remove": pv.Remove(Whole(1)); break;
            case "order": pv.Order(Whole(1), Real(2), Real(3)); break;
            case "chase": pv.Unit(Whole(1), "order", ("target", Whole(2))); break;
            case "state": pv.State(Whole(1), Text(2), ("why", Text(3))); break;
            case "path": pv.Path(Whole(1), Corners.Take((int)Whole(2))); break;
            case "waypoint": pv.Unit(Whole(1), "waypoint", ("index", Whole(2))); break;
            case "note": pv.Event("note", ("text", Text(1))); break;
            case "checksum": pv.Checksum("state", ulong.Parse(words[1])); break;
            case "value": pv.Value(Text(1), ulong.Parse(words[2])); break;
            case "turn": pv.Turn(Whole(1), Whole(2), Real(3), Real(4), Whole(5)); break;
            case "ping": pv.Ping(Whole(1), Whole(2), Real(3), Whole(4) != 0); break;
            case "stall": pv.Stall(Whole(1), Whole(2), Real(3), Whole(4), Text(5)); break;
            case "bare": pv.Turn(1, 2, 3); pv.Ping(1, 2, null); pv.Stall(1, 2, 3); break;
            case "slider": return Said(pv.Parameter(Text(1), Real(2), -4, 4));
            case "counter": return Said(pv.Parameter(Text(1), (int)Whole(2), 0, 9));
            case "switch": return Said(pv.Parameter(Text(1), Whole(2) != 0));
            case "frame": pv.Frame(Real(1)); break;
            case "poll":
                return string.Concat(pv.Poll().Select(command => command.Kind == Pathviz.Kind.Restart
                    ? "restart " : "order " + Said(command.Unit) + Said(command.X) + Said(command.Y)
                        + (command.Height == null ? "" : Said(command.Height.Value))));
            case "may_tick": return Said(pv.MayTick());
            case "restart": pv.Restart(); break;
            case "dump": return Said(pv.Dump(Text(1)));
            case "crowd": Crowd(); break;
        }
        return "";
    }

    static void Main()
    {
        var culture = new CultureInfo("de-DE");
        culture.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = culture;
        for (string line; (line = Console.ReadLine()) != null;)
        {
            words = line.Split(' ');
            Console.WriteLine(Obey());
        }
        pv.Dispose();
    }
}
