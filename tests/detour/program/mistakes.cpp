// The usual mistakes, and the stages that can lose an agent's motion, as far as DetourCrowd can be made to show them.
// Each scene has a healthy twin, which differs in one thing.
//
//     mistakes SCENE TRACE [--healthy]
#define PATHVIZ_IMPLEMENTATION
#include <map>
#include <string>

#include "game.h"

const float SECONDS = 25;

int send(Game& game, Point from, Point to, const dtCrowdAgentParams& parameters) {
    const int id = game.add(from, parameters);
    game.order(id, to);
    return id;
}

void build_field(Game& game) {
    game.level.floor({-30, -30, 30, 30});
    game.start();
}

// Two rooms, and between them a passage that is 6 m long and takes one agent at a time.
void build_passage(Game& game) {
    game.level.floor({-12, -6, 12, 6});
    game.level.wall({-3, -6, 3, -0.7f});
    game.level.wall({-3, 0.7f, 3, 6});
    game.start();
}

// A step is 2 m. Detour slows an agent down only within two radii of its target.
void long_step(Game& game, bool is_healthy) {
    build_field(game);
    dtCrowdAgentParams parameters = game.usual_parameters();
    parameters.maxSpeed = is_healthy ? 6 : 20;
    parameters.maxAcceleration = 1000;
    parameters.updateFlags = 0;
    send(game, {-21, 0, 0}, {20, 0, 0}, parameters);
    game.play(SECONDS);
}

// Agents that run east are sent to a point beside them, which they are too sluggish to turn to.
void orbit_with(Game& game, bool is_healthy, int rows, int columns) {
    game.level.floor({-30, -30, 30.0f * columns, 30.0f * rows});
    game.start();
    dtCrowdAgentParams parameters = game.usual_parameters();
    game.stops_on_arrival = false;
    parameters.maxAcceleration = is_healthy ? 20 : 1.5f;
    parameters.maxSpeed = 6;
    parameters.updateFlags = 0;
    const auto beside_start = [&](int id, float east, float south) {
        return Point{30.0f * (id % columns) - 15 + east, 0, 30.0f * (id / columns) - 15 + south};
    };
    for (int id = 0; id < rows * columns; id++) send(game, beside_start(id, 0, 0), beside_start(id, 20, 0), parameters);
    game.play(3);
    for (int id = 0; id < rows * columns; id++) game.order(id, beside_start(id, 8, 3));
    game.play(SECONDS);
}

void orbit(Game& game, bool is_healthy) { orbit_with(game, is_healthy, 1, 1); }
void many_orbits(Game& game, bool is_healthy) { orbit_with(game, is_healthy, 5, 10); }

// A new target first gets a quick search of 20 polygons, which here ends at the wall. The full search needs a tick or two.
void new_target(Game& game, bool is_healthy) {
    game.level.tile_cells = 16;
    game.level.floor({-20, -20, 20, 20});
    game.level.wall({-1, -20, 1, 16});
    game.start();
    const Point goal = {6, 0, -14};
    const int id = game.send({-6, 0, -14}, goal);
    if (!is_healthy) game.after_tick = [&] { game.order(id, goal); };
    game.play(SECONDS);
}

// The same with a target that creeps, as in a chase.
void creeping_target(Game& game, bool is_healthy) {
    game.level.tile_cells = 16;
    game.level.floor({-20, -20, 20, 20});
    game.level.wall({-1, -20, 1, is_healthy ? -19.0f : 16.0f});
    game.start();
    Point goal = {6, 0, -14};
    const int id = game.send({-6, 0, -14}, goal);
    game.after_tick = [&] {
        goal.x += 0.04f;
        game.order(id, goal);
    };
    game.play(SECONDS);
}

// Detour keeps only an agent's centre on the mesh, so one that is too wide gets through all the same.
void wide_agent(Game& game, bool) {
    build_passage(game);
    dtCrowdAgentParams parameters = game.usual_parameters();
    parameters.radius = 1;
    send(game, {-9, 0, 4}, {9, 0, 4}, parameters);
    game.play(SECONDS);
}

// Detour searches again by itself when a tile on a path is replaced.
void new_wall(Game& game, bool) {
    game.level.tile_cells = 32;
    build_field(game);
    game.send({-20, 0, 0}, {20, 0, 0});
    game.play(3);
    game.swing({0, -6, 2, 6});
    game.play(SECONDS);
}

// Agent 1 stands in the passage, and the game keeps it from being pushed. Agent 2 stands beside the way.
void pass_sentry(Game& game, bool is_healthy, int flags) {
    build_passage(game);
    dtCrowdAgentParams parameters = game.usual_parameters();
    parameters.updateFlags = static_cast<unsigned char>(flags);
    send(game, {-9, 0, 0}, {9, 0, 0}, parameters);
    parameters.radius = 0.8f;
    const Point post = is_healthy ? Point{8, 0, 4} : Point{-1, 0, 0};
    dtCrowdAgent& sentry = *game.crowd.getEditableAgent(game.add(post, parameters));
    game.add({-4.5f, 0, 2.5f}, game.usual_parameters());
    const Point held = {sentry.npos[0], sentry.npos[1], sentry.npos[2]};
    game.after_tick = [&] { dtVcopy(sentry.npos, held.data()); };
    game.play(SECONDS);
}

void avoidance(Game& game, bool is_healthy) { pass_sentry(game, is_healthy, DT_CROWD_OBSTACLE_AVOIDANCE); }

// Two agents with no avoidance meet in the passage.
void collision(Game& game, bool is_healthy) {
    build_passage(game);
    dtCrowdAgentParams parameters = game.usual_parameters();
    parameters.updateFlags = 0;
    parameters.maxSpeed = 1.5f;
    send(game, {-9, 0, 0}, {9, 0, 0}, parameters);
    if (is_healthy) send(game, {-11, 0, 0}, {6, 0, 3}, parameters);
    else send(game, {9, 0, 0}, {-9, 0, 0}, parameters);
    game.play(SECONDS);
}

// The parameters were zeroed, and nobody set the acceleration.
void not_applied(Game& game, bool is_healthy) {
    build_field(game);
    dtCrowdAgentParams parameters = game.usual_parameters();
    parameters.maxAcceleration = is_healthy ? 0.5f : 0;
    parameters.maxSpeed = 1;
    send(game, {-9, 0, 0}, {9, 0, 0}, parameters);
    game.play(SECONDS);
}

void partial_path(Game& game, bool is_healthy) {
    game.level.floor({-12, -6, 12, 6});
    game.level.wall({-1, -6, 1, is_healthy ? 3.0f : 6.0f});
    game.start();
    game.send({-9, 0, 0}, {9, 0, 0});
    game.play(SECONDS);
}

const std::map<std::string, void (*)(Game&, bool)> SCENES = {
    {"long-step", long_step},
    {"orbit", orbit},
    {"many-orbits", many_orbits},
    {"new-target", new_target},
    {"creeping-target", creeping_target},
    {"wide-agent", wide_agent},
    {"new-wall", new_wall},
    {"avoidance", avoidance},
    {"collision", collision},
    {"not-applied", not_applied},
    {"partial-path", partial_path},
};

int main(int count, char** words) {
    require(count > 2 && SCENES.count(words[1]), "find that scene");
    pathviz::CrowdOptions options = to_file(words[2]);
    options.tick_rate = TICK_RATE;
    Game game(options);
    SCENES.at(words[1])(game, count > 3);
}
