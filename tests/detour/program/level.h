// A level made of boxes and slopes, and its navmesh as Recast bakes it. Lengths are in metres, and y is up.
#pragma once

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

const float RADIUS = 0.4f, HEIGHT = 2.0f, CLIMB = 0.4f;
const float CELL = 0.2f, CELL_HEIGHT = 0.1f;
const float WALL_HEIGHT = 1.5f;  // lower than an agent, so that Recast finds no floor inside a wall
const unsigned char GROUND = 0, MUD = 1;

struct Point {
    float x, y, z;
    const float* data() const { return &x; }
    float* data() { return &x; }
};

struct Rectangle {
    float west, north, east, south;
};

struct Link {
    Point from, to;
    bool is_two_way;
};

inline void require(bool has_worked, const char* what) {
    if (!has_worked) {
        std::fprintf(stderr, "cannot %s\n", what);
        std::exit(2);
    }
}

class Level {
public:
    int tile_cells = 0;          // the side of a tile, or 0 for a mesh in one piece
    std::vector<Rectangle> mud;
    std::vector<Rectangle> shut;  // closed doors, which may change between bakes
    std::vector<Link> links;
    dtNavMesh mesh;

    void slope(Point a, Point b, Point c, Point d, unsigned char area = RC_WALKABLE_AREA) {
        corners.insert(corners.end(), {a, b, c, a, c, d});
        areas.insert(areas.end(), {area, area});
    }

    void floor(Rectangle r, float y = 0) { ramp(r, y, y); }

    void ramp(Rectangle r, float west_y, float east_y, unsigned char area = RC_WALKABLE_AREA) {
        slope({r.west, west_y, r.north}, {r.west, west_y, r.south}, {r.east, east_y, r.south},
              {r.east, east_y, r.north}, area);
    }

    void wall(Rectangle r) { ramp(r, WALL_HEIGHT, WALL_HEIGHT, RC_NULL_AREA); }

    void crate(Rectangle r) { floor(r, WALL_HEIGHT); }

    void bake() {
        rcCalcBounds(corners[0].data(), int(corners.size()), low.data(), high.data());
        high.y += HEIGHT;
        int width, depth;
        rcCalcGridSize(low.data(), high.data(), CELL, &width, &depth);
        side = tile_cells ? tile_cells : rcMax(width, depth);
        columns = (width + side - 1) / side;
        rows = (depth + side - 1) / side;
        const dtNavMeshParams parameters = {{low.x, low.y, low.z}, side * CELL, side * CELL, columns * rows, 4096};
        require(dtStatusSucceed(mesh.init(&parameters)), "make a navmesh");
        bake_again({low.x, low.z, high.x, high.z});
    }

    // Replaces the tiles that touch a rectangle, and returns the new ones.
    std::vector<const dtMeshTile*> bake_again(Rectangle r) {
        const Point first = {r.west - 2 * RADIUS, 0, r.north - 2 * RADIUS};
        const Point last = {r.east + 2 * RADIUS, 0, r.south + 2 * RADIUS};
        int west, north, east, south;
        mesh.calcTileLoc(first.data(), &west, &north);
        mesh.calcTileLoc(last.data(), &east, &south);
        std::vector<const dtMeshTile*> baked;
        for (int row = rcMax(north, 0); row <= rcMin(south, rows - 1); row++) {
            for (int column = rcMax(west, 0); column <= rcMin(east, columns - 1); column++) {
                mesh.removeTile(mesh.getTileRefAt(column, row, 0), nullptr, nullptr);
                bake_tile(column, row);
                if (const dtMeshTile* tile = mesh.getTileAt(column, row, 0)) baked.push_back(tile);
            }
        }
        return baked;
    }

    std::vector<const dtMeshTile*> tiles() const {
        std::vector<const dtMeshTile*> all;
        for (int i = 0; i < mesh.getMaxTiles(); i++) {
            if (mesh.getTile(i)->header) all.push_back(mesh.getTile(i));
        }
        return all;
    }

    // Saves the mesh in the form that RecastDemo does.
    void save(const char* path) const {
        std::FILE* file = std::fopen(path, "wb");
        require(file != nullptr, "write the mesh");
        const int header[] = {'M' << 24 | 'S' << 16 | 'E' << 8 | 'T', 1, int(tiles().size())};
        std::fwrite(header, sizeof header, 1, file);
        std::fwrite(mesh.getParams(), sizeof(dtNavMeshParams), 1, file);
        for (const dtMeshTile* tile : tiles()) {
            const dtTileRef reference = mesh.getTileRef(tile);
            std::fwrite(&reference, sizeof reference, 1, file);
            std::fwrite(&tile->dataSize, sizeof tile->dataSize, 1, file);
            std::fwrite(tile->data, tile->dataSize, 1, file);
        }
        std::fclose(file);
    }

private:
    static const int BORDER = 5;  // cells round a tile that are baked with it, so that it fits its neighbours
    std::vector<Point> corners;   // three for each triangle
    std::vector<unsigned char> areas;
    Point low, high;
    int side, columns, rows;
    rcContext context{false};

    void mark(rcCompactHeightfield& open, Rectangle r, unsigned char area) {
        const Point from = {r.west, low.y - 1, r.north}, to = {r.east, high.y, r.south};
        rcMarkBoxArea(&context, from.data(), to.data(), area, open);
    }

    void find_walkable_cells(int column, int row, rcCompactHeightfield& open) {
        const int height = int(std::lround(HEIGHT / CELL_HEIGHT)), climb = int(std::lround(CLIMB / CELL_HEIGHT));
        const int size = side + 2 * BORDER;
        const Point from = {low.x + (column * side - BORDER) * CELL, low.y, low.z + (row * side - BORDER) * CELL};
        const Point to = {from.x + size * CELL, high.y, from.z + size * CELL};
        rcHeightfield* solid = rcAllocHeightfield();
        require(rcCreateHeightfield(&context, *solid, size, size, from.data(), to.data(), CELL, CELL_HEIGHT), "bake");
        rcRasterizeTriangles(&context, corners[0].data(), areas.data(), int(areas.size()), *solid, climb);
        rcFilterWalkableLowHeightSpans(&context, height, *solid);
        require(rcBuildCompactHeightfield(&context, height, climb, *solid, open), "find the open cells");
        rcFreeHeightField(solid);
        for (Rectangle door : shut) mark(open, door, RC_NULL_AREA);
        require(rcErodeWalkableArea(&context, int(std::lround(RADIUS / CELL)), open), "erode");
        for (Rectangle patch : mud) mark(open, patch, MUD);
    }

    void bake_tile(int column, int row) {
        rcCompactHeightfield* open = rcAllocCompactHeightfield();
        rcContourSet* contours = rcAllocContourSet();
        rcPolyMesh* polygons = rcAllocPolyMesh();
        rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
        find_walkable_cells(column, row, *open);
        // The numbers are those of Recast's own demo.
        require(rcBuildDistanceField(&context, *open) && rcBuildRegions(&context, *open, BORDER, 8, 400) &&
                    rcBuildContours(&context, *open, 1.3f, 60, *contours) &&
                    rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons) &&
                    rcBuildPolyMeshDetail(&context, *polygons, *open, 6 * CELL, CELL_HEIGHT, *detail),
                "make polygons");
        if (polygons->npolys) add_tile(column, row, *polygons, *detail);
        rcFreePolyMeshDetail(detail);
        rcFreePolyMesh(polygons);
        rcFreeContourSet(contours);
        rcFreeCompactHeightfield(open);
    }

    void add_tile(int column, int row, rcPolyMesh& polygons, const rcPolyMeshDetail& detail) {
        for (int i = 0; i < polygons.npolys; i++) {
            polygons.flags[i] = 1;
            if (polygons.areas[i] == RC_WALKABLE_AREA) polygons.areas[i] = GROUND;
        }
        dtNavMeshCreateParams tile = {};
        tile.verts = polygons.verts;
        tile.vertCount = polygons.nverts;
        tile.polys = polygons.polys;
        tile.polyFlags = polygons.flags;
        tile.polyAreas = polygons.areas;
        tile.polyCount = polygons.npolys;
        tile.nvp = polygons.nvp;
        tile.detailMeshes = detail.meshes;
        tile.detailVerts = detail.verts;
        tile.detailVertsCount = detail.nverts;
        tile.detailTris = detail.tris;
        tile.detailTriCount = detail.ntris;
        tile.tileX = column;
        tile.tileY = row;
        rcVcopy(tile.bmin, polygons.bmin);
        rcVcopy(tile.bmax, polygons.bmax);
        tile.walkableHeight = HEIGHT;
        tile.walkableRadius = RADIUS;
        tile.walkableClimb = CLIMB;
        tile.cs = CELL;
        tile.ch = CELL_HEIGHT;
        tile.buildBvTree = true;
        add_with_links(tile);
    }

    void add_with_links(dtNavMeshCreateParams tile) {
        std::vector<Point> ends;
        std::vector<unsigned char> directions, link_areas(links.size(), GROUND);
        const std::vector<float> radii(links.size(), RADIUS);
        const std::vector<unsigned short> flags(links.size(), 1);
        for (const Link& link : links) {
            ends.insert(ends.end(), {link.from, link.to});
            directions.push_back(link.is_two_way ? DT_OFFMESH_CON_BIDIR : 0);
        }
        tile.offMeshConVerts = links.empty() ? nullptr : ends[0].data();
        tile.offMeshConRad = radii.data();
        tile.offMeshConFlags = flags.data();
        tile.offMeshConAreas = link_areas.data();
        tile.offMeshConDir = directions.data();
        tile.offMeshConCount = int(links.size());
        unsigned char* bytes;
        int size;
        require(dtCreateNavMeshData(&tile, &bytes, &size), "pack a tile");
        require(dtStatusSucceed(mesh.addTile(bytes, size, DT_TILE_FREE_DATA, 0, nullptr)), "add a tile");
    }
};
