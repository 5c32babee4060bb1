// A flat field in a dtTileCache, which rebuilds the navmesh's tiles as obstacles come and go.
#pragma once

#include <DetourTileCache.h>
#include <DetourTileCacheBuilder.h>

#include <algorithm>
#include <cstring>

#include "level.h"

class CachedField : dtTileCacheCompressor, dtTileCacheMeshProcess {
public:
    dtNavMesh mesh;
    dtTileCache cache;

    CachedField(int columns, int rows, int side = 32) {
        const dtTileCacheParams of_cache = {{0, 0, 0}, CELL, CELL_HEIGHT, side, side, HEIGHT, RADIUS, CLIMB, 1.3f,
                                            columns * rows, 8};
        const dtNavMeshParams of_mesh = {{0, 0, 0}, side * CELL, side * CELL, columns * rows, 128};
        require(dtStatusSucceed(cache.init(&of_cache, &memory, this, this)), "make a tile cache");
        require(dtStatusSucceed(mesh.init(&of_mesh)), "make a navmesh");
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) add_layer(column, row, side);
        }
    }

    void rebuild() {
        for (bool is_done = false; !is_done;) cache.update(0, &mesh, &is_done);
    }

private:
    dtTileCacheAlloc memory;

    void add_layer(int column, int row, int side) {
        const unsigned char size = side, last = side - 1;
        const float width = side * CELL;
        dtTileCacheLayerHeader header = {DT_TILECACHE_MAGIC, DT_TILECACHE_VERSION, column, row, 0,
                                         {column * width, 0, row * width}, {(column + 1) * width, 1, (row + 1) * width},
                                         0, 0, size, size, 0, last, 0, last};
        std::vector<unsigned char> heights(side * side), areas(side * side, DT_TILECACHE_WALKABLE_AREA), joins;
        for (int z = 0; z < side; z++) {
            for (int x = 0; x < side; x++) {
                const int portals = (x == 0) | (z == last) << 1 | (x == last) << 2 | (z == 0) << 3;
                joins.push_back(portals << 4 | (15 & ~portals));
            }
        }
        unsigned char* bytes;
        int count;
        dtBuildTileCacheLayer(this, &header, heights.data(), areas.data(), joins.data(), &bytes, &count);
        cache.addTile(bytes, count, DT_COMPRESSEDTILE_FREE_DATA, nullptr);
        require(dtStatusSucceed(cache.buildNavMeshTilesAt(column, row, &mesh)), "build a tile");
    }

    int maxCompressedSize(const int size) override { return size; }

    dtStatus compress(const unsigned char* from, const int size, unsigned char* to, const int, int* count) override {
        std::memcpy(to, from, *count = size);
        return DT_SUCCESS;
    }

    dtStatus decompress(const unsigned char* from, const int size, unsigned char* to, const int room,
                        int* count) override {
        return compress(from, std::min(size, room), to, room, count);
    }

    void process(dtNavMeshCreateParams* tile, unsigned char*, unsigned short* flags) override {
        std::fill_n(flags, tile->polyCount, 1);
    }
};
