// Logs what a crowd does with pathviz's C logger, in the conventions of one engine or another.
#pragma once

#define PATHVIZ_IMPLEMENTATION
#define PV_REAL double
#include <DetourCrowd.h>
#include <pathviz.h>

#include <array>
#include <string>

#include "level.h"

const int TICK_RATE = 10;

struct Conventions {
    bool is_in_centimetres = false;  // and with z up, as in Unreal
    bool is_bare = false;            // no states, paths, heights of bodies, speeds, agent_radius or ids
    float lift = 0;                  // how far above its feet an agent's position is, in metres
    std::string tile_size;           // empty leaves it out
};

class Trace {
public:
    Trace(const char* file, Conventions conventions) : how(conventions) {
        std::string header = "'columns':['id','x','y','z'],'collision':'soft',";
        header += how.is_in_centimetres ? "'plane':'xy','length_unit':'cm'" : "'plane':'xz','length_unit':'m'";
        if (!how.tile_size.empty()) header += ",'tile_size':" + how.tile_size;
        pv_options options = pv_defaults("detour", TICK_RATE);
        options.header = header.c_str();
        options.file = file;
        pv = pv_open(&options);
        require(pv != nullptr, "write the trace");
    }

    ~Trace() { pv_close(pv); }

    void navmesh(const Level& level, const dtMeshTile& tile, float mud_cost) {
        std::vector<double> corners;
        std::vector<int> counts, areas;
        std::vector<dtPolyRef> ids;
        for (int i = 0; i < tile.header->offMeshBase; i++) {  // the polygons after these stand for links
            const dtPoly& polygon = tile.polys[i];
            for (int j = 0; j < polygon.vertCount; j++) append(corners, tile.verts + 3 * polygon.verts[j]);
            counts.push_back(polygon.vertCount);
            areas.push_back(polygon.getArea());
            ids.push_back(level.mesh.getPolyRefBase(&tile) + i);
        }
        const std::vector<pv_link> links = links_of(tile);
        const double costs[] = {1, mud_cost};
        pv_mesh mesh = {};
        mesh.xyz = corners.data();
        mesh.corners_of_each = counts.data();
        mesh.polygons = int(counts.size());
        mesh.links = links.data();
        mesh.link_count = int(links.size());
        if (!level.mud.empty()) {
            mesh.areas = areas.data();
            mesh.area_costs = costs;
            mesh.area_count = 2;
        }
        if (!how.is_bare) {
            mesh.ids = ids.data();
            mesh.agent_radius = length(RADIUS);
        }
        if (level.tile_cells) {
            pv_navmesh_part(pv, (std::to_string(tile.header->x) + "," + std::to_string(tile.header->y)).c_str(), &mesh);
        } else {
            pv_navmesh3(pv, &mesh);
        }
    }

    void spawn(int id, const dtCrowdAgent& agent) {
        const auto [x, y, z] = point(agent.npos, how.lift);
        pv_spawn3(pv, id, x, y, z, length(agent.params.radius), how.is_bare ? nullptr : "'height':%g,'speed':%g",
                  length(agent.params.height), length(agent.params.maxSpeed));
    }

    void move(int id, const dtCrowdAgent& agent) {
        const auto [x, y, z] = point(agent.npos, how.lift);
        pv_move3(pv, id, x, y, z);
    }

    void order(int id, Point goal, float range) {
        const auto [x, y, z] = point(goal.data());
        pv_order3(pv, id, x, y, z, "'range':%g", length(range));
    }

    void state(int id, const char* name) {
        if (!how.is_bare) pv_state(pv, id, name, nullptr);
    }

    void path(int id, const std::vector<Point>& corners, const dtPathCorridor& corridor, bool is_partial) {
        if (how.is_bare) return;
        std::vector<double> waypoints;
        for (Point corner : corners) append(waypoints, corner.data());
        pv_path3(pv, id, waypoints.data(), int(corners.size()), is_partial, corridor.getPath(), corridor.getPathCount(),
                 nullptr);
    }

    void frame(int tick) { pv_frame(pv, tick); }

private:
    Conventions how;
    pv_logger* pv;

    // Rounds to a millimetre, which keeps the trace short.
    double length(float metres) const { return std::round(metres * 1000.0) / (how.is_in_centimetres ? 10 : 1000); }

    std::array<double, 3> point(const float* at, float lift = 0) const {
        const double x = length(at[0]), up = length(at[1] + lift), z = length(at[2]);
        return how.is_in_centimetres ? std::array{x, z, up} : std::array{x, up, z};
    }

    void append(std::vector<double>& points, const float* at) const {
        for (double coordinate : point(at)) points.push_back(coordinate);
    }

    std::vector<pv_link> links_of(const dtMeshTile& tile) const {
        std::vector<pv_link> links;
        for (int i = 0; i < tile.header->offMeshConCount; i++) {
            const dtOffMeshConnection& link = tile.offMeshCons[i];
            const auto from = point(link.pos), to = point(link.pos + 3);
            const bool is_two_way = link.flags & DT_OFFMESH_CON_BIDIR;
            links.push_back({{from[0], from[1], from[2]}, {to[0], to[1], to[2]}, is_two_way});
        }
        return links;
    }
};
