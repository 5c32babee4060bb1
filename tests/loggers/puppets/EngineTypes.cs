// Stand-ins for the value types of Unity and Godot, and a program that logs them. Each has the fields, with their
// order and access, and the properties that the engine publishes. Everything else is left out.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

#pragma warning disable 169, 414, 649 // private fields that only reflection reads

namespace UnityEngine
{
    public struct Vector2 { public float x, y; }

    public struct Vector3 { public float x, y, z; }

    public struct Color { public float r, g, b, a; }

    public struct Vector2Int
    {
        public int x => m_X;
        public int y => m_Y;
        int m_X, m_Y;
        public Vector2Int(int x, int y) { m_X = x; m_Y = y; }
        public override string ToString() => $"({x}, {y})";
    }

    public struct Vector3Int
    {
        public int x => m_X;
        public int y => m_Y;
        public int z => m_Z;
        int m_X, m_Y, m_Z;
        public Vector3Int(int x, int y, int z) { m_X = x; m_Y = y; m_Z = z; }
        public override string ToString() => $"({x}, {y}, {z})";
    }

    public struct Rect
    {
        float m_XMin, m_YMin, m_Width, m_Height;
        public Rect(float x, float y, float w, float h) { m_XMin = x; m_YMin = y; m_Width = w; m_Height = h; }
        public float x => m_XMin;
        public float y => m_YMin;
        public float width => m_Width;
        public float height => m_Height;
        public Vector2 min => new Vector2 { x = x, y = y };
        public Vector2 size => new Vector2 { x = width, y = height };
        public override string ToString() => "(x, y, width, height)";
    }

    public struct RectInt
    {
        int m_XMin, m_YMin, m_Width, m_Height;
        public RectInt(int x, int y, int w, int h) { m_XMin = x; m_YMin = y; m_Width = w; m_Height = h; }
        public int x => m_XMin;
        public int y => m_YMin;
        public int width => m_Width;
        public int height => m_Height;
        public Vector2Int min => new Vector2Int(Math.Min(x, x + width), Math.Min(y, y + height));
        public Vector2Int size => new Vector2Int(width, height);
        public override string ToString() => "(x, y, width, height)";
    }

    public struct Bounds
    {
        Vector3 m_Center, m_Extents;
        public Bounds(Vector3 center, Vector3 extents) { m_Center = center; m_Extents = extents; }
        public Vector3 size => new Vector3 { x = 2 * m_Extents.x, y = 2 * m_Extents.y, z = 2 * m_Extents.z };
        public Vector3 min =>
            new Vector3 { x = m_Center.x - m_Extents.x, y = m_Center.y - m_Extents.y, z = m_Center.z - m_Extents.z };
        public override string ToString() => "Center, Extents";
    }

    [StructLayout(LayoutKind.Explicit)]
    public struct Color32
    {
        [FieldOffset(0)] int rgba;
        [FieldOffset(0)] public byte r;
        [FieldOffset(1)] public byte g;
        [FieldOffset(2)] public byte b;
        [FieldOffset(3)] public byte a;
    }
}

namespace Unity.Mathematics
{
    public struct int2 { public int x, y; public int2 yx => new int2 { x = y, y = x }; }

    public struct half
    {
        public ushort value;
        public static implicit operator float(half number) => number.value == 0x3800 ? 0.5f : float.NaN;
    }

    public struct half2 { public half x, y; }
}

namespace Godot
{
    public struct Vector2I { public int X, Y; }

    public struct Vector3 { public float X, Y, Z; }

    public struct Rect2I
    {
        Vector2I _position, _size;
        public Vector2I Position { get { return _position; } set { _position = value; } }
        public Vector2I Size { get { return _size; } set { _size = value; } }
    }

    public struct Aabb
    {
        Vector3 _position, _size;
        public Vector3 Position { get { return _position; } set { _position = value; } }
        public Vector3 Size { get { return _size; } set { _size = value; } }
    }
}

// A game's own types
class Cell { public int Cost = 9; public int Y { get; set; } public int X { get; set; } }

struct Hex { int column, row; public Hex(int c, int r) { column = c; row = r; } }

struct Fixed { public long Raw; public static explicit operator double(Fixed number) => number.Raw / 65536.0; }

class Destroyed
{
    public float x { get { throw new InvalidOperationException(); } }
    public float y => 0;
    public override string ToString() { throw new InvalidOperationException(); }
}

class Link { public Link Next; }

static class EngineTypes
{
    static IEnumerable<object> Breaking()
    {
        yield return (1, 2);
        throw new InvalidOperationException();
    }

    static void Main()
    {
        var header = new (string, object)[] { ("plane", "xz"), ("origin", new UnityEngine.Vector2Int(0, 0)) };
        using (var pv = new Pathviz("types", file: "usable.jsonl", header: header))
        {
            var half = new Unity.Mathematics.half { value = 0x3800 };
            var three = new UnityEngine.Vector3 { x = 1, y = 2, z = 3 };
            var corner = new Godot.Vector2I { X = 1, Y = 2 };
            var size = new Godot.Vector3 { X = 4, Y = 5, Z = 6 };
            object[] points =
            {
                new UnityEngine.Vector2Int(1, 2), new UnityEngine.Vector3Int(1, 2, 3), three,
                new Unity.Mathematics.int2 { x = 1, y = 2 }, new Unity.Mathematics.half2 { x = half, y = half }, corner,
                new Cell { X = 1, Y = 2 }, new Hex(1, 2), (new Fixed { Raw = 98304 }, 2),
            };
            object[] rects =
            {
                new UnityEngine.Rect(1, 2, 3, 4), new UnityEngine.RectInt(1, 2, 3, 4),
                new UnityEngine.Bounds(three, three), new Godot.Rect2I { Position = corner, Size = corner },
                new Godot.Aabb { Position = new Godot.Vector3 { X = 1, Y = 2, Z = 3 }, Size = size },
            };
            object[] colors =
            {
                new UnityEngine.Color32 { r = 255, g = 51, a = 255 }, new UnityEngine.Color { r = 1, a = 0.5f }, "red",
            };
            pv.Spawn(1, 0, 0, 1, ("home", points[0]), ("born", TimeSpan.FromSeconds(1)), ("size", "large"));
            pv.Path(1, new List<UnityEngine.Vector2Int> { new UnityEngine.Vector2Int(1, 2) });
            foreach (object at in points) pv.Event("draw", ("shape", "circle"), ("at", at), ("radius", half));
            foreach (object rect in rects) pv.Event("draw", ("shape", "rectangle"), ("rect", rect));
            foreach (object color in colors) pv.Event("draw", ("shape", "box"), ("rect", rects[0]), ("color", color));
            pv.Event("draw", ("shape", "grid"), ("values", new[,] { { 1, 2, 3 }, { 4, 5, 6 } }));
            pv.Frame(0);
        }
        using (var pv = new Pathviz("types", file: "unusable.jsonl"))
        {
            var loop = new List<object>();
            loop.Add(loop);
            var link = new Link();
            link.Next = link;
            int tick = 0;
            object[] unusable = { new object(), new Destroyed(), Breaking(), loop, link, float.MaxValue, true };
            foreach (object odd in unusable)
            {
                pv.Spawn(1, 0, 0, 1, ("speed", odd), ("type", odd), ("data", odd));
                pv.Path(1, odd as System.Collections.IEnumerable ?? new[] { odd });
                pv.Unit(1, "order", ("goal", odd), ("range", odd));
                pv.Unit(1, "waypoint", ("index", odd), ("via", odd));
                pv.Event("draw", ("shape", "rectangle"), ("rect", odd));
                pv.Event("draw", ("shape", "circle"), ("at", (1, 1)), ("radius", 1), ("color", odd), ("width", odd));
                pv.Event("draw", ("shape", "grid"), ("values", odd));
                pv.Event("search", ("from", odd), ("to", odd));
                pv.Event("node", ("act", "expand"), ("at", odd), ("g", odd));
                pv.Event("timings", ("ms", new Dictionary<string, object> { { "move", odd } }));
                pv.Navmesh(null, ("part", 1), ("links", odd), ("ids", odd), ("area_costs", odd), ("agent_radius", odd));
                pv.Navmesh(null, ("part", 1), ("links", new[] { odd }));
                pv.Path(1, new[] { (1, 1) }, ("corridor", odd));
                pv.Order(1, odd);
                pv.Value("odd", odd);
                pv.Move(1, tick, 0);
                pv.Frame(tick++);
            }
        }
    }
}
