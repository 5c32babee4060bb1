// Shows a C# game's units in pathviz: as a file, live, from a flight recorder, or after a crash. MIT licence.
//
//     var pv = new Pathviz("my-game", tickRate: 20, file: "run.jsonl", port: Pathviz.Port, ringSeconds: 120);
//     pv.Spawn(7, x, y, radius, ("speed", speed), ("type", name));
//     pv.Move(7, x, y);    // for each unit,
//     pv.Frame(tick);      // and then this, at the end of each tick
//
// `keys` are further keys of the event, as in pathviz's docs/traces.md. A collection, tuple, vector, rectangle or
// colour is written as a list. Any thread may call anything. Define PATHVIZ_OFF to compile it out.
//
// To log heights, give Spawn and Order a vector, and Move three numbers. Put all three axes in the header's columns:
//
//     header: new (string, object)[] { ("plane", "xz"), ("columns", new[] { "id", "x", "y", "z" }) }

using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Reflection;
using System.Text;
using System.Text.RegularExpressions;
#if PATHVIZ_OFF
using Removable = System.Diagnostics.ConditionalAttribute;
#else
using Removable = System.ComponentModel.DescriptionAttribute; // any attribute that takes a string and does nothing
#endif

public sealed class Pathviz : IDisposable
{
    public const int Port = 7411;

    public enum Kind { Order, Restart }

    public struct Command
    {
        public Kind Kind;
        public long Unit;
        public double X, Y; // on the ground's plane
        public double? Height; // only on a navmesh, where it says which floor is meant
    }

    const string Off = "PATHVIZ_NEVER_DEFINED";
    const int Spans = 4; // the ring keeps this many whole spans, and the one that is being filled
    const int Backlog = 4 << 20; // bytes that a viewer may fall behind
    const int LongestTick = 32 << 20; // bytes that may wait for Frame
    const int LongestCommand = 1 << 16;
    const string CommandPattern =
        "^{\"do\":\"(?<verb>[a-z]+)\"(,\"id\":(?<id>[-0-9]+),\"goal\":\\[(?<x>[^,]+),(?<y>[^,]+)]" +
        "(,\"height\":(?<height>[^,}]+))?|,\"name\":\"(?<name>.*)\",\"value\":(?<value>[^,}]+))?";
    static readonly string[] UnitEvents = // those that hold until the next of their kind
        { "settings", "order", "state", "path", "waypoint", "marks", "neighbours" };
    static readonly Command[] NoCommands = { };
    static readonly (string, object)[] NoKeys = { };
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
    static readonly Text Gap = new Text().Begin("gap").Add(",\"reset\":true}\n");

    readonly object gate = new object();
    readonly Text header = new Text(), line = new Text(), rows = new Text(), pending = new Text(), stamped = new Text();
    readonly Dictionary<string, double> wishes = new Dictionary<string, double>();
    readonly List<(Text scene, Text body)> ring = new List<(Text scene, Text body)>();
    readonly double[] point = new double[2], point3 = new double[3];
    readonly double spanTime;
    readonly int spanSize;
    double spanEndsAt;
    volatile bool isOn;
    Scene scene;
    Stream stream;
    Link link;
    CrashFile crash;

    /// <param name="tickRate">Or 0, if Frame is given seconds.</param>
    /// <param name="port">Pathviz.Port, or 0 for no viewer.</param>
    /// <param name="host">An address, never a name.</param>
    /// <param name="ringSeconds">How much Dump is to have, or 0 for no ring.</param>
    /// <param name="ringBytes">The ring keeps less time, rather than grow beyond this.</param>
    /// <param name="header">Further keys of the first line, such as ("plane", "xz").</param>
    /// <param name="crashFile">A trace that always has the end of the run, even if the game is killed.</param>
    /// <param name="crashSeconds">The crash file has from 1 to 2 times this much.</param>
    public Pathviz(string engine, double tickRate = 0, string file = null, int port = 0, string host = "127.0.0.1",
                   double ringSeconds = 0, int ringBytes = 64 << 20, (string, object)[] header = null,
                   string crashFile = null, double crashSeconds = 120)
    {
#if PATHVIZ_OFF
        file = crashFile = null;
        ringSeconds = port = 0;
#endif
        this.header.Add("{\"pathviz_trace\":1").Key("engine").Quote(engine);
        if (tickRate > 0) this.header.Key("tick_rate").Add(tickRate);
        this.header.Keys(header).Add("}\n");
        line.IsOnXz = header != null && header.Any(pair => pair.Item1 == "plane" && "xz".Equals(pair.Item2));
        scene = new Scene { Clock = tickRate > 0 ? "tick" : "t" };
        spanTime = ringSeconds * (tickRate > 0 ? tickRate : 1) / Spans;
        spanSize = ringBytes / (Spans + 1);
        link = port == 0 ? null : new Link(new IPEndPoint(IPAddress.Parse(host), port), this.header);
        stream = file == null ? null : Open(file, FileMode.Create);
        try
        {
            double duration = crashSeconds * (tickRate > 0 ? tickRate : 1);
            crash = crashFile == null ? null : new CrashFile(crashFile, duration, this.header);
        }
        catch
        {
            CloseFile();
            throw;
        }
        isOn = link != null || stream != null || crash != null || spanTime > 0;
        Restart();
    }

    public bool HasViewer
    {
        get { lock (gate) return link != null && link.IsUp; }
    }

    // The ground

    /// <summary>A letter a tile: . land, # rock, T trees, ~ water, and a comma for shallows.</summary>
    [Removable(Off)]
    public void Map(IEnumerable<string> rows, params (string, object)[] keys)
    {
        if (!isOn) return;
        Text map = new Text().Begin("map").Keys(keys);
        string[] grid = rows.ToArray();
        lock (gate)
        {
            scene.Map = map;
            scene.Grid = grid;
            scene.Mesh.Parts.Clear();
            Add(scene.MapLine());
        }
    }

    /// <summary>Gives the whole navmesh, or with the key "part" replaces that part. An empty part is removed.</summary>
    /// <param name="keys">Each of "links" is (start, end) or (start, end, isTwoWay). "agent_radius" and "area_costs"
    /// are true of the whole mesh, and hold until they are given again.</param>
    [Removable(Off)]
    public void Navmesh(IEnumerable polygons, params (string, object)[] keys)
    {
        if (!isOn) return;
        var given = new Dictionary<string, object>();
        foreach (var pair in new (string, object)[] { ("polygons", polygons) }.Concat(keys ?? NoKeys))
        {
            object plain = GameValues.ToPlain("navmesh", pair.Item1, pair.Item2, isOnXz: false);
            if (plain != null && (plain as ICollection)?.Count != 0) given[pair.Item1] = plain;
        }
        lock (gate)
        {
            Text news = scene.Mesh.Take(given);
            if (news == null) return;
            scene.Map = null;
            scene.Grid = new string[0];
            Add(news);
        }
    }

    /// <summary>Changes part of the map, unless it would reach over the edge.</summary>
    [Removable(Off)]
    public void Tiles(int x, int y, params string[] rows)
    {
        lock (gate)
        {
            string[] grid = scene.Grid;
            if (rows.Length == 0 || x < 0 || y < 0 || y > grid.Length - rows.Length) return;
            if (rows.Where((row, j) => x > grid[y + j].Length - row.Length).Any()) return;
            for (int j = 0; j < rows.Length; j++)
                grid[y + j] = grid[y + j].Remove(x, rows[j].Length).Insert(x, rows[j]);
            Add(line.Begin("tiles").Pair("at", (x, y)).Pair("rows", rows));
        }
    }

    [Removable(Off)]
    public void Build(string name, double x, double y, double width, double height, params (string, object)[] keys)
    {
        if (!isOn) return;
        lock (gate)
        {
            line.Begin("build").Key("id").Quote(name).Pair("rect", (x, y, width, height)).Keys(keys);
            Hold(scene.Buildings, name);
        }
    }

    [Removable(Off)]
    public void Demolish(string name)
    {
        lock (gate)
            if (scene.Buildings.Remove(name)) Add(line.Begin("demolish").Key("id").Quote(name));
    }

    // Units. Whatever is said of one that has not been spawned is passed over.

    [Removable(Off)]
    public void Spawn(long unit, double x, double y, double radius, params (string, object)[] keys)
    {
        if (!isOn) return;
        lock (gate)
        {
            Remove(unit);
            Begin("spawn", unit).Key("at").Point(x, y).Key("radius").Add(radius).Keys(keys);
            Add(line, (scene.Units[unit] = new Known()).Spawn);
        }
    }

    /// <param name="at">A vector or a tuple, in two axes or three.</param>
    /// <param name="keys">The key "height" is that of the unit's body.</param>
    [Removable(Off)]
    public void Spawn(long unit, object at, double radius, params (string, object)[] keys)
    {
        if (!isOn) return;
        lock (gate)
        {
            Remove(unit);
            Begin("spawn", unit).Pair("at", at).Key("radius").Add(radius).Keys(keys);
            Add(line, (scene.Units[unit] = new Known()).Spawn);
        }
    }

    [Removable(Off)]
    public void Move(long unit, double x, double y)
    {
        if (!isOn) return;
        lock (gate)
        {
            point[0] = x;
            point[1] = y;
            AddRow(unit, point);
        }
    }

    [Removable(Off)]
    public void Move(long unit, double x, double y, double z)
    {
        if (!isOn) return;
        lock (gate)
        {
            point3[0] = x;
            point3[1] = y;
            point3[2] = z;
            AddRow(unit, point3);
        }
    }

    /// <summary>A value for each of the header's columns after the id.</summary>
    [Removable(Off)]
    public void Move(long unit, params double[] values)
    {
        lock (gate) AddRow(unit, values);
    }

    [Removable(Off)]
    public void Remove(long unit)
    {
        lock (gate)
        {
            if (!scene.Units.Remove(unit)) return;
            if (rows.Size > 0) pending.Frame(rows);
            Add(Begin("remove", unit));
        }
    }

    [Removable(Off)]
    public void Order(long unit, double x, double y, params (string, object)[] keys)
    {
        lock (gate) AddOfUnit(unit, "order", Begin("order", unit).Key("goal").Point(x, y).Keys(keys));
    }

    /// <param name="goal">A vector or a tuple, in two axes or three. Null ends the order.</param>
    [Removable(Off)]
    public void Order(long unit, object goal, params (string, object)[] keys)
    {
        lock (gate) AddOfUnit(unit, "order", Begin("order", unit).Pair("goal", goal).Keys(keys));
    }

    /// <summary>One of moving, waiting, working, holding, idle and failed.</summary>
    [Removable(Off)]
    public void State(long unit, string state, params (string, object)[] keys)
    {
        lock (gate) AddOfUnit(unit, "state", Begin("state", unit).Key("state").Quote(state).Keys(keys));
    }

    /// <param name="keys">"partial" is true if it does not reach the goal; "corridor" has its polygons' ids.</param>
    [Removable(Off)]
    public void Path(long unit, IEnumerable waypoints, params (string, object)[] keys)
    {
        lock (gate) AddOfUnit(unit, "path", Begin("path", unit).Pair("waypoints", waypoints).Keys(keys));
    }

    /// <summary>Any event of one unit, such as waypoint, settings, neighbours, or an order with a target.</summary>
    [Removable(Off)]
    public void Unit(long unit, string name, params (string, object)[] keys)
    {
        lock (gate) AddOfUnit(unit, name, Begin(name, unit).Keys(keys));
    }

    // The rest of the game

    /// <summary>An event that is no part of the scene, such as draw, search, node, note or timings.</summary>
    [Removable(Off)]
    public void Event(string name, params (string, object)[] keys)
    {
        if (!isOn) return;
        lock (gate) Add(line.Begin(name).Keys(keys));
    }

    [Removable(Off)]
    public void Checksum(string name, ulong value)
    {
        if (!isOn) return;
        lock (gate)
        {
            scene.Hashes.Add(line.Begin("hash").Key("name").Quote(name).Key("value").Add(value)).Add("}\n");
            Add(line);
        }
    }

    [Removable(Off)]
    public void Value(string name, object value)
    {
        if (!isOn) return;
        lock (gate)
        {
            line.Begin("value").Key("name").Quote(name).Pair("value", value);
            Hold(scene.Values, name);
        }
    }

    /// <summary>Shows a slider, and returns the value to use. Call it after each Poll.</summary>
    public double Parameter(string name, double value, double low, double high) => Tune(name, value, low, high, v => v);

    public float Parameter(string name, float value, float low, float high) =>
        (float)Tune(name, value, low, high, v => (float)v);

    public int Parameter(string name, int value, int low, int high) =>
        (int)Tune(name, value, low, high, v => (int)v, isInteger: true);

    public bool Parameter(string name, bool value)
    {
        if (!isOn) return value;
        lock (gate)
        {
            value = Wish(name, value ? 1 : 0, 0, 1) > 0;
            line.Begin("parameter").Key("name").Quote(name).Key("value").Add(value);
            Hold(scene.Parameters, name);
            return value;
        }
    }

    // A lockstep game's network, in milliseconds. An optional value that is null or negative is left out.

    /// <summary>A peer begins a turn. A command runs delayMs after it is given; bytes is since its last turn.</summary>
    [Removable(Off)]
    public void Turn(long peer, long turn, double ms, double? delayMs = null, long? bytes = null)
    {
        if (!isOn) return;
        lock (gate)
        {
            line.Begin("turn").Key("peer").Add(peer).Key("turn").Add(turn).Key("ms").Add(Duration(ms));
            if (IsFinite(Duration(delayMs))) line.Key("delay_ms").Add(delayMs.Value);
            if (bytes >= 0) line.Key("bytes").Add(bytes.Value);
            Add(line);
        }
    }

    /// <summary>ms is null or negative if no answer came.</summary>
    [Removable(Off)]
    public void Ping(long from, long to, double? ms, bool relayed = false)
    {
        if (!isOn) return;
        lock (gate)
        {
            line.Begin("ping").Key("from").Add(from).Key("to").Add(to).Key("ms").Add(Duration(ms));
            Add(relayed ? line.Key("relayed").Add(true) : line);
        }
    }

    /// <summary>A peer's stall has ended. The culprit is the peer that it waited for.</summary>
    [Removable(Off)]
    public void Stall(long peer, long turn, double ms, long? culprit = null, string cause = null)
    {
        if (!isOn) return;
        lock (gate)
        {
            line.Begin("stall").Key("peer").Add(peer).Key("turn").Add(turn).Key("ms").Add(Duration(ms));
            if (culprit >= 0) line.Key("culprit").Add(culprit.Value);
            if (!string.IsNullOrEmpty(cause)) line.Key("cause").Quote(cause);
            Add(line);
        }
    }

    // Time

    /// <summary>Ends a tick, and gives its number, or the time in seconds, to all that was said in it.</summary>
    [Removable(Off)]
    public void Frame(double when)
    {
        if (!isOn) return;
        lock (gate)
        {
            if (IsFinite(when) && !(when < scene.Now)) scene.Now = when;
            pending.Frame(rows);
            Publish();
        }
    }

    /// <summary>What the viewer asks of the game. Call it once each time round the loop, paused or not.</summary>
    public Command[] Poll()
    {
        lock (gate)
        {
            if (link == null) return NoCommands;
            string[] said = link.Receive();
            Command[] commands = said == null ? NoCommands : said.SelectMany(Understand).ToArray();
            if (link.IsPaused || pending.Size + rows.Size == 0) Publish();
            return commands;
        }
    }

    /// <summary>False while the viewer holds the game paused, but for once after each step.</summary>
    public bool MayTick()
    {
        lock (gate)
        {
            if (link == null || !link.IsPaused) return true;
            if (link.Steps == 0) return false;
            link.Steps--;
            return true;
        }
    }

    /// <summary>Begins a new run, with only the parameters kept. The files and the ring start again.</summary>
    [Removable(Off)]
    public void Restart()
    {
        lock (gate)
        {
            scene = new Scene { Clock = scene.Clock, Parameters = scene.Parameters };
            pending.Size = rows.Size = 0;
            Write(scene.WriteTo(new Text().Add(header)), isFirst: true);
            ring.Clear();
            BeginSpan();
            crash?.Begin(scene);
            if (link != null) link.Owed = header;
            Publish();
        }
    }

    /// <summary>Writes the ring as a trace, up to the last Frame. False with no ring, or if that fails.</summary>
    public bool Dump(string file)
    {
        if (!(spanTime > 0)) return false;
        try
        {
            lock (gate)
                using (var dump = File.Create(file))
                    foreach (Text text in new[] { header, ring[0].scene }.Concat(ring.Select(span => span.body)))
                        dump.Write(text.Data, 0, text.Size);
            return true;
        }
        catch (Exception error) when (IsFileError(error))
        {
            return false;
        }
    }

    public void Dispose()
    {
        lock (gate)
        {
            if (isOn) Publish();
            link?.Receive(); // closing with input unread would discard what we sent last
            link?.HangUp();
            link = null;
            CloseFile();
            crash?.Close();
            crash = null;
            isOn = false;
        }
    }

    // With no buffer of its own, so that what is written outlasts the process.
    static Stream Open(string file, FileMode mode) =>
        new FileStream(file, mode, FileAccess.Write, FileShare.ReadWrite, bufferSize: 1);

    static bool IsFileError(Exception error) => error is IOException || error is UnauthorizedAccessException;

    static bool IsFinite(double value) => !double.IsNaN(value) && !double.IsInfinity(value);

    static double Duration(double? ms) => ms >= 0 ? ms.Value : double.NaN;

    Text Begin(string name, long unit) => line.Begin(name).Key("id").Add(unit);

    // Ends a line and adds it to the tick. One that is held in the scene is added only if it is news.
    bool Add(Text text, Text held = null)
    {
        if (!isOn || text.Add("}\n").Matches(held)) return false;
        held?.Clear().Add(text);
        if (pending.Add(text).Size > LongestTick) Publish();
        return true;
    }

    void Hold(Dictionary<string, Text> lines, string name)
    {
        if (!lines.ContainsKey(name)) lines[name] = new Text();
        Add(line, lines[name]);
    }

    void AddOfUnit(long unit, string name, Text text)
    {
        if (!scene.Units.TryGetValue(unit, out Known known)) return;
        int kind = Array.IndexOf(UnitEvents, name);
        if (Add(text, kind < 0 ? null : known.Lines[kind]) && name == "path")
            known.Lines[Array.IndexOf(UnitEvents, "waypoint")].Clear();
    }

    void AddRow(long unit, double[] values)
    {
        if (!scene.Units.TryGetValue(unit, out Known known) || !known.Take(values)) return;
        if (rows.Row(unit, values).Size > LongestTick) Publish();
    }

    double Wish(string name, double value, double low, double high)
    {
        if (!wishes.TryGetValue(name, out double wish)) return value;
        wishes.Remove(name);
        return Math.Min(Math.Max(wish, low), high);
    }

    double Tune(string name, double value, double low, double high, Func<double, double> round, bool isInteger = false)
    {
        if (!isOn) return value;
        lock (gate)
        {
            value = round(Wish(name, value, low, high));
            line.Begin("parameter").Key("name").Quote(name).Key("value").Add(value);
            line.Key("min").Add(low).Key("max").Add(high).Key("integer").Add(isInteger);
            Hold(scene.Parameters, name);
            return value;
        }
    }

    void Publish()
    {
        if (rows.Size > 0) pending.Frame(rows);
        scene.Stamp(pending, stamped.Clear());
        pending.Clear();
        Write(stamped);
        if (spanTime > 0)
        {
            Text body = ring[ring.Count - 1].body.Add(stamped);
            if (scene.Now >= spanEndsAt || body.Size > spanSize) BeginSpan();
        }
        crash?.Add(stamped, scene);
        link?.Send(stamped, scene);
        scene.Hashes.Clear();
    }

    void BeginSpan()
    {
        if (ring.Count <= Spans) ring.Insert(0, (new Text(), new Text()));
        var oldest = ring[0];
        ring.RemoveAt(0);
        ring.Add((scene.WriteTo(oldest.scene.Clear()), oldest.body.Clear()));
        spanEndsAt = (scene.Now ?? 0) + spanTime;
    }

    void Write(Text text, bool isFirst = false)
    {
        if (stream == null || text.Size == 0) return;
        try
        {
            if (isFirst && stream.CanSeek && stream.Position > 0) stream.SetLength(stream.Position = 0);
            stream.Write(text.Data, 0, text.Size);
            stream.Flush();
        }
        catch (IOException)
        {
            CloseFile();
        }
    }

    void CloseFile()
    {
        try { stream?.Dispose(); }
        catch (IOException) { } // the disk is still full
        stream = null;
    }

    IEnumerable<Command> Understand(string said)
    {
        GroupCollection parts = Regex.Match(said, CommandPattern).Groups;
        string verb = parts["verb"].Value;
        double x = Read(parts["x"].Value), y = Read(parts["y"].Value), value = Read(parts["value"].Value);
        double? height = parts["height"].Success ? Read(parts["height"].Value) : (double?)null;
        bool hasId = long.TryParse(parts["id"].Value, NumberStyles.Integer, Invariant, out long unit);
        bool isPlace = IsFinite(x) && IsFinite(y) && IsFinite(height ?? 0);
        if (verb == "restart") yield return new Command { Kind = Kind.Restart };
        if (verb == "order" && hasId && scene.Units.ContainsKey(unit) && isPlace)
            yield return new Command { Kind = Kind.Order, Unit = unit, X = x, Y = y, Height = height };
        string named = Regex.Replace(parts["name"].Value, @"\\(u....|.)", Unescape);
        if (verb == "set" && IsFinite(value) && scene.Parameters.ContainsKey(named)) wishes[named] = value;
        if (verb == "pause" || verb == "resume" || verb == "step")
        {
            link.IsPaused = verb != "resume";
            link.Steps = verb == "step" ? link.Steps + 1 : 0;
        }
    }

    static string Unescape(Match escape)
    {
        try { return Regex.Unescape(escape.Value); }
        catch (ArgumentException) { return ""; }
    }

    static double Read(string text)
    {
        if (text == "true" || text == "false") return text == "true" ? 1 : 0;
        return double.TryParse(text, NumberStyles.Float, Invariant, out double value) ? value : double.NaN;
    }

    sealed class Known
    {
        public readonly Text Spawn = new Text();
        public readonly Text[] Lines = UnitEvents.Select(_ => new Text()).ToArray();
        public double[] Row = { };

        // Says if the values are news. As pathviz reads a row, what is missing or null has not changed.
        public bool Take(double[] values)
        {
            int had = Row.Length;
            bool isNews = values.Length > had;
            if (isNews) Array.Resize(ref Row, values.Length);
            for (int i = 0; i < values.Length; i++)
            {
                isNews |= values[i] != Row[i];
                if (i >= had || IsFinite(values[i])) Row[i] = values[i];
            }
            return isNews;
        }
    }

    // The navmesh's parts. Each is written with the agent radius and the costs, since any part may be removed.
    sealed class MeshParts
    {
        // Each line lacks its end. The name "" is for a mesh that was given whole.
        public readonly List<(string name, Text line)> Parts = new List<(string name, Text line)>();
        readonly Dictionary<string, object> costs = new Dictionary<string, object>();
        readonly Text settings = new Text();
        object radius;

        // Gives the line for an event's plain keys, without its end, or null if it is no news.
        public Text Take(Dictionary<string, object> keys)
        {
            string name = keys.TryGetValue("part", out object part) ? Convert.ToString(part, Invariant) : "";
            if (name == "" && !keys.ContainsKey("polygons")) return null;
            Text line = new Text().Begin("navmesh");
            foreach (var pair in keys)
                if (pair.Key != "agent_radius" && pair.Key != "area_costs") line.Key(pair.Key).Plain(pair.Value);
            bool isEmpty = !keys.ContainsKey("polygons") && !keys.ContainsKey("links");
            bool hasNewSettings = KeepSettings(keys);
            return Replace(name, isEmpty ? null : line) || hasNewSettings ? new Text().Add(line).Add(settings) : null;
        }

        public Text WriteTo(Text text)
        {
            foreach (var part in Parts) text.Add(part.line).Add(settings).Add("}\n");
            return text;
        }

        bool KeepSettings(Dictionary<string, object> keys)
        {
            Text before = new Text().Add(settings);
            if (keys.TryGetValue("agent_radius", out object given) && Convert.ToDouble(given) >= 0) radius = given;
            if (keys.TryGetValue("area_costs", out given))
                foreach (var cost in (Dictionary<string, object>)given) costs[cost.Key] = cost.Value;
            settings.Clear();
            if (radius != null) settings.Key("agent_radius").Plain(radius);
            if (costs.Count > 0) settings.Key("area_costs").Plain(costs);
            return !settings.Matches(before);
        }

        bool Replace(string name, Text line)
        {
            int place = Parts.FindIndex(part => part.name == name);
            bool isSame = place < 0 ? line == null : Parts[place].line.Matches(line);
            if (isSame && (name != "" || Parts.Count == 1)) return false;
            if (name == "") Parts.Clear();
            else if (place >= 0) Parts.RemoveAt(place);
            if (line != null) Parts.Add((name, line)); // pathviz puts a changed part last
            return true;
        }
    }

    // All that a trace must say first, if it is to start now.
    sealed class Scene
    {
        public string Clock;
        public double? Now;
        public Text Map; // a line that lacks its end, and its rows: those are in Grid, where they can be changed
        public string[] Grid = { };
        public readonly MeshParts Mesh = new MeshParts();
        public Dictionary<string, Text> Parameters = new Dictionary<string, Text>();
        public readonly Dictionary<string, Text> Values = new Dictionary<string, Text>();
        public readonly Dictionary<string, Text> Buildings = new Dictionary<string, Text>();
        public readonly Dictionary<long, Known> Units = new Dictionary<long, Known>();
        public readonly Text Hashes = new Text();

        public Text MapLine() => Grid.Length > 0 ? new Text().Add(Map).Pair("rows", Grid) : new Text().Add(Map);

        // Adds lines, with the time in the first of them.
        public Text Stamp(Text lines, Text text)
        {
            if (Now == null || lines.Size == 0) return text.Add(lines);
            return text.Add("{").Quote(Clock).Add(":").Add(Now.Value).Add(",").Add(lines, from: 1);
        }

        public Text WriteTo(Text text)
        {
            Text lines = Map == null ? Mesh.WriteTo(new Text()) : MapLine().Add("}\n"), rows = new Text();
            foreach (Text held in Parameters.Values.Concat(Values.Values).Concat(Buildings.Values)) lines.Add(held);
            foreach (Known known in Units.Values) lines.Add(known.Spawn);
            foreach (var unit in Units)
            {
                foreach (Text held in unit.Value.Lines) lines.Add(held);
                if (unit.Value.Row.Length > 0) rows.Row(unit.Key, unit.Value.Row);
            }
            lines.Add(Hashes);
            return Stamp(Now == null ? lines : lines.Frame(rows), text);
        }
    }

    // A trace on the disk that always has the last minutes, so that it outlasts a game that is killed. Each tick goes
    // to two files. When the younger is old enough, it replaces the older, and a new one is started.
    sealed class CrashFile
    {
        const long Largest = 256 << 20; // the size at which the younger replaces the older, whatever its age
        readonly string older, younger;
        readonly double duration;
        readonly Text header;
        readonly List<Stream> files = new List<Stream>(); // the older and the younger, or none after an error
        double? began; // the time of the younger file's first tick
        long size; // of the younger file

        public CrashFile(string file, double duration, Text header)
        {
            older = System.IO.Path.GetFullPath(file);
            younger = Beside(".next");
            this.duration = duration;
            this.header = header;
            if (File.Exists(older)) Rename(older, Beside(".previous"));
            files.Add(Open(older, FileMode.Create));
        }

        public void Begin(Scene scene) => StartYounger(scene, keepsOlder: false);

        public void Add(Text text, Scene scene)
        {
            if (text.Size == 0) return;
            began = began ?? scene.Now;
            try
            {
                foreach (Stream file in files) Write(file, text);
                size += text.Size;
            }
            catch (Exception error) when (IsFileError(error))
            {
                CloseFiles(); // both still open as far as they go, and the next replacement starts again
            }
            if (scene.Now - began >= duration || size > Largest) StartYounger(scene, keepsOlder: files.Count > 0);
        }

        public void Close()
        {
            CloseFiles();
            try { File.Delete(younger); }
            catch (Exception error) when (IsFileError(error)) { }
        }

        static void Rename(string from, string to)
        {
            if (File.Exists(to)) File.Replace(from, to, null);
            else File.Move(from, to);
        }

        static void Write(Stream file, Text text)
        {
            file.Write(text.Data, 0, text.Size);
            file.Flush();
        }

        string Beside(string word) =>
            System.IO.Path.ChangeExtension(older, null) + word + System.IO.Path.GetExtension(older);

        void StartYounger(Scene scene, bool keepsOlder)
        {
            CloseFiles(); // Windows renames no open file
            began = scene.Now;
            size = 0;
            try { if (keepsOlder) Rename(younger, older); }
            catch (Exception error) when (IsFileError(error)) { } // nor over one that is being read, which then grows
            try
            {
                Text start = scene.WriteTo(new Text().Add(header));
                files.Add(Open(older, keepsOlder ? FileMode.Append : FileMode.Create));
                if (!keepsOlder) Write(files[0], start);
                files.Add(Open(younger, FileMode.Create));
                Write(files[1], start);
            }
            catch (Exception error) when (IsFileError(error))
            {
                CloseFiles();
            }
        }

        void CloseFiles()
        {
            foreach (Stream file in files)
            {
                try { file.Dispose(); }
                catch (IOException) { } // the disk is still full
            }
            files.Clear();
        }
    }

    // The connection to a viewer, which is never waited for.
    sealed class Link
    {
        public bool IsUp, IsPaused;
        public int Steps;
        public Text Owed; // a header or a gap, which goes with the scene as soon as the outbox is empty
        readonly IPEndPoint address;
        readonly Text header, outbox = new Text();
        readonly byte[] received = new byte[LongestCommand];
        readonly ArraySegment<byte>[] unsent = new ArraySegment<byte>[1];
        readonly char[] letters = new char[LongestCommand + 4];
        readonly Decoder utf8 = Encoding.UTF8.GetDecoder(); // it keeps half a letter until the rest comes
        string inbox = "";
        Socket socket;
        IAsyncResult dialling;
        int limit, dialledAt = Environment.TickCount - 1000;

        public Link(IPEndPoint address, Text header)
        {
            this.address = address;
            this.header = header;
        }

        public void HangUp()
        {
            socket?.Close();
            socket = null;
            IsUp = IsPaused = false;
            outbox.Size = Steps = 0;
            inbox = "";
            utf8.Reset();
        }

        public void Send(Text text, Scene scene)
        {
            if (!IsUp && !Dial()) return;
            if (text.Size > 0 && Owed == null && outbox.Size > limit) Owed = Gap;
            if (Owed == null) outbox.Add(text);
            Push();
            if (!IsUp || Owed == null || outbox.Size > 0) return;
            limit = scene.WriteTo(outbox.Add(Owed)).Size + Backlog;
            Owed = null;
            Push();
        }

        // Whole lines, or null if nothing has come.
        public string[] Receive()
        {
            if (!IsUp) return null;
            int count = socket.Receive(received, 0, received.Length, SocketFlags.None, out SocketError error);
            if (count <= 0)
            {
                if (!IsPassing(error)) HangUp();
                return null;
            }
            count = utf8.GetChars(received, 0, count, letters, 0);
            string text = (inbox.Length < LongestCommand ? inbox : "?") + new string(letters, 0, count);
            inbox = text.Substring(text.LastIndexOf('\n') + 1);
            return text.Substring(0, text.Length - inbox.Length).Split('\n');
        }

        static bool IsPassing(SocketError error) => error == SocketError.WouldBlock || error == SocketError.Interrupted;

        // Tries once a second, and says if it is through.
        bool Dial()
        {
            try
            {
                if (socket == null && (uint)(Environment.TickCount - dialledAt) >= 1000)
                {
                    dialledAt = Environment.TickCount;
                    socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
                    dialling = socket.BeginConnect(address, null, null);
                }
                if (socket == null || !dialling.IsCompleted) return false;
                socket.EndConnect(dialling);
                socket.Blocking = false;
                Owed = header;
                return IsUp = true;
            }
            catch (SocketException)
            {
                HangUp();
                return false;
            }
        }

        void Push()
        {
            if (outbox.Size == 0) return;
            unsent[0] = new ArraySegment<byte>(outbox.Data, 0, outbox.Size);
            int sent = socket.Send(unsent, SocketFlags.None, out SocketError error); // given an array, Mono would wait
            if (error != SocketError.Success && !IsPassing(error)) HangUp();
            else if (sent > 0) Buffer.BlockCopy(outbox.Data, sent, outbox.Data, 0, outbox.Size -= sent);
        }
    }

    // Turns a game's values into null, string, bool, long, ulong, double, and lists and dictionaries of those.
    // Types are recognised by the names of their members, so that this file needs no engine's library.
    static class GameValues
    {
        enum Shape
        {
            Anything, Number, Point, Rect, Color, Points, Polygons, Grid, NumbersByName,
            Id, IdOrPoint, Integers, Links, Costs,
        }

        const int Deepest = 16; // a value that is nested deeper probably contains itself
        const double Largest = 1e13; // that pathviz takes for a place or a length
        const BindingFlags Public = BindingFlags.Public | BindingFlags.Instance;
        static readonly ConcurrentDictionary<(Type, bool), Func<object, object>> Readers =
            new ConcurrentDictionary<(Type, bool), Func<object, object>>();

        // Never throws. Where the event needs numbers and the value has none, it gives null for each of them.
        public static object ToPlain(string eventName, string key, object value, bool isOnXz)
        {
            Shape shape = ShapeOf(eventName, key);
            if (value == null) return null;
            try
            {
                if (shape == Shape.Integers) return ((IEnumerable)value).Cast<object>().Select(Integer).ToList();
                if (shape == Shape.Costs) return Costs((IEnumerable)value);
                return Fit(Simplify(value, shape != Shape.Anything, Deepest), shape, isOnXz);
            }
            catch (Exception) { return Fit(null, shape, isOnXz); } // the game's getter, iterator or ToString threw
        }

        static Shape ShapeOf(string eventName, string key)
        {
            switch (eventName)
            {
                case "map": case "navmesh": return ShapeInGround(key);
                case "timings": return key == "ms" ? Shape.NumbersByName : Shape.Anything;
                case "build": return key == "polygon" ? Shape.Points : key == "angle" ? Shape.Number : Shape.Anything;
                case "spawn":
                    if (key == "at") return Shape.Point;
                    return key == "radius" || key == "speed" ? Shape.Number : Shape.Anything;
                case "order": case "path": case "waypoint": case "search": case "node": case "draw": break;
                default: return Shape.Anything;
            }
            switch (key)
            {
                case "at": case "goal": case "via": case "from": case "to": case "start": case "end":
                    return Shape.Point;
                case "node": return Shape.Id;
                case "parent": return Shape.IdOrPoint;
                case "corridor": return Shape.Integers;
                case "range": case "index": case "expansions": case "weight": case "g": case "f": case "h":
                case "radius": case "height": case "width": case "head": case "size": case "seconds":
                case "low": case "high": case "alpha":
                    return Shape.Number;
                case "waypoints": case "raw": case "points": return Shape.Points;
                case "rect": return Shape.Rect;
                case "color": return Shape.Color;
                case "values": return Shape.Grid;
                default: return Shape.Anything;
            }
        }

        static Shape ShapeInGround(string key)
        {
            switch (key)
            {
                case "polygons": return Shape.Polygons;
                case "links": return Shape.Links;
                case "areas": case "ids": return Shape.Integers;
                case "agent_radius": return Shape.Number;
                case "area_costs": return Shape.Costs;
                default: return Shape.Anything;
            }
        }

        static object Fit(object plain, Shape shape, bool isOnXz)
        {
            var list = plain as List<object>;
            switch (shape)
            {
                case Shape.Number:
                    return Number(plain);
                case Shape.Point:
                    return list?.Count == 2 || list?.Count == 3 ? list.ConvertAll(Number) : Nulls(2);
                case Shape.Rect:
                    int depth = isOnXz ? 2 : 1;
                    if (list?.Count == 6) list = new List<object> { list[0], list[depth], list[3], list[3 + depth] };
                    return list?.Count == 4 ? list.ConvertAll(Number) : Nulls(4);
                case Shape.Color: // a name, 3 or 4 numbers, or for a grid a list of colours
                    if (list == null) return plain as string;
                    if (list.Count > 0 && list.All(part => part is string || part is List<object>)) return list;
                    return (list.Count == 3 || list.Count == 4) && list.All(part => Number(part) != null) ? list : null;
                case Shape.Points:
                    return (list ?? Nulls(1)).ConvertAll(point => Fit(point, Shape.Point, isOnXz));
                case Shape.Polygons:
                    return (list ?? Nulls(1)).ConvertAll(polygon => Fit(polygon, Shape.Points, isOnXz));
                case Shape.Grid:
                    var rows = list?.ConvertAll(row => (row as List<object>)?.ConvertAll(Number));
                    bool isGrid = rows?.Count > 0 && rows.All(row => row?.Count > 0 && row.Count == rows[0].Count);
                    return isGrid ? rows : new List<List<object>> { Nulls(1) };
                case Shape.NumbersByName:
                    var table = plain as Dictionary<string, object>;
                    return table?.ToDictionary(one => one.Key, one => Number(one.Value));
                case Shape.Id:
                    return plain is long || plain is ulong || plain is string ? plain : null;
                case Shape.IdOrPoint:
                    return Fit(plain, list == null ? Shape.Id : Shape.Point, isOnXz);
                case Shape.Links:
                    return list?.ConvertAll(OffMeshLink);
                default:
                    return plain;
            }
        }

        // It is given as a dictionary, or as its start, its end and perhaps whether it is two-way.
        static object OffMeshLink(object plain)
        {
            string[] names = { "from", "to", "two_way" };
            var link = plain as Dictionary<string, object> ?? new Dictionary<string, object>();
            var listed = plain as List<object> ?? Nulls(0);
            for (int i = 0; i < names.Length; i++)
                if (!link.ContainsKey(names[i])) link[names[i]] = listed.ElementAtOrDefault(i);
            link["from"] = Fit(link["from"], Shape.Point, false);
            link["to"] = Fit(link["to"], Shape.Point, false);
            link["two_way"] = Convert.ToBoolean(link["two_way"] ?? true, Invariant);
            return link;
        }

        // They are given by the area's number, or as a list that starts with area 0.
        static Dictionary<string, object> Costs(IEnumerable given)
        {
            var byArea = given as IDictionary ?? given.Cast<object>().Select((cost, area) => new { cost, area })
                .ToDictionary(one => one.area, one => one.cost);
            var costs = new Dictionary<string, object>();
            foreach (DictionaryEntry one in byArea)
            {
                object cost = Number(Simplify(one.Value, true, Deepest));
                if (Convert.ToDouble(cost) > 0) costs[Convert.ToString(Integer(one.Key), Invariant)] = cost;
            }
            return costs;
        }

        // An enum gives its number. It throws for what is no number.
        static object Integer(object value) => value is ulong ? value : Convert.ToInt64(value, Invariant);

        static List<object> Nulls(int count) => new List<object>(new object[count]);

        static object Number(object plain) =>
            (plain is double || plain is long || plain is ulong) && Math.Abs(Convert.ToDouble(plain)) <= Largest
                ? plain : null;

        static object Simplify(object value, bool needsNumbers, int depthLeft)
        {
            if (depthLeft == 0) throw new ArgumentException("It is nested too deep.");
            if (value == null || value is string || value is bool || value is ulong || value is double) return value;
            if (value is char || value is Enum) return value.ToString();
            if (value is float || value is decimal) return Convert.ToDouble(value, Invariant);
            if (value is IConvertible && value.GetType().IsPrimitive) return Convert.ToInt64(value, Invariant);
            if (value is IDictionary)
            {
                var table = new Dictionary<string, object>();
                foreach (DictionaryEntry one in (IDictionary)value)
                    table[Convert.ToString(one.Key, Invariant)] = Simplify(one.Value, needsNumbers, depthLeft - 1);
                return table;
            }
            if (value is Array && ((Array)value).Rank == 2) value = RowsOf((Array)value);
            if (value is IEnumerable)
            {
                var list = new List<object>();
                foreach (object item in (IEnumerable)value) list.Add(Simplify(item, needsNumbers, depthLeft - 1));
                return list;
            }
            var read = Readers.GetOrAdd((value.GetType(), needsNumbers), key => ReaderFor(key.Item1, key.Item2));
            return Simplify(read(value), needsNumbers, depthLeft - 1);
        }

        static IEnumerable RowsOf(Array grid) => Enumerable.Range(0, grid.GetLength(0))
            .Select(row => Enumerable.Range(0, grid.GetLength(1)).Select(column => grid.GetValue(row, column)));

        // Gives a function that takes a value of this type apart.
        static Func<object, object> ReaderFor(Type type, bool needsNumbers)
        {
            Func<object, object> asText = value => Convert.ToString(value, Invariant);
            if (!needsNumbers && !type.IsValueType) return asText;
            FieldInfo[] fields = type.GetFields(Public);
            var byName = Conversion(type) ?? ColorReader(type);
            if (needsNumbers || fields.Length == 0)
                byName = byName ?? BoxReader(type, "min") ?? BoxReader(type, "position")
                    ?? Members(type, "x", "y", "width", "height") ?? Members(type, "x", "y", "z", "w")
                    ?? Members(type, "x", "y", "z") ?? Members(type, "x", "y") ?? Members(type, "x", "z");
            if (byName != null) return byName;
            bool hasOwnText = type.GetMethod("ToString", Type.EmptyTypes).DeclaringType == type; // as DateTime has
            if (fields.Length == 0 && hasOwnText && !needsNumbers) return asText;
            if (fields.Length == 0) fields = type.GetFields(Public | BindingFlags.NonPublic);
            if (fields.Length == 0) return needsNumbers ? value => null : asText;
            // A lone integer is not unwrapped, because it may be a fixed-point number whose scale we do not know.
            bool isWrapper = needsNumbers && fields.Length == 1 && fields[0].FieldType != typeof(int)
                && fields[0].FieldType != typeof(long);
            if (isWrapper) return fields[0].GetValue;
            fields = fields.OrderBy(field => field.MetadataToken).ToArray(); // the order in which they are declared
            return value => Array.ConvertAll(fields, field => field.GetValue(value));
        }

        // For a fixed-point number, or Unity.Mathematics' half.
        static Func<object, object> Conversion(Type type)
        {
            MethodInfo cast = type.GetMethods(BindingFlags.Public | BindingFlags.Static)
                .Where(method => method.Name == "op_Implicit" || method.Name == "op_Explicit")
                .Where(method => method.ReturnType == typeof(double) || method.ReturnType == typeof(float))
                .OrderBy(method => method.ReturnType == typeof(float)).FirstOrDefault();
            if (cast == null) return null;
            return value => cast.Invoke(null, new[] { value });
        }

        // A channel that is a byte, as in Unity's Color32, is scaled to lie between 0 and 1.
        static Func<object, object> ColorReader(Type type)
        {
            var channels = Members(type, "r", "g", "b", "a") ?? Members(type, "r", "g", "b");
            if (channels == null) return null;
            return value => Array.ConvertAll(channels(value), part => part is byte ? (byte)part / 255.0 : part);
        }

        // The lowest corner and then the size, in one list: for Unity's Bounds, and Godot's Rect2 and Aabb.
        static Func<object, object> BoxReader(Type type, string corner)
        {
            var parts = type.IsValueType ? Members(type, corner, "size") : null;
            if (parts == null) return null;
            return value => parts(value).SelectMany(part => Simplify(part, true, 4) as List<object> ?? Nulls(1));
        }

        // Reads public fields or properties, whatever their capitals. It is null if the type lacks one.
        static Func<object, object[]> Members(Type type, params string[] names)
        {
            Func<object, object>[] getters = Array.ConvertAll(names, name => Getter(type, name));
            if (getters.Contains(null)) return null;
            return value => Array.ConvertAll(getters, get => get(value));
        }

        static Func<object, object> Getter(Type type, string name)
        {
            foreach (MemberInfo member in type.GetMember(name, Public | BindingFlags.IgnoreCase))
            {
                if (member is FieldInfo) return ((FieldInfo)member).GetValue;
                if (member is PropertyInfo) return ((PropertyInfo)member).GetValue;
            }
            return null;
        }
    }

    // JSON as ASCII, in a buffer that is used again, so that a tick leaves nothing for the garbage collector.
    sealed class Text
    {
        static readonly byte[] Empty = { };
        public byte[] Data = Empty;
        public int Size;
        public bool IsOnXz; // the ground is the xz plane, which decides the rectangle under a 3D box
        string eventName;

        public bool Matches(Text other)
        {
            if (other == null || other.Size != Size) return false;
            for (int i = 0; i < Size; i++)
                if (Data[i] != other.Data[i]) return false;
            return true;
        }

        public Text Clear()
        {
            Size = 0;
            return this;
        }

        public Text Add(Text more, int from = 0)
        {
            Reserve(more.Size);
            Buffer.BlockCopy(more.Data, from, Data, Size, more.Size - from);
            Size += more.Size - from;
            return this;
        }

        public Text Add(string ascii)
        {
            Reserve(ascii.Length);
            foreach (char letter in ascii) Data[Size++] = (byte)letter;
            return this;
        }

        public Text Add(bool value) => Add(value ? "true" : "false");

        public Text Add(long value) => value < 0 ? Add("-").Add(unchecked(0 - (ulong)value)) : Add((ulong)value);

        public Text Add(ulong value)
        {
            if (value >= 10) Add(value / 10);
            return Put('0' + value % 10);
        }

        // The fewest digits that read back exactly: those that come within half the way to the next double.
        public Text Add(double value)
        {
            long bits = BitConverter.DoubleToInt64Bits(value);
            int point = 1076 - (int)(bits >> 52 & 0x7ff);
            if (!IsFinite(value)) return Add("null");
            if (value == 0) return Add(bits == 0 ? "0" : "-0.0");
            if (point < 1 || point > 60) return Add(value.ToString("E16", Invariant));
            ulong halves = (ulong)(bits & 0xfffffffffffffL | 1L << 52) << 1; // the value is halves / 2^point
            ulong one = 1UL << point, rest = halves & (one - 1), slack = 1;
            Add(value < 0 ? "-" : "").Add(halves >> point).Add(rest > 0 ? "." : "");
            while (rest >= slack && one - rest >= slack)
            {
                Put('0' + (rest * 10 >> point));
                rest = rest * 10 & (one - 1);
                slack *= 10;
            }
            if (rest > one / 2) Data[Size - 1]++;
            return this;
        }

        public Text Quote(string text)
        {
            if (text == null) return Add("null");
            Put('"');
            foreach (char letter in text)
            {
                if (letter == '"' || letter == '\\') Put('\\');
                if (letter >= ' ' && letter <= '~') Put(letter);
                else Add("\\u").Add(((int)letter).ToString("x4", Invariant));
            }
            return Put('"');
        }

        public Text Pair(string key, object value) => Key(key).Plain(GameValues.ToPlain(eventName, key, value, IsOnXz));

        public Text Begin(string name) => Clear().Add("{\"e\":").Quote(eventName = name);

        public Text Key(string key) => Put(',').Quote(key).Put(':');

        public Text Point(double x, double y) => Put('[').Add(x).Put(',').Add(y).Put(']');

        public Text Keys((string, object)[] keys)
        {
            for (int i = 0; keys != null && i < keys.Length; i++) Pair(keys[i].Item1, keys[i].Item2);
            return this;
        }

        public Text Row(long unit, double[] values)
        {
            Add(Size > 0 ? ",[" : "[").Add(unit);
            foreach (double value in values) Put(',').Add(value);
            return Put(']');
        }

        // Takes the rows out of their list.
        public Text Frame(Text rows)
        {
            Add("{\"e\":\"frame\",\"units\":[").Add(rows).Add("]}\n");
            rows.Clear();
            return this;
        }

        public Text Plain(object value)
        {
            if (value == null || value is string) return Quote((string)value);
            if (value is bool) return Add((bool)value);
            if (value is long) return Add((long)value);
            if (value is ulong) return Add((ulong)value);
            if (value is double) return Add((double)value);
            return value is IDictionary ? Table((IDictionary)value) : List((IEnumerable)value);
        }

        Text List(IEnumerable items)
        {
            int start = Put('[').Size;
            foreach (object item in items) Add(Size > start ? "," : "").Plain(item);
            return Put(']');
        }

        Text Table(IDictionary items)
        {
            int start = Put('{').Size;
            foreach (DictionaryEntry item in items)
                Add(Size > start ? "," : "").Quote((string)item.Key).Put(':').Plain(item.Value);
            return Put('}');
        }

        Text Put(ulong letter)
        {
            if (Size == Data.Length) Reserve(1);
            Data[Size++] = (byte)letter;
            return this;
        }

        void Reserve(int more)
        {
            if (Size + more > Data.Length) Array.Resize(ref Data, (Size + more) / 2 * 3 + 16);
        }
    }
}
