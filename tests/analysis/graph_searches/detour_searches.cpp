// Prints a trace of real Detour searches, node by node, on a level with pillars, a ramp and a bridge.
//
//     detour_searches COUNT [flat] [tiled] [mud] [road] [link] [cm] [sliced] [any-angle] [rounded]
//
// A sliced search is run one iteration at a time. findPath cannot be, so it is watched from inside its open list.

#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <DetourNode.h>
#include <Recast.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <set>
#include <string>
#include <vector>

static std::set<std::string> options;
static bool has(const char *option) { return options.count(option); }
static float metre = 1;
static const float SIDE = 36, CELL = 0.25f;
static const unsigned char PLAIN = 1, SPECIAL = 2;
static std::vector<float> corners;

static std::string number(float value) {
    char text[32];
    snprintf(text, sizeof text, has("rounded") ? "%.2f" : "%g", value);
    return text;
}

static std::string point(const float *p) { return "[" + number(p[0]) + "," + number(p[1]) + "," + number(p[2]) + "]"; }

static void slab(float left, float top, float right, float bottom, float height, float right_height) {
    for (float value : {left, height, top, left, height, bottom, right, right_height, bottom,
                        left, height, top, right, right_height, bottom, right, right_height, top})
        corners.push_back(value * metre);
}

static void mark(rcCompactHeightfield &field, float x, float z, float width, float depth, unsigned char area) {
    rcContext context;
    float low[] = {x * metre, -metre, z * metre}, high[] = {(x + width) * metre, metre, (z + depth) * metre};
    rcMarkBoxArea(&context, low, high, area, field);
}

static void add_tile(dtNavMesh &mesh, int column, int row, int cells) {
    rcContext context;
    const int border = 5, triangles = corners.size() / 9, size = cells + 2 * border;
    const float cell = CELL * metre, rise = 0.1f * metre;
    float low[] = {(column * cells - border) * cell, -metre, (row * cells - border) * cell};
    float high[] = {low[0] + size * cell, 9 * metre, low[2] + size * cell};
    std::vector<unsigned char> areas(triangles, PLAIN);
    rcHeightfield *solid = rcAllocHeightfield();
    rcCompactHeightfield *field = rcAllocCompactHeightfield();
    rcContourSet *contours = rcAllocContourSet();
    rcPolyMesh *polygons = rcAllocPolyMesh();
    rcCreateHeightfield(&context, *solid, size, size, low, high, cell, rise);
    rcRasterizeTriangles(&context, corners.data(), areas.data(), triangles, *solid, 4);
    rcFilterWalkableLowHeightSpans(&context, 18, *solid);
    rcBuildCompactHeightfield(&context, 18, 4, *solid, *field);
    for (int i = 0; i < 14; i++) mark(*field, 2 + i * 11 % 31, 9 + i * 7 % 24, 1 + i % 3, 1 + i % 2, RC_NULL_AREA);
    rcErodeWalkableArea(&context, 2, *field);
    if (has("mud") || has("road")) mark(*field, 8, 22, 20, 7, SPECIAL);
    rcBuildDistanceField(&context, *field);
    rcBuildRegions(&context, *field, border, 8, 20);
    rcBuildContours(&context, *field, 1.3f, 48, *contours);
    rcBuildPolyMesh(&context, *contours, 6, *polygons);
    std::fill_n(polygons->flags, polygons->npolys, 1);

    dtNavMeshCreateParams tile = {};
    tile.verts = polygons->verts, tile.vertCount = polygons->nverts, tile.nvp = polygons->nvp;
    tile.polys = polygons->polys, tile.polyCount = polygons->npolys;
    tile.polyAreas = polygons->areas, tile.polyFlags = polygons->flags;
    tile.walkableHeight = 1.8f * metre, tile.walkableRadius = 0.5f * metre, tile.walkableClimb = 0.4f * metre;
    tile.tileX = column, tile.tileY = row, tile.cs = cell, tile.ch = rise, tile.buildBvTree = true;
    dtVcopy(tile.bmin, polygons->bmin), dtVcopy(tile.bmax, polygons->bmax);
    const float drop[] = {20 * metre, 3.1f * metre, 31 * metre, 16 * metre, 0.1f * metre, 34 * metre}, reach = metre;
    const unsigned char is_two_way = 1;
    const unsigned short flags = 1;
    if (has("link")) {
        tile.offMeshConVerts = drop, tile.offMeshConRad = &reach, tile.offMeshConDir = &is_two_way;
        tile.offMeshConAreas = &PLAIN, tile.offMeshConFlags = &flags, tile.offMeshConCount = 1;
    }
    unsigned char *data;
    int bytes;
    if (dtCreateNavMeshData(&tile, &data, &bytes)) mesh.addTile(data, bytes, DT_TILE_FREE_DATA, 0, nullptr);
}

static void append(std::string &list, const std::string &item) { list += (list.empty() ? "" : ",") + item; }

static void print_mesh(const dtNavMesh &mesh, float special_cost) {
    std::string outlines, ids, areas, links;
    for (int i = 0; i < mesh.getMaxTiles(); i++) {
        const dtMeshTile *tile = mesh.getTile(i);
        for (int j = 0; tile->header && j < tile->header->polyCount; j++) {
            const dtPoly &polygon = tile->polys[j];
            auto corner = [&](int k) { return point(tile->verts + 3 * polygon.verts[k]); };
            if (polygon.getType() == DT_POLYTYPE_OFFMESH_CONNECTION) {
                append(links, "{\"from\":" + corner(0) + ",\"to\":" + corner(1) + "}");
                continue;
            }
            std::string outline;
            for (int k = 0; k < polygon.vertCount; k++) append(outline, corner(k));
            append(outlines, "[" + outline + "]");
            append(ids, std::to_string(mesh.getPolyRefBase(tile) | j));
            append(areas, std::to_string(polygon.getArea()));
        }
    }
    printf(R"({"e":"navmesh","agent_radius":%g,"polygons":[%s],"ids":[%s],"areas":[%s],"area_costs":{"2":%g},"links":[%s]})"
           "\n", 0.5 * metre, outlines.c_str(), ids.c_str(), areas.c_str(), special_cost, links.c_str());
}

static dtNodePool *pool;
static std::vector<float> totals;  // of the pool's nodes, when they were last printed
static bool is_watching_open_list;

static void print_node(const char *act, const dtNode *node) {
    std::string parent = node->pidx ? std::to_string(pool->getNodeAtIdx(node->pidx)->id) : "null";
    printf(R"({"e":"node","act":"%s","node":%u,"at":%s,"parent":%s,"g":%s,"f":%s})" "\n", act, node->id,
           point(node->pos).c_str(), parent.c_str(), number(node->cost).c_str(), number(node->total).c_str());
}

static void print_reached_nodes() {
    totals.resize(pool->getNodeCount(), -1);
    for (size_t i = 0; i < totals.size(); i++) {
        const dtNode *node = pool->getNodeAtIdx(i + 1);
        if (node->flags && node->total != totals[i]) print_node("reach", node);
        totals[i] = node->total;
    }
}

static const dtNode *last_popped;

// This replaces the library's own function, which is called whenever the cheapest node leaves the open list.
void dtNodeQueue::trickleDown(int place, dtNode *node) {
    last_popped = m_heap[0];
    if (is_watching_open_list) print_reached_nodes(), print_node("expand", last_popped);
    for (int child; (child = 2 * place + 1) < m_size; place = child) {
        child += child + 1 < m_size && m_heap[child + 1]->total < m_heap[child]->total;
        if (node->total <= m_heap[child]->total) break;
        m_heap[place] = m_heap[child];
    }
    m_heap[place] = node;
}

static std::mt19937 generator(1);
static float random_share() { return (generator() >> 8) / 16777216.0f; }

static void search(dtNavMeshQuery &query, const dtQueryFilter &filter, int second) {
    dtPolyRef first, last, path[512];
    float start[3], goal[3];
    int length;
    do {
        query.findRandomPoint(&filter, random_share, &first, start);
        query.findRandomPoint(&filter, random_share, &last, goal);
    } while (first == last);
    printf(R"({"e":"search","t":%d,"from":%s,"to":%s})" "\n", second, point(start).c_str(), point(goal).c_str());
    totals.clear();
    if (is_watching_open_list) {
        query.findPath(first, last, start, goal, &filter, path, &length, 512);
    } else {
        auto status = query.initSlicedFindPath(first, last, start, goal, &filter, has("any-angle") ? DT_FINDPATH_ANY_ANGLE : 0);
        while (dtStatusInProgress(status)) {
            print_reached_nodes();
            status = query.updateSlicedFindPath(1, nullptr);
            print_node("expand", last_popped);
        }
    }
    if (last_popped->id == last) print_node("end", last_popped);
    else puts(R"({"e":"node","act":"fail"})");
}

int main(int count, char **words) {
    options = {words + 2, words + count};
    metre = has("cm") ? 100 : 1;
    is_watching_open_list = !has("sliced") && !has("any-angle");
    slab(0, 0, SIDE, SIDE, 0, 0);
    if (!has("flat")) slab(4, 2, 16, 6, 0, 3), slab(16, 2, 22, 33, 3, 3);

    const int across = has("tiled") ? 4 : 1, cells = SIDE / CELL / across;
    dtNavMeshParams grid = {{0, 0, 0}, cells * CELL * metre, cells * CELL * metre, across * across, 1024};
    dtNavMesh mesh;
    mesh.init(&grid);
    for (int i = 0; i < across * across; i++) add_tile(mesh, i % across, i / across, cells);

    dtNavMeshQuery query;
    dtQueryFilter filter;
    query.init(&mesh, 2048);
    pool = query.getNodePool();
    filter.setAreaCost(SPECIAL, has("road") ? 0.3f : 4);
    printf(R"({"pathviz_trace":1,"engine":"Detour","plane":"xz","length_unit":"%s"})" "\n", has("cm") ? "cm" : "m");
    print_mesh(mesh, filter.getAreaCost(SPECIAL));
    for (int i = 0; i < atoi(words[1]); i++) search(query, filter, i);
}
