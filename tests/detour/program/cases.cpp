// Does the things to a crowd that the kit has to notice. It prints a hash of the agents' motion.
//
//     cases NAME FILE [PORT]

#include <unistd.h>

#include <csignal>
#include <map>
#include <string>

#define PATHVIZ_IMPLEMENTATION
#include "game.h"
#include "tile_cache.h"

const unsigned short WALK = 1, LOCKED = 2;
const Rectangle DOOR = {-0.4f, -1.6f, 0.4f, 1.6f};

void start_field(Game& game) {
    game.level.floor({-16, -12, 16, 12});
    game.start();
}

// A wall has a door in its middle, whose polygons are mud so that they can be told apart.
void start_with_door(Game& game, float south_end) {
    game.level.tile_cells = 32;
    game.level.floor({-16, -12, 16, 12});
    game.level.wall({-0.4f, -12, 0.4f, DOOR.north});
    game.level.wall({-0.4f, DOOR.south, 0.4f, south_end});
    game.level.mud = {DOOR};
    game.start();
}

void flag_mud(Level& level, unsigned short flags) {
    for (const dtMeshTile* tile : level.tiles()) {
        for (int i = 0; i < tile->header->polyCount; i++) {
            if (tile->polys[i].getArea() == MUD) level.mesh.setPolyFlags(level.mesh.getPolyRefBase(tile) + i, flags);
        }
    }
}

// Agents

void come_and_go(Game& game) {
    start_field(game);
    game.play(1);
    game.send({-10, 0, 0}, {10, 0, 0});
    game.send({-10, 0, 2}, {10, 0, 2});
    game.send({-10, 0, 4}, {10, 0, 4});
    game.play(1);
    game.crowd.removeAgent(0);
    game.play(1);
    game.crowd.removeAgent(2);
    game.send({10, 0, -8}, {0, 0, -8});  // takes slot 0, which has been empty
    game.send({10, 0, 8}, {0, 0, 8});    // takes slot 2 within one tick
    game.play(8);
}

void change_settings(Game& game) {
    start_field(game);
    game.send({-14, 0, 0}, {14, 0, 0});
    game.play(1);
    dtCrowdAgentParams parameters = game.usual_parameters();
    parameters.maxSpeed = 7;
    parameters.updateFlags = 0;
    game.crowd.updateAgentParameters(0, &parameters);
    game.play(8);
}

void stop_and_steer(Game& game) {
    const Point south = {0, 0, 1}, still = {0, 0, 0};
    start_field(game);
    for (float z : {-8.0f, -2.0f, 4.0f}) game.send({-14, 0, z}, {14, 0, z});
    game.play(2);
    game.crowd.resetMoveTarget(0);
    game.crowd.requestMoveVelocity(1, still.data());
    game.crowd.requestMoveVelocity(2, south.data());
    game.play(5);
    game.crowd.resetMoveTarget(2);
    game.play(15);
}

void repeat_order(Game& game) {
    start_field(game);
    game.send({-14, 0, 0}, {14, 0, 0});
    game.send({-14, 0, 8}, {14, 0, 8});
    for (int tick = 0; tick < 20; tick++) {
        game.order(0, {14, 0, 0});
        game.play(0.1f);
    }
}

// The way is too long for Detour's quick search, and 20 agents are too many for its queue.
void wait_for_paths(Game& game) {
    game.level.tile_cells = 32;
    game.level.floor({-30, -40, 30, 40});
    for (float x = -20; x < 20; x += 4) game.level.wall({x, -30, x + 0.6f, 30});
    game.start();
    for (float z = -20; z < 20; z += 2) game.send({-26, 0, z}, {26, 0, 1.5f * z});
    game.play(70);
}

// The ground

void lock_door(Game& game) {
    start_with_door(game, 12);
    game.crowd.getEditableFilter(0)->setExcludeFlags(LOCKED);
    game.send({-10, 0, 0}, {10, 0, 0});
    game.play(1);
    flag_mud(game.level, WALK | LOCKED);
    game.play(3);
}

void keep_door_locked(Game& game) {
    lock_door(game);
    game.play(20);
}

void unlock_door(Game& game) {
    lock_door(game);
    flag_mud(game.level, WALK);
    game.play(10);
}

void hand_out_key(Game& game) {
    lock_door(game);
    game.crowd.getEditableFilter(0)->setExcludeFlags(0);
    game.play(10);
}

void send_one_of_each_filter(Game& game) {
    dtCrowdAgentParams parameters = game.usual_parameters();
    parameters.queryFilterType = 1;
    game.send({-8, 0, 0}, {8, 0, 0});
    game.order(game.add({-2, 0, -3}, parameters), {2, 0, -3});
    game.play(30);
}

// Only the agent with the second filter is locked out.
void give_one_a_key(Game& game, float south_end) {
    start_with_door(game, south_end);
    flag_mud(game.level, WALK | LOCKED);
    game.crowd.getEditableFilter(1)->setExcludeFlags(LOCKED);
    send_one_of_each_filter(game);
}

void give_each_its_costs(Game& game) {
    start_with_door(game, 9);
    game.crowd.getEditableFilter(0)->setAreaCost(MUD, 1.25f);
    game.crowd.getEditableFilter(1)->setAreaCost(MUD, 200);
    send_one_of_each_filter(game);
}

// A link leads over a long wall, and only the agent with the first filter may take it.
void bar_link(Game& game) {
    game.level.floor({-16, -12, 16, 12});
    game.level.wall({-0.4f, -12, 0.4f, 9});
    game.level.links = {{{-1.2f, 0, 0}, {1.2f, 0, 0}, true}};
    game.start();
    const dtMeshTile* tile = game.level.tiles()[0];
    game.level.mesh.setPolyFlags(game.level.mesh.getPolyRefBase(tile) + tile->header->offMeshBase, WALK | LOCKED);
    game.crowd.getEditableFilter(1)->setExcludeFlags(LOCKED);
    send_one_of_each_filter(game);
}

void change_costs(Game& game) {
    start_with_door(game, 12);
    for (float cost : {1.0f, 8.0f, 1.0f}) {
        game.crowd.getEditableFilter(0)->setAreaCost(MUD, cost);
        game.play(1);
    }
    Point corner = {-15, 0, -11};
    game.level.mesh.setPolyArea(game.snap(corner), 7);
    game.play(1);
}

void remove_goals_tile(Game& game) {
    start_with_door(game, 12);
    game.send({-14, 0, 0}, {13, 0, -9});
    game.play(1);
    game.level.mesh.removeTile(game.level.mesh.getTileRefAt(4, 0, 0), nullptr, nullptr);
    game.play(1);
    game.crowd.requestMoveVelocity(game.add({-14, 0, 8}, game.usual_parameters()), Point().data());
    game.play(1);
}

void load_another_level(Game& game) {
    start_with_door(game, 12);
    game.send({-8, 0, 0}, {-4, 0, 0});
    game.play(3);
    static Level next;
    next.floor({100, 100, 110, 110});
    next.bake();
    require(game.crowd.init(4, RADIUS, &next.mesh), "make a crowd");
    game.send({102, 0, 102}, {108, 0, 108});
    game.play(5);
}

void place_obstacle(Game& game) {
    static CachedField field(4, 4);
    const Point middle = {12.8f, -1, 12.8f};
    dtObstacleRef obstacle = 0;
    require(game.crowd.init(4, RADIUS, &field.mesh), "make a crowd");
    game.send({2, 0, 12.8f}, {24, 0, 12.8f});
    game.play(1);
    field.cache.addObstacle(middle.data(), 3, 4, &obstacle);
    field.rebuild();
    game.play(9);
    field.cache.removeObstacle(obstacle);
    field.rebuild();
    game.order(0, {2, 0, 12.8f});
    game.play(9);
}

// The mesh has too many polygons to compare in one tick. The agent's tile and the last one both get another area.
void change_large_mesh(Game& game) {
    static CachedField field(128, 80, 4);
    require(game.crowd.init(4, RADIUS, &field.mesh), "make a crowd");
    game.add({0.4f, 0, 0.4f}, game.usual_parameters());
    game.play(0.1f);
    field.mesh.setPolyArea(game.crowd.getAgent(0)->corridor.getFirstPoly(), 7);
    field.mesh.setPolyArea(field.mesh.getPolyRefBase(field.mesh.getTileAt(127, 79, 0)), 7);
    game.play(1);
}

// Ways to run

void play_for_viewer(Game& game) {
    start_with_door(game, 12);
    game.add({-10, 0, 0}, game.usual_parameters());
    game.add({-10, 0, 6}, game.usual_parameters());
    game.after_tick = [] { usleep(5000); };
    game.play(6000);
}

void be_killed(Game& game) {
    start_with_door(game, 12);
    game.send({-14, 0, 0}, {14, 0, 0});
    game.send({-14, 0, 2}, {14, 0, 2});
    game.play(7.5f);
    std::raise(SIGKILL);
}

const std::map<std::string, void (*)(Game&)> CASES = {
    {"come-and-go", come_and_go},
    {"own-ids", come_and_go},
    {"settings", change_settings},
    {"stop-and-steer", stop_and_steer},
    {"repeated-order", repeat_order},
    {"queued-searches", wait_for_paths},
    {"locked", keep_door_locked},
    {"unlocked", unlock_door},
    {"key", hand_out_key},
    {"two-filters", [](Game& game) { give_one_a_key(game, 9); }},
    {"two-filters-shut", [](Game& game) { give_one_a_key(game, 12); }},
    {"own-costs", give_each_its_costs},
    {"barred-link", bar_link},
    {"costs", change_costs},
    {"lost-target", remove_goals_tile},
    {"another-level", load_another_level},
    {"obstacle", place_obstacle},
    {"large-mesh", change_large_mesh},
    {"live", play_for_viewer},
    {"killed", be_killed},
};

int main(int count, char** words) {
    require(count > 2 && CASES.count(words[1]), "find that case");
    const std::string name = words[1];
    pathviz::CrowdOptions options = to_file(words[2]);
    if (count > 3) options.port = std::stoi(words[3]);
    if (name == "killed") {
        std::swap(options.file, options.crash_file);
        options.crash_seconds = 2;
    } else if (name == "own-ids") {
        options.tick_rate = TICK_RATE;
        options.goal_range = RANGE;
        options.id_of = [](const dtCrowdAgent&, int index) { return 100 + index; };
        options.keys_of = [](const dtCrowdAgent&, int) { return "'type':'100%s archer'"; };
    }
    Game game(options);
    CASES.at(name)(game);
    std::printf("%llx\n", game.motion_hash);
}
