// Plays a scene with DetourCrowd, and writes its trace. ../truth.json says what happens in each.
//
//     scenes NAME FILE [--keep-targets | --mesh FILE]
//
// With --keep-targets, the game never stops an agent that has arrived. It prints a hash of the agents' motion.

#include <map>
#include <string>

#define PATHVIZ_IMPLEMENTATION
#include "game.h"

const float PI = 3.14159265f, STOREY = 3.5f;

// Levels

// A bridge runs from west to east over open ground, with a ramp at each end.
void build_bridge(Level& level) {
    level.floor({-22, -12, 22, 12});
    level.ramp({-16, -2.5f, -6, 2.5f}, 0, STOREY);
    level.floor({-6, -2.5f, 6, 2.5f}, STOREY);
    level.ramp({6, -2.5f, 16, 2.5f}, STOREY, 0);
}

Point on_spiral(float turns, float radius) {
    return {radius * std::cos(2 * PI * turns), STOREY * turns, radius * std::sin(2 * PI * turns)};
}

// A ramp winds twice round a well. A landing lies to the east of it on each of three floors.
void build_spiral(Level& level) {
    const int STEPS = 32;   // in one turn
    level.tile_cells = 32;  // in one piece, Recast gives a polygon the heights of the floor below it
    for (int step = 0; step < 2 * STEPS; step++) {
        const float from = float(step) / STEPS, to = float(step + 1) / STEPS;
        level.slope(on_spiral(from, 4), on_spiral(from, 8), on_spiral(to, 8), on_spiral(to, 4));
    }
    for (int storey = 0; storey < 3; storey++) level.floor({4, -2, 18, 2}, STOREY * storey);
}

Point on_hills(float x, float z) { return {x, 1.5f * std::sin(x / 3) * std::cos(z / 4), z}; }

// A terrace stands in the east, 3.5 m above ground that goes on beneath it.
void build_terrace(Level& level) {
    level.floor({-12, -10, 14, 10});
    level.floor({4, -8, 14, 8}, STOREY);
}

// A wall runs from north to south, with a door in its middle.
void build_wall_with_door(Level& level, float door_width, float south_end = 12) {
    level.floor({-16, -12, 16, 12});
    level.wall({-0.4f, -12, 0.4f, -door_width / 2});
    level.wall({-0.4f, door_width / 2, 0.4f, south_end});
}

// A wall 0.2 m thick runs from the north side towards the south.
void build_thin_wall(Level& level, float south_end) {
    level.floor({-10, -10, 10, 10});
    level.wall({0.01f, -10, 0.19f, south_end});
}

// Floors

void cross_bridge(Game& game) {
    build_bridge(game.level);
    game.start();
    for (float lane : {-1.2f, 0.0f, 1.2f}) {
        game.send({-5, STOREY, lane}, {20, 0, 3 * lane});
        game.send({lane, 0, -5}, {lane, 0, 9});
    }
    game.send({-20, 0, 0}, {0, STOREY, 0});
    game.send({0, 0, -10}, {0, 0, 0});  // ends right beneath the one before
    game.send({4, 0, 0}, {4, STOREY, 0});
    game.play(30);
}

void cross_tiled_bridge(Game& game) {
    game.level.tile_cells = 32;
    cross_bridge(game);
}

void climb_spiral(Game& game) {
    build_spiral(game.level);
    game.start();
    game.send({16, 0, 0}, {16, 2 * STOREY, 0});
    game.send({14, 2 * STOREY, 1}, {14, 0, 1});
    game.send({12, 0, -1}, {12, STOREY, -1});
    game.send({16, STOREY, 0}, {12, 2 * STOREY, -1});
    game.play(45);
}

void walk_over_hills(Game& game) {
    for (float x = -20; x < 20; x++) {
        for (float z = -16; z < 16; z++) {
            game.level.slope(on_hills(x, z), on_hills(x, z + 1), on_hills(x + 1, z + 1), on_hills(x + 1, z));
        }
    }
    game.start();
    for (float z = -12; z <= 12; z += 4) game.send(on_hills(-18, z), on_hills(14, -z));
    game.play(25);
}

// Links

void jump_gap(Game& game) {
    game.level.floor({-14, -6, -2, 6});
    game.level.floor({2, -6, 14, 6}, 1);
    game.level.links = {{{-2.6f, 0, 0}, {2.6f, 1, 0}, true}};
    game.start();
    game.send({-8, 0, 4}, {11, 1, 4});
    game.send({13, 1, -5}, {-11, 0, -4});
    game.play(20);
}

void climb_ladder(Game& game) {
    build_terrace(game.level);
    game.level.links = {{{5, 0, 0}, {5, STOREY, 0}, true}};
    game.start();
    game.send({-10, 0, 0}, {12, STOREY, 5});
    game.send({10, STOREY, -5}, {10, 0, -5});
    game.play(20);
}

void drop_down(Game& game) {
    build_terrace(game.level);
    game.level.links = {{{4.6f, STOREY, 0}, {3, 0, 0}, false}};
    game.start();
    game.send({12, STOREY, 5}, {-8, 0, 5});
    game.play(10);
}

void drop_and_fail_to_climb(Game& game) {
    drop_down(game);
    game.send({-8, 0, -5}, {10, STOREY, -5});
    game.play(25);
}

// Ground that changes or costs more

void shut_door(Game& game, float wall_end) {
    const Rectangle door = {-0.4f, -1.6f, 0.4f, 1.6f};
    game.level.tile_cells = 32;
    build_wall_with_door(game.level, 3, wall_end);
    game.start();
    game.send({-3, 0, 0}, {12, 0, -6});  // is through in time
    game.send({-14, 0, -2}, {6, 0, -2});
    game.send({-14, 0, 2}, {6, 0, 2});
    game.play(2.5f);
    game.swing(door);
    game.play(25);
    if (wall_end == 12) return;
    game.swing(door);
    game.order(1, {-6, 0, -2});
    game.order(2, {-9, 0, 2});
    game.play(12);
}

void shut_and_open_door(Game& game) { shut_door(game, 9); }

void shut_only_door(Game& game) { shut_door(game, 12); }

void walk_round_mud(Game& game) {
    game.level.floor({-10, -20, 10, 20});
    game.level.mud = {{-2, -20, 2, 14}};
    game.start();
    game.send({-5, 0, -12}, {5, 0, -12});
    game.send({-5, 0, 18}, {8, 0, 18});
}

void avoid_costly_mud(Game& game) {
    walk_round_mud(game);
    game.crowd.getEditableFilter(0)->setAreaCost(MUD, 40);
    game.play(30);
}

// The game finds the path itself, with a filter that is not the crowd's.
void avoid_harmless_mud(Game& game) {
    dtQueryFilter wrong;
    wrong.setAreaCost(MUD, 40);
    walk_round_mud(game);
    game.plan(0, wrong);
    game.play(30);
}

// Goals that are near, but out of reach

void aim_at_crate(Game& game) {
    game.level.floor({-10, -10, 10, 10});
    game.level.crate({2, -1, 4, 1});
    game.start();
    game.send({-8, 0, 0}, {3, WALL_HEIGHT, 0});
    game.send({-8, 0, 4}, {5, 0, 0});
    game.play(25);
}

void aim_at_floor_above(Game& game) {
    build_terrace(game.level);
    game.start();
    game.send({-8, 0, 0}, {9, STOREY, 0});
    game.send({-8, 0, 4}, {9, 0, 4});
    game.send({6, STOREY, -6}, {9, STOREY, 4});
    game.play(25);
}

void aim_behind_wall(Game& game, float wall_end) {
    build_thin_wall(game.level, wall_end);
    game.start();
    game.send({-3, 0, -7}, {0.8f, 0, -7});
    game.send({-8, 0, 0}, {-0.8f, 0, -9});
    game.play(25);
}

void aim_behind_closed_wall(Game& game) { aim_behind_wall(game, 10); }

void aim_behind_open_wall(Game& game) { aim_behind_wall(game, 7); }

// Crowds

// Sends a block of agents across the wall. Those in front go furthest, so that nobody walks through those who stand.
void send_through_door(Game& game, float side, int ranks) {
    for (int rank = 0; rank < ranks; rank++) {
        for (float z = -4.2f; z < 4.3f; z += 1.2f) {
            game.send({side * (4 + 1.2f * rank), 0, z}, {-side * (14 - 2.0f * rank), 0, 2 * z});
        }
    }
}

void jam_at_door(Game& game) {
    build_wall_with_door(game.level, 1.6f);
    game.start();
    send_through_door(game, -1, 4);
    send_through_door(game, 1, 4);
    game.play(60);
}

void queue_at_door(Game& game) {
    build_wall_with_door(game.level, 2.4f);
    game.start();
    send_through_door(game, -1, 3);
    game.play(40);
}

void gather(Game& game) {
    game.level.floor({-16, -12, 16, 12});
    game.start();
    for (int i = 0; i < 30; i++) game.send({-14 + 1.2f * (i / 6), 0, -3 + 1.2f * (i % 6)}, {6, 0, 0});
    game.play(40);
}

void march(Game& game) {
    game.level.tile_cells = 64;
    game.level.floor({-60, -40, 60, 40});
    for (float z = -30; z <= 30; z += 12) game.level.wall({-1, z - 1, 1, z + 1});
    game.start();
    for (int i = 0; i < 300; i++) {
        const float x = -56 + 3.0f * (i / 25), z = -36 + 3.0f * (i % 25);
        game.send({x, 0, z}, {x + 75, 0, z});
    }
    game.play(35);
}

// Agents that the game moves behind Detour's back

void start_beside_wall(Game& game) {
    build_wall_with_door(game.level, 3);
    game.start();
    game.send({-14, 0, -8}, {12, 0, -8});
    game.send({-14, 0, 8}, {12, 0, 8});
    game.play(2);
}

void teleport(Game& game) {
    start_beside_wall(game);
    game.put(0, {-2, 0, -1});
    game.play(15);
}

void drag_through_wall(Game& game) {
    start_beside_wall(game);
    game.drag(0, {3, 0, -8});
    game.put(0, {3, 0, -8});
    game.play(15);
}

void drag_off_mesh(Game& game) {
    start_beside_wall(game);
    game.drag(0, {-7, 0, -14});
    game.drag(0, {-4, 0, -8});
    game.put(0, {-4, 0, -8});
    game.play(15);
}

// The tutorial's level. The ladder to the lookout was not made longer when the lookout was raised.
void guard_lookout(Game& game) {
    const float LOOKOUT = 5.5f;
    game.stops_on_arrival = false;
    build_bridge(game.level);
    game.level.floor({8, -11, 16, -6}, LOOKOUT);
    game.level.links = {{{7, 0, -8.5f}, {8.6f, STOREY, -8.5f}, true}};
    game.start();
    game.send({-20, 0, -1}, {4, STOREY, -1});
    game.send({-20, 0, 1}, {4, STOREY, 1});
    game.send({-2, 0, -10}, {-2, 0, 9});
    game.send({2, 0, 10}, {12, LOOKOUT, -8.5f});
    game.play(20);
}

const std::map<std::string, void (*)(Game&)> SCENES = {
    {"bridge", cross_bridge},
    {"bridge-tiled", cross_tiled_bridge},
    {"spiral", climb_spiral},
    {"hills", walk_over_hills},
    {"jump", jump_gap},
    {"ladder", climb_ladder},
    {"drop", drop_down},
    {"drop-climbed", drop_and_fail_to_climb},
    {"door-reopens", shut_and_open_door},
    {"door-shuts", shut_only_door},
    {"mud", avoid_costly_mud},
    {"needless-detour", avoid_harmless_mud},
    {"crate", aim_at_crate},
    {"floor-above", aim_at_floor_above},
    {"thin-wall-closed", aim_behind_closed_wall},
    {"thin-wall-open", aim_behind_open_wall},
    {"door-jam", jam_at_door},
    {"door-queue", queue_at_door},
    {"gather", gather},
    {"march", march},
    {"teleport", teleport},
    {"through-wall", drag_through_wall},
    {"off-mesh", drag_off_mesh},
    {"lookout", guard_lookout},
};

int main(int count, char** words) {
    require(count > 2 && SCENES.count(words[1]), "find that scene");
    Game game(to_file(words[2]));
    const std::string option = count > 3 ? words[3] : "";
    game.stops_on_arrival = option != "--keep-targets";
    SCENES.at(words[1])(game);
    if (option == "--mesh" && count > 4) game.level.save(words[4]);
    std::printf("%llx\n", game.motion_hash);
}
