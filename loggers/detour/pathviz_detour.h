/* Shows a DetourCrowd in pathviz: its navmesh, and each agent's orders, paths, states and velocities. MIT licence.
 *
 * In one source file, define PATHVIZ_IMPLEMENTATION before including this. It needs C++11, and pathviz.h beside it.
 *
 *     pathviz::CrowdWatcher watcher;    // for `pathviz listen`. CrowdOptions can add a file and a crash file
 *     watcher.update(*crowd, dt);       // each tick, in place of crowd->update(dt, nullptr)
 *
 * The watcher only reads the crowd, until you pause, move a slider or give an order in pathviz. With PATHVIZ_OFF,
 * `update` only updates the crowd. PATHVIZ_API exports the class, as it does the logger.
 */
#ifndef PATHVIZ_DETOUR_H
#define PATHVIZ_DETOUR_H

#ifdef UE_BUILD_SHIPPING /* which Unreal's CoreMinimal.h defines in every build, as 0 or 1 */
#define PVI_UNREAL
#if UE_BUILD_SHIPPING && !defined(PATHVIZ_OFF)
#define PATHVIZ_OFF
#endif
#include "DetourCrowd/DetourCrowd.h"
#elif !defined(DETOURCROWD_H)
#include "DetourCrowd.h"
#endif

#if !defined(PV_POLYGON_ID) && (defined(DT_POLYREF64) || defined(PVI_UNREAL))
#define PV_POLYGON_ID unsigned long long
#endif
#if !defined(PV_REAL) && defined(PVI_UNREAL)
#define PV_REAL double
#endif
#include "pathviz.h"

#include <functional>
#include <string>
#include <type_traits>

namespace pathviz {

/* The type of Detour's coordinates: float, or double in Unreal 5. */
typedef std::remove_extent<decltype(dtCrowdAgent::npos)>::type DetourReal;

/* The logger's options, such as file, crash_file and port, and a few more. `header` adds to the kit's own keys. */
struct CrowdOptions : pv_options {
    CrowdOptions() : pv_options(pv_defaults("detour", 0)) { port = PV_PORT; }

#ifdef PVI_UNREAL
    const char *length_unit = "cm";
#else
    const char *length_unit = "m";
#endif
    /* How near to its target your game takes an agent to have arrived, or 0. Detour has no such distance. */
    double goal_range = 0;
    /* Gives your own id for an agent, such as from its userData. Without it, the id is the agent's index. */
    std::function<pv_id(const dtCrowdAgent &agent, int index)> id_of;
    /* Gives further keys for an agent's spawn, as JSON with ' for ": "'type':'archer','team':2". */
    std::function<std::string(const dtCrowdAgent &agent, int index)> keys_of;
};

/* Watches one crowd. Call it on the thread that updates the crowd. The crowd and its mesh may be replaced. */
class PATHVIZ_API CrowdWatcher {
public:
    explicit CrowdWatcher(const CrowdOptions &options = CrowdOptions());
    ~CrowdWatcher();
    CrowdWatcher(const CrowdWatcher &) = delete;
    CrowdWatcher &operator=(const CrowdWatcher &) = delete;

    /* Updates the crowd and logs the tick. While pathviz holds the game paused, it does neither and returns false. */
    bool update(dtCrowd &crowd, DetourReal dt, dtCrowdAgentDebugInfo *debug = nullptr) {
        if (!before_update(crowd)) return false;
        crowd.update(dt, debug);
        after_update(crowd, dt);
        return true;
    }

    /* The two halves of `update`, to put round an engine's own call. Skip the tick if the first returns false. */
    bool before_update(dtCrowd &crowd);
    void after_update(dtCrowd &crowd, double dt);

    /* For your own events and for pv_dump. NULL if a file could not be made, or if there is nowhere to log to. */
    pv_logger *logger() const { return pv; }

private:
    struct Parts;
    pv_logger *pv = nullptr;
    Parts *parts = nullptr;
};

#ifdef PATHVIZ_OFF
inline CrowdWatcher::CrowdWatcher(const CrowdOptions &) {}
inline CrowdWatcher::~CrowdWatcher() { (void)parts; }
inline bool CrowdWatcher::before_update(dtCrowd &) { return true; }
inline void CrowdWatcher::after_update(dtCrowd &, double) {}
#endif

} // namespace pathviz
#endif

/* ================================================================================================================== */

#if defined(PATHVIZ_IMPLEMENTATION) && !defined(PATHVIZ_OFF) && !defined(PATHVIZ_DETOUR_IMPLEMENTED)
#define PATHVIZ_DETOUR_IMPLEMENTED

#include "pathviz.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <map>
#include <set>
#include <vector>

static_assert(sizeof(PV_POLYGON_ID) >= sizeof(dtPolyRef), "Include pathviz_detour.h before pathviz.h.");
static_assert(PV_COLUMNS >= 9, "The kit logs a position and three velocities, so PV_COLUMNS must be at least 9.");

namespace pathviz {
namespace detail {

typedef DetourReal Real;
typedef std::array<Real, 3> Vector; /* on Detour's axes, with y up */

inline Vector vector_at(const Real *xyz) { return {{xyz[0], xyz[1], xyz[2]}}; }

/* ---- Where Unreal's fork differs ---- */

#ifdef PVI_UNREAL
const char AXES[] = "'plane':'xy','columns':['id','x','y','z',"
                    "'wanted_x','wanted_y','avoided_x','avoided_y','actual_x','actual_y']";
const int SECOND_AXIS = 1;       /* of the ground's plane, in the world */
const double CORNER_SLACK = 1.5; /* in radii: DT_CROWD_OFFSET_PATH steers wide of each corner */

inline Vector to_world(const Real *at) { return {{0 - at[0], 0 - at[2], at[1]}}; }
inline Vector from_world(double x, double y, double height) { return {{Real(-x), Real(height), Real(-y)}}; }
inline int filter_of(const dtCrowdAgent &agent) { return agent.params.filter; }
inline bool is_two_way(const dtOffMeshConnection &link) { return link.getBiDirectional(); }
inline void set_params(dtCrowd &crowd, int index, const dtCrowdAgentParams &params) {
    crowd.updateAgentParameters(index, params);
}

inline void find_corners(const dtNavMeshQuery &query, const dtPathCorridor &corridor, std::vector<Vector> &corners) {
    dtQueryResult result;
    query.findStraightPath(corridor.getPos(), corridor.getTarget(), corridor.getPath(), corridor.getPathCount(),
                           result);
    corners.resize(size_t(result.size()));
    for (int i = 0; i < result.size(); i++) corners[size_t(i)] = vector_at(result.getPos(i));
}
#else
const char AXES[] = "'plane':'xz','columns':['id','x','y','z',"
                    "'wanted_x','wanted_z','avoided_x','avoided_z','actual_x','actual_z']";
const int SECOND_AXIS = 2;
const double CORNER_SLACK = 0.01;

inline Vector to_world(const Real *at) { return vector_at(at); }
inline Vector from_world(double x, double z, double height) { return {{Real(x), Real(height), Real(z)}}; }
inline int filter_of(const dtCrowdAgent &agent) { return agent.params.queryFilterType; }
inline bool is_two_way(const dtOffMeshConnection &link) { return (link.flags & DT_OFFMESH_CON_BIDIR) != 0; }
inline void set_params(dtCrowd &crowd, int index, const dtCrowdAgentParams &params) {
    crowd.updateAgentParameters(index, &params);
}

inline void find_corners(const dtNavMeshQuery &query, const dtPathCorridor &corridor, std::vector<Vector> &corners) {
    int count = 0;
    const int most = 2 * corridor.getPathCount() + 2;
    std::vector<Real> xyz(3 * size_t(most));
    query.findStraightPath(corridor.getPos(), corridor.getTarget(), corridor.getPath(), corridor.getPathCount(),
                           xyz.data(), nullptr, nullptr, &count, most);
    corners.resize(size_t(count));
    for (size_t i = 0; i < corners.size(); i++) corners[i] = vector_at(&xyz[3 * i]);
}
#endif

/* The radius that a tile was baked for. Unreal 5 has it in the mesh's parameters, and the others in each tile. */
template <class Params, class Header>
auto baked_radius(const Params &params, const Header &) -> decltype(double(params.walkableRadius)) {
    return params.walkableRadius;
}
template <class Params, class Header>
auto baked_radius(const Params &, const Header &header) -> decltype(double(header.walkableRadius)) {
    return header.walkableRadius;
}

/* ---- Numbers ---- */

inline double rounded(double value, double scale) { return std::floor(value * scale + 0.5) / scale; }

/* A short decimal that is the same float, so that 0.4f is logged as 0.4 and not as 0.4000000059604645. */
inline double plain(double value) {
    const float single = float(value);
    if (double(single) != value) return value;
    for (double scale = 1e3; scale < 1e13; scale *= 10) {
        const double decimal = rounded(value, scale);
        if (float(decimal) == single) return decimal;
    }
    return value;
}

inline double flat_length(double x, double z) { return std::sqrt(x * x + z * z); }
inline double flat_distance(const Real *a, const Real *b) { return flat_length(a[0] - b[0], a[2] - b[2]); }

/* A point as it is logged. */
struct Point {
    double x, y, z;
    explicit Point(const Real *at) {
        const Vector world = to_world(at);
        x = plain(world[0]), y = plain(world[1]), z = plain(world[2]);
    }
};

inline void copy_point(PV_REAL *to, const Real *at) {
    for (Real coordinate : to_world(at)) *to++ = static_cast<PV_REAL>(coordinate);
}

inline void add_point(std::vector<PV_REAL> &points, const Real *at) {
    points.resize(points.size() + 3);
    copy_point(&points[points.size() - 3], at);
}

/* ---- The navmesh ---- */

/* Logs each tile as a part of the navmesh, and again when it changes.
 *
 * A tile that is replaced has a new reference, which is seen at once. But setPolyFlags and setPolyArea leave no sign,
 * so tiles are also compared with copies: those that agents stand on or plan through at once, and the rest in turn.
 *
 * A trace has one mesh for all agents. It has the polygons that any filter in use allows, at the highest cost that any
 * gives them. Where a filter differs from that, its agents say so in their area rules. Filters go by flags and those
 * rules by areas, so a polygon that filter i bars has DT_MAX_AREAS << i added to its area. */
class Ground {
public:
    explicit Ground(pv_logger *logger) : pv(logger), costs(DT_MAX_AREAS) {}

    /* The kit's own, so that the crowd's is never touched. */
    const dtNavMeshQuery &query() const { return own_query; }

    /* Call this before the others, in each call from the game. False if the crowd has no mesh yet. */
    bool attach(dtCrowd &given) {
        const dtNavMesh *present = given.getNavMeshQuery() ? given.getNavMeshQuery()->getAttachedNavMesh() : nullptr;
        if (present && present != mesh && dtStatusFailed(own_query.init(present, QUERY_NODES))) present = nullptr;
        crowd = &given, mesh = present;
        return mesh != nullptr;
    }

    void log_changes() {
        const bool has_new_flags = read_filters();
        const size_t count = size_t(mesh->getMaxTiles());
        std::vector<Place> vacated;
        if (tiles.size() < count) tiles.resize(count);
        round++;
        for (size_t i = 0; i < tiles.size(); i++) {
            Tile &known = tiles[i];
            const dtMeshTile *tile = i < count ? mesh->getTile(int(i)) : nullptr;
            const dtMeshHeader *header = tile ? tile->header : nullptr;
            if (header == known.header && (!header || (tile->salt == known.salt && !has_new_flags))) continue;
            if (known.header) vacated.push_back(known.place);
            if (header) log_tile(*tile, known);
            else known = Tile();
        }
        for (const Place &place : vacated) remove_if_empty(place);
        for (int index = 0; index < crowd->getAgentCount(); index++)
            if (crowd->getAgent(index)->active) compare_tile_of(crowd->getAgent(index)->corridor.getFirstPoly());
        for (size_t left = count, polygons = 0; left && polygons < POLYGONS_A_TICK; left--) {
            if (++next_tile >= count) next_tile = 0;
            compare_tile(next_tile);
            polygons += tiles[next_tile].polygons.size();
        }
        read_costs();
        log_costs();
        if (filters.size() > 1) write_area_rules();
    }

    /* For the agents with this filter. It is empty if the mesh that was logged is true for them. */
    const std::string &area_rules(int filter) { return rules[filter]; }

    void compare_tile_of(dtPolyRef polygon) {
        if (polygon) compare_tile(mesh->decodePolyIdTile(polygon));
    }

private:
    enum { QUERY_NODES = 16, POLYGONS_A_TICK = 4096 };
    enum { HIGHEST_COST = 1000000 };

    struct Place {
        int x, y, layer;
        std::string name() const { return std::to_string(x) + "," + std::to_string(y) + "," + std::to_string(layer); }
    };

    struct Tile {
        const dtMeshHeader *header = nullptr; /* only ever compared: it may have been freed */
        unsigned salt = 0;
        unsigned long long compared_in = 0; /* the round */
        Place place = {0, 0, 0};
        std::vector<dtPoly> polygons;
        std::vector<Real> corners;
    };

    pv_logger *pv;
    dtCrowd *crowd = nullptr;
    const dtNavMesh *mesh = nullptr;
    dtNavMeshQuery own_query;
    std::vector<int> filters;     /* every one that an agent has had */
    std::vector<long long> flags; /* that each includes and excludes */
    std::vector<Tile> tiles;
    size_t next_tile = 0;
    unsigned long long round = 0; /* counts the calls of log_changes */
    std::vector<PV_REAL> costs; /* 0 for an area that has always cost 1 */
    std::set<int> logged_areas;
    std::map<int, std::string> rules; /* by filter */
    bool has_new_costs = false;

    /* Before there is an agent, the first filter stands in. */
    template <class Visit> void each_filter(Visit visit) const {
        if (filters.empty()) visit(*crowd->getFilter(0), 0);
        for (int index : filters) visit(*crowd->getFilter(index), index);
    }

    /* True if the polygons that the filters allow may have changed. */
    bool read_filters() {
        for (int index = 0; index < crowd->getAgentCount(); index++) {
            const dtCrowdAgent &agent = *crowd->getAgent(index);
            if (!agent.active || !crowd->getFilter(filter_of(agent))) continue;
            if (std::find(filters.begin(), filters.end(), filter_of(agent)) == filters.end())
                filters.push_back(filter_of(agent));
        }
        bool has_changed = false;
        size_t next = 0;
        each_filter([&](const dtQueryFilter &filter, int) {
            const long long present = filter.getIncludeFlags() * 65536LL + filter.getExcludeFlags();
            if (next == flags.size()) flags.push_back(-1);
            has_changed |= present != flags[next];
            flags[next++] = present;
        });
        return has_changed;
    }

    template <class Item> static bool is_copy(const std::vector<Item> &copy, const Item *items, int count) {
        return copy.size() == size_t(count) && (!count || !std::memcmp(copy.data(), items, copy.size() * sizeof(Item)));
    }

    void compare_tile(size_t index) {
        if (index >= tiles.size() || !tiles[index].header || tiles[index].compared_in == round) return;
        const dtMeshTile *tile = index < size_t(mesh->getMaxTiles()) ? mesh->getTile(int(index)) : nullptr;
        if (!tile || !tile->header) return;
        Tile &known = tiles[index];
        known.compared_in = round;
        if (is_copy(known.polygons, tile->polys, tile->header->polyCount) &&
            is_copy(known.corners, tile->verts, 3 * tile->header->vertCount))
            return;
        const Place old_place = known.place;
        log_tile(*tile, known);
        remove_if_empty(old_place);
        log_costs();
    }

    void remove_if_empty(const Place &place) {
        if (!mesh->getTileAt(place.x, place.y, place.layer)) pv_navmesh_part(pv, place.name().c_str(), nullptr);
    }

    void keep_copy(const dtMeshTile &tile, Tile &copy) const {
        copy.header = tile.header;
        copy.salt = tile.salt;
        copy.compared_in = round;
        copy.place = {tile.header->x, tile.header->y, tile.header->layer};
        copy.polygons.assign(tile.polys, tile.polys + tile.header->polyCount);
        copy.corners.assign(tile.verts, tile.verts + 3 * tile.header->vertCount);
    }

    /* The area to log for a polygon, or -1 if no filter allows it. */
    int area_of(dtPolyRef id, const dtPoly &polygon) const {
        bool is_allowed = false;
        int area = polygon.getArea();
        each_filter([&](const dtQueryFilter &filter, int index) {
            if (own_query.isValidPolyRef(id, &filter)) is_allowed = true;
            else area += DT_MAX_AREAS << index;
        });
        return is_allowed ? area : -1;
    }

    void write_area_rules() {
        each_filter([&](const dtQueryFilter &filter, int index) {
            std::string &text = rules[index];
            text.clear();
            for (int area : logged_areas) {
                const bool is_barred = (area & DT_MAX_AREAS << index) != 0;
                const PV_REAL cost = capped(filter.getAreaCost(area % DT_MAX_AREAS));
                const PV_REAL shared = area < DT_MAX_AREAS && costs[size_t(area)] != 0 ? costs[size_t(area)] : 1;
                if (!is_barred && cost == shared) continue;
                text += (text.empty() ? "" : " ") + std::to_string(area) + ":" + (is_barred ? "barred" : decimal(cost));
            }
        });
    }

    /* To three places, and with a point whatever the locale is. */
    static std::string decimal(double cost) {
        const long long thousandths = cost > 0.001 ? static_cast<long long>(cost * 1000 + 0.5) : 1;
        const std::string whole = std::to_string(thousandths / 1000);
        return thousandths % 1000 ? whole + "." + std::to_string(1000 + thousandths % 1000).substr(1) : whole;
    }

    static PV_REAL capped(double cost) { return static_cast<PV_REAL>(cost < HIGHEST_COST ? cost : double(HIGHEST_COST)); }

    void log_tile(const dtMeshTile &tile, Tile &known) {
        keep_copy(tile, known);
        const dtPolyRef base = mesh->getPolyRefBase(&tile);
        std::vector<PV_REAL> corners;
        std::vector<int> counts, areas, link_areas;
        std::vector<PV_POLYGON_ID> ids;
        std::vector<pv_link> links;
        for (int i = 0; i < tile.header->polyCount; i++) {
            const dtPoly &polygon = tile.polys[i];
            const int area = area_of(base | dtPolyRef(i), polygon);
            if (area < 0 || polygon.getType() != DT_POLYTYPE_GROUND) continue;
            for (int j = 0; j < polygon.vertCount; j++) add_point(corners, tile.verts + 3 * polygon.verts[j]);
            counts.push_back(polygon.vertCount);
            areas.push_back(area);
            ids.push_back(base | dtPolyRef(i));
        }
        for (int i = 0; i < tile.header->offMeshConCount; i++) {
            const dtOffMeshConnection &link = tile.offMeshCons[i];
            const dtPoly &polygon = tile.polys[link.poly]; /* whose two corners Detour has put on the mesh */
            const int area = area_of(base | link.poly, polygon);
            if (area < 0) continue;
            link_areas.push_back(area);
            links.push_back(pv_link());
            copy_point(links.back().from, tile.verts + 3 * polygon.verts[0]);
            copy_point(links.back().to, tile.verts + 3 * polygon.verts[1]);
            links.back().two_way = is_two_way(link);
        }
        logged_areas.insert(areas.begin(), areas.end());
        logged_areas.insert(link_areas.begin(), link_areas.end());
        pv_mesh part = pv_mesh();
        part.xyz = corners.data();
        part.corners_of_each = counts.data();
        part.polygons = int(counts.size());
        part.areas = areas.data();
        part.ids = ids.data();
        part.links = links.data();
        part.link_count = int(links.size());
        part.link_areas = link_areas.data();
        part.agent_radius = plain(baked_radius(*mesh->getParams(), *tile.header));
        pv_navmesh_part(pv, known.place.name().c_str(), &part);
    }

    void set_cost(int area, double cost) {
        PV_REAL &known = costs[size_t(area)];
        const PV_REAL given = capped(cost);
        if (given == known || (given == 1 && known == 0)) return;
        known = given;
        has_new_costs = true;
    }

    void read_costs() {
        for (int area = 0; area < DT_MAX_AREAS; area++) {
            double highest = 0;
            each_filter([&](const dtQueryFilter &filter, int) {
                if (filter.getAreaCost(area) > highest) highest = filter.getAreaCost(area);
            });
            set_cost(area, highest);
        }
    }

    void log_costs() {
        if (!has_new_costs) return;
        pv_mesh only_costs = pv_mesh();
        only_costs.area_costs = costs.data();
        only_costs.area_count = int(costs.size());
        pv_navmesh_part(pv, "costs", &only_costs);
        has_new_costs = false;
    }
};

/* ---- An agent ---- */

inline pv_id id_of(const CrowdOptions &options, const dtCrowdAgent &agent, int index) {
    return options.id_of ? options.id_of(agent, index) : index;
}

inline bool has_target(const dtCrowdAgent &agent) {
    return agent.targetState != DT_CROWDAGENT_TARGET_NONE && agent.targetState != DT_CROWDAGENT_TARGET_VELOCITY;
}

inline bool awaits_path(const dtCrowdAgent &agent) {
    return agent.targetState == DT_CROWDAGENT_TARGET_WAITING_FOR_QUEUE ||
           agent.targetState == DT_CROWDAGENT_TARGET_WAITING_FOR_PATH;
}

/* True if the agent is as addAgent leaves it. Detour has no other sign that a slot has a new agent. */
inline bool is_newly_added(const dtCrowdAgent &agent) {
    return agent.targetReplanTime == 0 && agent.topologyOptTime == 0 && agent.desiredSpeed == 0 && agent.nneis == 0 &&
           agent.boundary.getCenter()[0] >= FLT_MAX && flat_length(agent.vel[0], agent.vel[2]) == 0;
}

/* Logs the agent in one slot of the crowd.
 *
 * What has changed before an update is the game's doing, and what changes during it is Detour's. So orders are read
 * before, when a target is still where the game put it, and searches, paths and states after. */
class Agent {
public:
    bool is_there = false;
    pv_id id = 0;

    bool is_same(const dtCrowdAgent &agent) const {
        if (!is_newly_added(agent)) return true;
        if (!was_newly_added || user_data != agent.params.userData || last_state != agent.state) return false;
        return agent.state != DT_CROWDAGENT_STATE_WALKING || vector_at(agent.npos) == last_position;
    }

    void spawn(pv_logger *logger, const CrowdOptions &options, const dtCrowdAgent &agent, int index) {
        *this = Agent();
        pv = logger, id = id_of(options, agent, index), goal_range = options.goal_range, is_there = true;
        const std::string more = options.keys_of ? options.keys_of(agent, index) : "";
        std::string keys = more.empty() ? "'height':%g,'speed':%g" : "'height':%g,'speed':%g,";
        for (char letter : more) keys.append(letter == '%' ? 2 : 1, letter);
        const Point at(agent.npos);
        pv_spawn3(pv, id, at.x, at.y, at.z, plain(agent.params.radius), keys.c_str(), plain(agent.params.height),
                  plain(agent.params.maxSpeed));
    }

    void before_update(const dtCrowdAgent &agent, Ground &ground) {
        log_settings(agent, ground.area_rules(filter_of(agent)));
        log_order(agent);
        is_requesting = agent.targetState == DT_CROWDAGENT_TARGET_REQUESTING;
        remember(agent);
    }

    void after_update(const dtCrowdAgent &agent, double dt, Ground &ground) {
        /* Detour adds dt to a walking agent's targetReplanTime, and zeroes it as a search ends. */
        const bool would_have_aged = last_replan_time > 0 || (last_state == DT_CROWDAGENT_STATE_WALKING && dt > 0);
        const bool has_searched = has_target(agent) && would_have_aged && agent.targetReplanTime == 0;
        const bool has_begun = is_requesting ? agent.targetState != DT_CROWDAGENT_TARGET_REQUESTING
                                             : !was_awaiting_path && (has_searched || awaits_path(agent));
        if (has_begun && has_target(agent)) pv_event(pv, "search", "'id':%lld", id);
        has_lost_target |= has_order && !has_target(agent);
        if (awaits_path(agent) != is_queued) {
            is_queued = !is_queued;
            pv_unit(pv, id, "marks", is_queued ? "'marks':['queued']" : "'marks':[]");
        }
        log_path(agent, has_begun || has_searched, ground);
        remember(agent);
    }

    void log_state(const dtCrowdAgent &agent) {
        const State state = state_of(agent);
        if (state.name == logged_state.name && state.why == logged_state.why) return;
        logged_state = state;
        pv_state(pv, id, state.name, "'why':%s", state.why);
    }

    void log_row(const dtCrowdAgent &agent) const {
        const Point at(agent.npos);
        double row[9] = {at.x, at.y, at.z}, *next = row + 3;
        if (agent.state == DT_CROWDAGENT_STATE_WALKING) { /* otherwise Detour leaves old velocities behind */
            for (const Real *velocity : {agent.dvel, agent.nvel, agent.vel}) {
                const Vector world = to_world(velocity);
                *next++ = rounded(world[0], 1e3);
                *next++ = rounded(world[SECOND_AXIS], 1e3);
            }
        }
        pv_move_row(pv, id, row, 9);
    }

    void log_neighbours(const dtCrowdAgent &agent, const std::vector<Agent> &slots) {
        Neighbours present = Neighbours();
        int count = 0;
        for (int i = 0; agent.state == DT_CROWDAGENT_STATE_WALKING && i < agent.nneis; i++) {
            const size_t slot = size_t(agent.neis[i].idx);
            if (slot < slots.size() && slots[slot].is_there) present[size_t(count++)] = slots[slot].id;
        }
        if (count == neighbour_count && present == neighbours) return;
        neighbours = present, neighbour_count = count;
        pv_neighbours(pv, id, present.data(), count);
    }

    /* Has the next `log_neighbours` say them again, since an id among them may now be another unit's. */
    void forget_neighbours() { neighbour_count = neighbour_count ? -1 : 0; }

private:
    typedef std::array<pv_id, DT_CROWDAGENT_MAX_NEIGHBOURS> Neighbours;
    typedef std::array<double, 10> Settings;

    struct State {
        const char *name, *why;
    };

    pv_logger *pv = nullptr;
    double goal_range = 0;

    /* The agent at the last look. */
    bool was_newly_added = true, was_awaiting_path = false, is_requesting = false;
    unsigned char last_state = 0;
    const void *user_data = nullptr;
    double last_replan_time = 0;
    Vector last_position = Vector(), last_target = Vector();

    /* What has been logged. */
    bool has_settings = false, has_order = false, has_lost_target = false, was_cancelled = false;
    bool is_queued = false, is_partial = false, is_at_end = false;
    Settings settings = Settings();
    std::string area_rules;
    Vector goal = Vector(), path_end = Vector(), via = Vector();
    std::vector<Vector> waypoints;
    size_t waypoint = 0;
    State logged_state = State();
    Neighbours neighbours = Neighbours();
    int neighbour_count = 0;

    void remember(const dtCrowdAgent &agent) {
        was_newly_added = is_newly_added(agent);
        was_awaiting_path = awaits_path(agent);
        last_state = agent.state;
        user_data = agent.params.userData;
        last_replan_time = agent.targetReplanTime;
        last_position = vector_at(agent.npos);
        last_target = vector_at(agent.targetPos);
    }

    void log_settings(const dtCrowdAgent &agent, const std::string &rules) {
        const dtCrowdAgentParams &p = agent.params;
        const Settings present = {{p.radius, p.height, p.maxAcceleration, p.maxSpeed, p.collisionQueryRange,
                                   p.pathOptimizationRange, p.separationWeight, double(p.updateFlags),
                                   double(p.obstacleAvoidanceType), double(filter_of(agent))}};
        if (has_settings && present == settings && rules == area_rules) return;
        has_settings = true, settings = present, area_rules = rules;
        std::string keys = "'radius':%g,'height':%g,'maxAcceleration':%g,'maxSpeed':%g,'collisionQueryRange':%g,"
                           "'pathOptimizationRange':%g,'separationWeight':%g,'updateFlags':%d,"
                           "'obstacleAvoidanceType':%d,'queryFilterType':%d,'DT_CROWD_OBSTACLE_AVOIDANCE':";
        keys += p.updateFlags & DT_CROWD_OBSTACLE_AVOIDANCE ? "true" : "false";
        if (!rules.empty()) keys += ",'area_rules':'" + rules + "'";
        pv_unit(pv, id, "settings", keys.c_str(), plain(p.radius), plain(p.height), plain(p.maxAcceleration),
                plain(p.maxSpeed), plain(p.collisionQueryRange), plain(p.pathOptimizationRange),
                plain(p.separationWeight), p.updateFlags, p.obstacleAvoidanceType, filter_of(agent));
    }

    void log_order(const dtCrowdAgent &agent) {
        const Vector target = vector_at(agent.targetPos);
        const bool is_asked_for = agent.targetState == DT_CROWDAGENT_TARGET_REQUESTING && !agent.targetReplan;
        const bool is_new = is_asked_for || target != last_target;
        if (has_target(agent) && (!has_order || has_lost_target || (is_new && target != goal))) {
            const Point at(agent.targetPos);
            if (has_lost_target) pv_unit(pv, id, "order", "'goal':null"); /* or the same goal would be a repeat */
            if (goal_range > 0) pv_order3(pv, id, at.x, at.y, at.z, "'range':%g", goal_range);
            else pv_order3(pv, id, at.x, at.y, at.z, nullptr);
            goal = target;
            has_order = true;
            has_lost_target = was_cancelled = is_partial = is_at_end = false;
        } else if (!has_target(agent) && has_order && (!has_lost_target || is_new)) {
            pv_unit(pv, id, "order", "'goal':null");
            was_cancelled = !is_within(agent, goal, goal_range > 0 ? goal_range + agent.params.radius : 0);
            has_order = has_lost_target = false;
        }
    }

    /* True if the agent is this near to a point on its own floor. With 0, it is where Detour slows down for one. */
    static bool is_within(const dtCrowdAgent &agent, const Vector &point, double range) {
        return flat_distance(agent.npos, point.data()) <= (range > 0 ? range : 2 * agent.params.radius) &&
               std::fabs(agent.npos[1] - point[1]) <= agent.params.height;
    }

    void log_path(const dtCrowdAgent &agent, bool is_new, Ground &ground) {
        const dtPathCorridor &corridor = agent.corridor;
        if (!has_target(agent) || agent.targetState == DT_CROWDAGENT_TARGET_FAILED || !corridor.getFirstPoly()) {
            if (!waypoints.empty()) pv_unit(pv, id, "path", nullptr);
            waypoints.clear();
            return;
        }
        if (agent.state != DT_CROWDAGENT_STATE_WALKING) {
            if (is_new) waypoints.clear(); /* its corridor starts where the link ends, so log the path from there */
            return;
        }
        if (!is_new && path_end == vector_at(corridor.getTarget()) && !waypoints.empty() && log_waypoint(agent)) return;
        /* The quick path that an agent follows while it awaits the full one says nothing of whether there is one. */
        if (agent.targetState == DT_CROWDAGENT_TARGET_VALID) is_partial = corridor.getLastPoly() != agent.targetRef;
        path_end = vector_at(corridor.getTarget());
        find_corners(ground.query(), corridor, waypoints);
        std::vector<PV_REAL> xyz;
        for (const Vector &corner : waypoints) add_point(xyz, corner.data());
        const std::vector<PV_POLYGON_ID> polygons(corridor.getPath(), corridor.getPath() + corridor.getPathCount());
        for (PV_POLYGON_ID polygon : polygons) ground.compare_tile_of(dtPolyRef(polygon));
        pv_path3(pv, id, xyz.data(), int(waypoints.size()), is_partial, polygons.data(), int(polygons.size()), nullptr);
        waypoint = 0;
        if (waypoints.size() > 1) head_for(1, waypoints[1]);
    }

    /* Finds the corners that Detour steers for in the logged path. False if none is in it: Detour has changed it. */
    bool log_waypoint(const dtCrowdAgent &agent) {
        const double slack = CORNER_SLACK * agent.params.radius;
        for (int i = 0; i < agent.ncorners; i++) {
            const Real *corner = agent.cornerVerts + 3 * i;
            for (size_t step = 0; step < waypoints.size(); step++) {
                const size_t index = (waypoint + step) % waypoints.size();
                const Vector &point = waypoints[index];
                if (flat_distance(corner, point.data()) > slack || std::fabs(corner[1] - point[1]) > slack) continue;
                head_for(index, i ? vector_at(agent.cornerVerts) : point);
                return true;
            }
        }
        return agent.ncorners == 0;
    }

    void head_for(size_t index, const Vector &first) {
        if (index == waypoint && first == via) return;
        waypoint = index, via = first;
        const Point at(first.data());
        if (first == waypoints[index]) pv_unit(pv, id, "waypoint", "'index':%zu", index);
        else pv_unit(pv, id, "waypoint", "'index':%zu,'via':[%g,%g,%g]", index, at.x, at.y, at.z);
    }

    /* Detour never says that an agent has arrived. It has come to the end of its path once it is there and slow. */
    bool has_come_to_end(const dtCrowdAgent &agent) {
        const bool is_slow = flat_length(agent.vel[0], agent.vel[2]) <= agent.params.maxSpeed / 4;
        const bool is_on_last_leg = !waypoints.empty() && waypoint + 1 >= waypoints.size();
        return is_at_end = is_on_last_leg && is_within(agent, path_end, goal_range) && (is_at_end || is_slow);
    }

    State state_of(const dtCrowdAgent &agent) {
        if (agent.state == DT_CROWDAGENT_STATE_INVALID)
            return {has_order ? "waiting" : "idle", "it is not on the navmesh: DT_CROWDAGENT_STATE_INVALID"};
        if (agent.state == DT_CROWDAGENT_STATE_OFFMESH) return {"moving", "it is crossing an off-mesh link"};
        if (agent.state != DT_CROWDAGENT_STATE_WALKING) return {"holding", "the game has taken over its movement"};
        if (has_lost_target) return {"failed", "Detour dropped its target, because the mesh there has gone"};
        const State resting = {"idle", was_cancelled ? "the game cancelled its target" : "it has no target"};
        switch (agent.targetState) {
        case DT_CROWDAGENT_TARGET_NONE: return resting;
        case DT_CROWDAGENT_TARGET_VELOCITY:
            if (vector_at(agent.targetPos) == Vector()) return resting;
            return {"working", "the game steers it with requestMoveVelocity"};
        case DT_CROWDAGENT_TARGET_FAILED: return {"failed", "its search failed: DT_CROWDAGENT_TARGET_FAILED"};
        case DT_CROWDAGENT_TARGET_REQUESTING: return {"moving", "it has asked for a path"};
        default: break;
        }
        const char *why = awaits_path(agent) ? "it follows a quick path until its search ends" : "it follows its path";
        if (!has_come_to_end(agent)) return {"moving", why};
        if (is_partial) return {"waiting", "it is at the end of a partial path"};
        return awaits_path(agent) ? State{"waiting", "its search has not ended"} : State{"idle", "it is at its target"};
    }
};

/* ---- What the viewer asks for ---- */

/* Shows the agents' parameters and the avoidance's as sliders. One that has been moved holds for every agent. */
class Sliders {
public:
    explicit Sliders(pv_logger *logger) : pv(logger) {}

    void apply(dtCrowd &crowd) {
        bool is_first = true, is_in_use[DT_CROWD_MAX_OBSTAVOIDANCE_PARAMS] = {};
        for (int index = 0; index < crowd.getAgentCount(); index++) {
            const dtCrowdAgent &agent = *crowd.getAgent(index);
            if (!agent.active) continue;
            if (agent.params.obstacleAvoidanceType < DT_CROWD_MAX_OBSTAVOIDANCE_PARAMS)
                is_in_use[agent.params.obstacleAvoidanceType] = true;
            if (!is_first && !has_moved) continue;
            dtCrowdAgentParams params = agent.params;
            tune(params, is_first, crowd.getQueryExtents()[0] / 2);
            if (has_moved) set_params(crowd, index, params);
            is_first = false;
        }
        for (int type = 0; type < DT_CROWD_MAX_OBSTAVOIDANCE_PARAMS; type++)
            if (is_in_use[type]) tune_avoidance(crowd, type);
    }

private:
    struct Slider {
        bool is_moved = false;
        double value = 0, high = 0;
    };

    pv_logger *pv;
    bool has_moved = false;
    std::array<Slider, 11> sliders;

    static bool is_change(double value, double wish) { return wish < value || wish > value; } /* which NaN is not */

    /* The first agent gives each slider its value. `widest` is the crowd's maxAgentRadius. */
    void tune(dtCrowdAgentParams &params, bool is_first, double widest) {
        Slider *next = sliders.data();
        const auto keep = [&](Slider &slider, double value, double wish) {
            if (is_change(value, wish)) slider.value = wish, slider.is_moved = has_moved = true;
        };
        const auto number = [&](const char *name, decltype(params.radius) &field, double low, double high) {
            Slider &slider = *next++;
            if (is_first) {
                const double value = slider.is_moved ? slider.value : plain(field);
                if (!slider.is_moved && high > slider.high) slider.high = plain(float(high));
                keep(slider, value, pv_parameter(pv, name, value, low, value > slider.high ? value : slider.high));
            }
            if (slider.is_moved) field = static_cast<decltype(params.radius)>(slider.value);
        };
        const auto flag = [&](const char *name, int bit) {
            Slider &slider = *next++;
            const bool value = slider.is_moved ? slider.value != 0 : (params.updateFlags & bit) != 0;
            if (is_first) keep(slider, value, pv_parameter_bool(pv, name, value));
            const int flags = slider.value != 0 ? params.updateFlags | bit : params.updateFlags & ~bit;
            if (slider.is_moved) params.updateFlags = static_cast<decltype(params.updateFlags)>(flags);
        };
        const double radius = plain(widest), least = plain(float(radius / 20));
        number("radius", params.radius, least, radius);
        number("maxSpeed", params.maxSpeed, least, params.maxSpeed > radius ? 4 * params.maxSpeed : 4 * radius);
        number("maxAcceleration", params.maxAcceleration, 0, 8 * params.maxAcceleration);
        number("collisionQueryRange", params.collisionQueryRange, least, 32 * radius);
        number("pathOptimizationRange", params.pathOptimizationRange, least, 128 * radius);
        number("separationWeight", params.separationWeight, 0, 20);
        flag("DT_CROWD_ANTICIPATE_TURNS", DT_CROWD_ANTICIPATE_TURNS);
        flag("DT_CROWD_OBSTACLE_AVOIDANCE", DT_CROWD_OBSTACLE_AVOIDANCE);
        flag("DT_CROWD_SEPARATION", DT_CROWD_SEPARATION);
        flag("DT_CROWD_OPTIMIZE_VIS", DT_CROWD_OPTIMIZE_VIS);
        flag("DT_CROWD_OPTIMIZE_TOPO", DT_CROWD_OPTIMIZE_TOPO);
    }

    void tune_avoidance(dtCrowd &crowd, int type) {
        dtObstacleAvoidanceParams params = *crowd.getObstacleAvoidanceParams(type);
        const std::string prefix = "avoidance" + std::to_string(type) + ".";
        bool has_changed = false;
        const auto number = [&](const char *name, decltype(params.velBias) &field, double low, double high) {
            const double value = plain(field), wish = pv_parameter(pv, (prefix + name).c_str(), value, low, high);
            if (is_change(value, wish)) field = static_cast<decltype(params.velBias)>(wish), has_changed = true;
        };
        const auto count = [&](const char *name, unsigned char &field, int high) {
            const int wish = pv_parameter_int(pv, (prefix + name).c_str(), field, 1, high);
            if (wish != field) field = static_cast<unsigned char>(wish), has_changed = true;
        };
        number("velBias", params.velBias, 0, 1);
        number("weightDesVel", params.weightDesVel, 0, 10);
        number("weightCurVel", params.weightCurVel, 0, 10);
        number("weightSide", params.weightSide, 0, 10);
        number("weightToi", params.weightToi, 0, 10);
        number("horizTime", params.horizTime, 0.1, 10);
        count("adaptiveDivs", params.adaptiveDivs, DT_MAX_PATTERN_DIVS);
        count("adaptiveRings", params.adaptiveRings, DT_MAX_PATTERN_RINGS);
        count("adaptiveDepth", params.adaptiveDepth, 10);
        if (has_changed) crowd.setObstacleAvoidanceParams(type, &params);
    }
};

/* Sends an agent to the place on the mesh that is nearest to a click. False if there is none near. */
inline bool give_order(dtCrowd &crowd, int index, const pv_command &order, const dtNavMeshQuery &query) {
    const dtCrowdAgent &agent = *crowd.getAgent(index);
    const Vector click = from_world(order.x, order.y, order.has_height ? order.height : agent.npos[1]);
    const Real reach = 8 * agent.params.radius, height = agent.params.height * (order.has_height ? 1 : 100);
    const Vector extents = {{reach, height, reach}};
    Vector nearest = click;
    dtPolyRef polygon = 0;
    query.findNearestPoly(click.data(), extents.data(), crowd.getFilter(filter_of(agent)), &polygon, nearest.data());
    return polygon && crowd.requestMoveTarget(index, polygon, nearest.data());
}

inline std::string header_for(const CrowdOptions &options) {
    std::string header = AXES;
    header += ",'collision':'soft','setting_names':{'speed':'maxSpeed','acceleration':'maxAcceleration',"
              "'avoidance':'DT_CROWD_OBSTACLE_AVOIDANCE','agent_radius':'walkableRadius','target':'requestMoveTarget'}";
    if (options.length_unit) header += std::string(",'length_unit':'") + options.length_unit + "'";
    if (options.header && *options.header) header += std::string(",") + options.header;
    return header;
}

} // namespace detail

/* ---- The watcher ---- */

struct CrowdWatcher::Parts {
    Parts(pv_logger *logger, const CrowdOptions &given) : pv(logger), options(given), ground(logger), sliders(logger) {}

    pv_logger *pv;
    CrowdOptions options; /* whose strings are not used after the logger is open */
    detail::Ground ground;
    detail::Sliders sliders;
    std::vector<detail::Agent> slots;
    double clock = 0;
    bool has_begun = false, has_looked = false;

    template <class Visit> void each_agent(dtCrowd &crowd, Visit visit) {
        for (size_t i = 0; i < slots.size(); i++)
            if (slots[i].is_there) visit(slots[i], *crowd.getAgent(int(i)));
    }

    /* All removals come first, because one of the game's own ids may have moved to another slot. */
    void find_agents(dtCrowd &crowd) {
        const int count = crowd.getAgentCount();
        bool has_removed = false;
        for (int index = 0; index < int(slots.size()); index++) {
            detail::Agent &known = slots[size_t(index)];
            if (!known.is_there) continue;
            const dtCrowdAgent *agent = index < count ? crowd.getAgent(index) : nullptr;
            const bool is_same = agent && agent->active && known.is_same(*agent);
            if (is_same && known.id == detail::id_of(options, *agent, index)) continue;
            pv_remove(pv, known.id);
            known.is_there = false, has_removed = true;
        }
        slots.resize(size_t(count));
        for (int index = 0; index < count; index++) {
            const dtCrowdAgent &agent = *crowd.getAgent(index);
            detail::Agent &known = slots[size_t(index)];
            if (!agent.active) continue;
            if (has_removed) known.forget_neighbours();
            if (!known.is_there) known.spawn(pv, options, agent, index);
        }
    }

    void obey(dtCrowd &crowd) {
        pv_command command;
        while (pv_poll(pv, &command)) {
            if (command.kind == PV_RESTART) pv_event(pv, "note", "'text':%s", "The kit cannot restart your game.");
            for (size_t i = 0; command.kind == PV_ORDER && i < slots.size(); i++) {
                if (!slots[i].is_there || slots[i].id != command.unit) continue;
                if (!detail::give_order(crowd, int(i), command, ground.query()))
                    pv_unit(pv, command.unit, "note", "'on':'order','text':%s", "there is no mesh near that place");
            }
        }
        sliders.apply(crowd);
    }

    void look(dtCrowd &crowd) {
        ground.log_changes();
        find_agents(crowd);
        if (options.port) obey(crowd);
        each_agent(crowd, [&](detail::Agent &known, const dtCrowdAgent &agent) { known.before_update(agent, ground); });
        if (!has_begun) log_frame(crowd);
        has_begun = has_looked = true;
    }

    void log_frame(dtCrowd &crowd) {
        each_agent(crowd, [&](detail::Agent &known, const dtCrowdAgent &agent) {
            known.log_state(agent);
            known.log_neighbours(agent, slots);
            known.log_row(agent);
        });
        pv_frame(pv, detail::rounded(clock, 1e6));
    }
};

CrowdWatcher::CrowdWatcher(const CrowdOptions &options) {
    const std::string header = detail::header_for(options);
    pv_options with_header = options;
    with_header.header = header.c_str();
    if ((pv = pv_open(&with_header)) != nullptr) parts = new Parts(pv, options);
}

CrowdWatcher::~CrowdWatcher() {
    delete parts;
    pv_close(pv);
}

bool CrowdWatcher::before_update(dtCrowd &crowd) {
    if (!parts || !parts->ground.attach(crowd)) return true;
    parts->look(crowd);
    return pv_may_tick(pv) != 0;
}

void CrowdWatcher::after_update(dtCrowd &crowd, double dt) {
    if (!parts || !parts->ground.attach(crowd)) return;
    if (parts->has_looked) parts->find_agents(crowd);
    else parts->look(crowd);
    parts->has_looked = false;
    parts->each_agent(crowd, [&](detail::Agent &known, const dtCrowdAgent &agent) {
        known.after_update(agent, dt, parts->ground);
    });
    parts->clock += parts->options.tick_rate > 0 ? 1 : dt > 0 ? detail::plain(dt) : 0;
    parts->log_frame(crowd);
}

} // namespace pathviz
#endif
