// Loads a set of tiles with 32-bit references into the real Detour. It prints each polygon's reference, type and area,
// and the references of those that it leads to.
#include <DetourAlloc.h>
#include <DetourNavMesh.h>

#include <cstdio>

int main(int, char** arguments) {
    struct { int magic, version, tiles; dtNavMeshParams params; } header;
    struct { dtTileRef reference; int size; } entry;
    FILE* file = fopen(arguments[1], "rb");
    dtNavMesh* loaded = dtAllocNavMesh();
    if (!fread(&header, sizeof header, 1, file) || dtStatusFailed(loaded->init(&header.params))) return 1;
    while (fread(&entry, sizeof entry, 1, file)) {
        unsigned char* data = (unsigned char*)dtAlloc(entry.size, DT_ALLOC_PERM);
        if (!fread(data, entry.size, 1, file)) return 1;
        if (dtStatusFailed(loaded->addTile(data, entry.size, DT_TILE_FREE_DATA, entry.reference, 0))) return 1;
    }
    const dtNavMesh* mesh = loaded;
    for (int number = 0; number < mesh->getMaxTiles(); number++) {
        const dtMeshTile* tile = mesh->getTile(number);
        for (int index = 0; tile->header && index < tile->header->polyCount; index++) {
            const dtPoly& polygon = tile->polys[index];
            printf("%u %d %d", mesh->getPolyRefBase(tile) | index, polygon.getType(), polygon.getArea());
            for (unsigned link = polygon.firstLink; link != DT_NULL_LINK; link = tile->links[link].next)
                printf(" %u", tile->links[link].ref);
            printf("\n");
        }
    }
}
