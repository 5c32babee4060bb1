// A job's map and buildings, and the navmesh that Recast bakes of them. Part of pathviz_detour_engine.cpp. MIT licence.
//
// A tile of the map is one unit of length, and its x and y are Detour's x and z. The mesh is baked in square pieces
// (Detour's "tiles"), so that a new building needs only those under it to be baked again.
#pragma once

#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "engine_settings.h"

using Point = std::array<float, 3>;

inline Point point_of(const Json& xy) { return {xy.at(0), 0, xy.at(1)}; }
inline float distance(const Point& a, const Point& b) { return dtVdist2D(a.data(), b.data()); }

inline void require(bool has_worked, const char* what) {
    if (!has_worked) throw std::runtime_error(std::string("cannot ") + what);
}

struct Rect {
    float x, y, width, height;

    static Rect of(const Json& rect) { return {rect.at(0), rect.at(1), rect.at(2), rect.at(3)}; }
    Point nearest(const Point& to) const { return {dtClamp(to[0], x, x + width), 0, dtClamp(to[2], y, y + height)}; }
    float distance_to(const Point& point) const { return distance(point, nearest(point)); }
};

class Level {
public:
    struct Building {
        Rect rect;
        unsigned short gate;  // the flag of its kind of gate, or 0 if nobody may pass
    };

    dtNavMesh mesh;
    std::map<std::string, Building> buildings;

    Level(const Json& job, const Settings& settings, bool is_for_boats)
        : rows(job.at("map").at("rows").get<Rows>()), costs(job.at("map").value("costs", Rows())),
          open_symbols(is_for_boats ? "~," : ".,"), radius(settings.agent.radius), fineness(settings.cells_per_tile),
          // Rounded down, so that a unit fits every gap that it should.
          erosion(dtClamp(int(radius * fineness + 0.001f), 1, MOST_EROSION)),
          edge_error(std::min(settings.edge_error, erosion / 3.0f)),  // more would cut through a wall's corner
          width(int(rows.at(0).size())), height(int(rows.size())) {
        for (const char* list : {"buildings", "script"})
            for (const Json& entry : job.at(list)) gate_of(entry.value("passable_by", Teams()));
        for (const Json& building : job.at("buildings")) put(building);
        const int pieces = pieces_in(width) * pieces_in(height), bits = int(dtIlog2(dtNextPow2(unsigned(pieces))));
        const dtNavMeshParams layout = {{0, 0, 0}, PIECE, PIECE, pieces, 1 << std::min(ID_BITS - bits, 15)};
        require(dtStatusSucceed(mesh.init(&layout)), "make a navmesh");
        bake({0, 0, float(width), float(height)});
    }

    void build(const Json& building) { bake(put(building)); }

    void demolish(const std::string& name) {
        const Rect rect = buildings.at(name).rect;
        buildings.erase(name);
        bake(rect);
    }

    void paint(const Rect& rect, char symbol) {
        for (int y = int(rect.y); y < rect.y + rect.height; y++)
            rows.at(y).replace(size_t(rect.x), size_t(rect.width), size_t(rect.width), symbol);
        bake(rect);
    }

    bool is_open(char symbol) const { return open_symbols.find(symbol) != std::string::npos; }

    // The flags of the gates that a team may not pass.
    unsigned short gates_shut_to(int team) const {
        unsigned short flags = 0;
        for (const auto& [teams, flag] : gates)
            if (!teams.count(team)) flags |= flag;
        return flags;
    }

    void set_costs(dtQueryFilter& filter) const {
        for (size_t i = 0; i < areas.size(); i++) filter.setAreaCost(int(i) + 1, float(areas[i].cost));
    }

private:
    using Rows = std::vector<std::string>;
    using Teams = std::set<int>;
    template <class Thing> using Owned = std::unique_ptr<Thing, void (*)(Thing*)>;

    // A kind of ground. Recast's area number is 1 more than its index in `areas`.
    struct Area {
        int cost;
        unsigned short flags;
    };

    static constexpr int PIECE = 16;    // tiles to a side
    static constexpr int ID_BITS = 22;  // of a polygon's reference, for its piece and its place in that
    static constexpr int MOST_EROSION = 127, HEADROOM = 2;
    static constexpr unsigned short WALKABLE = 1;

    Rows rows, costs;
    std::string open_symbols;
    float radius;
    int fineness, erosion;  // in cells: a tile's side, and the radius
    float edge_error;
    int width, height;
    std::map<Teams, unsigned short> gates;
    std::vector<Area> areas;
    rcContext context{false};

    static int pieces_in(int tiles) { return (tiles + PIECE - 1) / PIECE; }
    int border() const { return erosion + 3; }  // cells round a piece that are baked with it, to fit its neighbours

    unsigned short gate_of(const Teams& teams) {
        if (teams.empty()) return 0;
        return gates.emplace(teams, static_cast<unsigned short>(2 << gates.size())).first->second;
    }

    Rect put(const Json& entry) {
        const Building building = {Rect::of(entry.at("rect")), gate_of(entry.at("passable_by").get<Teams>())};
        return (buildings[entry.at("id").get<std::string>()] = building).rect;
    }

    void bake(const Rect& changed) {
        const float reach = float(border()) / fineness;
        const auto piece_at = [](float at, int tiles) { return dtClamp(int(at) / PIECE, 0, pieces_in(tiles) - 1); };
        const int left = piece_at(changed.x - reach, width), right = piece_at(changed.x + changed.width + reach, width);
        const int bottom = piece_at(changed.y + changed.height + reach, height);
        for (int row = piece_at(changed.y - reach, height); row <= bottom; row++)
            for (int column = left; column <= right; column++) bake_piece(column, row);
    }

    void bake_piece(int column, int row) {
        const Owned<rcCompactHeightfield> open(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
        const Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
        const Owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
        mesh.removeTile(mesh.getTileRefAt(column, row, 0), nullptr, nullptr);
        find_open_cells(column, row, *open);
        const int longest_edge = 12 * fineness, merged_region = 400;
        require(rcBuildDistanceField(&context, *open) && rcBuildRegions(&context, *open, border(), 0, merged_region) &&
                    rcBuildContours(&context, *open, edge_error, longest_edge, *contours) &&
                    rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons),
                "make polygons");
        if (polygons->npolys) add_piece(column, row, *polygons);
    }

    void find_open_cells(int column, int row, rcCompactHeightfield& open) {
        const int side = PIECE * fineness + 2 * border();
        const float cell = 1.0f / fineness, margin = border() * cell;
        const Point low = {column * PIECE - margin, -1, row * PIECE - margin};
        const Point high = {low[0] + side * cell, HEADROOM + 1, low[2] + side * cell};
        const auto centre = [&](int x, int z) {
            return Point{low[0] + (x + 0.5f) * cell, 0, low[2] + (z + 0.5f) * cell};
        };
        std::vector<Building> near;
        for (const auto& named : buildings)
            if (named.second.rect.distance_to(centre(side / 2, side / 2)) < side * cell) near.push_back(named.second);

        const Owned<rcHeightfield> solid(rcAllocHeightfield(), rcFreeHeightField);
        require(rcCreateHeightfield(&context, *solid, side, side, low.data(), high.data(), cell, 1), "start to bake");
        for (int z = 0; z < side; z++)
            for (int x = 0; x < side; x++)
                if (is_open(centre(x, z), near)) rcAddSpan(&context, *solid, x, z, 0, 1, RC_WALKABLE_AREA, 0);
        require(rcBuildCompactHeightfield(&context, HEADROOM, 0, *solid, open), "find the open cells");
        require(rcErodeWalkableArea(&context, erosion, open), "erode the open cells");
        for (int i = 0; i < side * side; i++) {
            if (open.cells[i].count && open.areas[open.cells[i].index] != RC_NULL_AREA)
                open.areas[open.cells[i].index] = area_at(centre(i % side, i / side), near);
        }
    }

    bool is_open(const Point& at, const std::vector<Building>& near) const {
        if (at[0] < 0 || at[2] < 0 || at[0] >= width || at[2] >= height) return false;
        const auto is_wall = [&](const Building& one) { return !one.gate && one.rect.distance_to(at) == 0; };
        return is_open(rows[size_t(at[2])].at(size_t(at[0]))) && std::none_of(near.begin(), near.end(), is_wall);
    }

    // A gate's area is wider than the gate by the radius, as a wall is after erosion.
    unsigned char area_at(const Point& at, const std::vector<Building>& near) {
        Area area = {costs.empty() ? 1 : costs.at(size_t(at[2])).at(size_t(at[0])) - '0', WALKABLE};
        for (const Building& building : near)
            if (building.gate && building.rect.distance_to(at) < radius) area.flags |= building.gate;
        size_t index = 0;
        while (index < areas.size() && (areas[index].cost != area.cost || areas[index].flags != area.flags)) index++;
        if (index == areas.size()) areas.push_back(area);
        require(areas.size() < DT_MAX_AREAS, "bake more than 63 combinations of cost and gate");
        return static_cast<unsigned char>(index + 1);
    }

    // The ground is flat, so a piece needs no detail mesh.
    void add_piece(int column, int row, rcPolyMesh& polygons) {
        for (int i = 0; i < polygons.npolys; i++) polygons.flags[i] = areas[polygons.areas[i] - 1].flags;
        dtNavMeshCreateParams piece = {};
        piece.verts = polygons.verts;
        piece.vertCount = polygons.nverts;
        piece.polys = polygons.polys;
        piece.polyFlags = polygons.flags;
        piece.polyAreas = polygons.areas;
        piece.polyCount = polygons.npolys;
        piece.nvp = polygons.nvp;
        piece.tileX = column;
        piece.tileY = row;
        rcVcopy(piece.bmin, polygons.bmin);
        rcVcopy(piece.bmax, polygons.bmax);
        piece.walkableHeight = HEADROOM;
        piece.walkableRadius = radius;
        piece.walkableClimb = 1;
        piece.cs = polygons.cs;
        piece.ch = polygons.ch;
        unsigned char* bytes = nullptr;
        int size = 0;
        require(polygons.npolys <= mesh.getParams()->maxPolys, "fit this map's polygons into 32-bit references");
        require(dtCreateNavMeshData(&piece, &bytes, &size), "pack a piece of the mesh");
        require(dtStatusSucceed(mesh.addTile(bytes, size, DT_TILE_FREE_DATA, 0, nullptr)), "add a piece of the mesh");
    }
};
