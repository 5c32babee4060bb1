// Plays a scene in which agent 0 is delayed, and writes its trace. It prints the seconds that agent 0 took to arrive.
//
//     delays NAME FILE [--free]
//
// With --free, the scene is played without the thing that delays the agent. The difference is the true delay.

#include <map>
#include <string>

#define PATHVIZ_IMPLEMENTATION
#include "game.h"

const float STOREY = 3.5f;
const int MOST_TICKS = 90 * TICK_RATE;

void start_field(Game& game) {
    game.level.floor({-20, -10, 20, 10});
    game.start();
}

// A wall runs from north to south, with a door in its middle. It may end before the south side does.
void build_door(Level& level, float width, float south_end) {
    level.floor({-20, -12, 20, 12});
    level.wall({-0.4f, -12, 0.4f, -width / 2});
    level.wall({-0.4f, width / 2, 0.4f, south_end});
}

void send_at(Game& game, float speed, Point from, Point to) {
    dtCrowdAgentParams parameters = game.usual_parameters();
    parameters.maxSpeed = speed;
    game.order(game.add(from, parameters), to);
}

// The way is long, and others have asked for their paths at the same time.
void queue_for_path(Game& game, bool is_delayed) {
    game.level.tile_cells = 16;
    game.level.floor({-30, -30, 30, 30});
    game.level.wall({-0.4f, -30, 0.4f, 10});
    game.start();
    game.add({-2, 0, -12}, game.usual_parameters());
    for (int i = 0; is_delayed && i < 20; i++) game.send({-28 + 2.0f * (i % 4), 0, -28 + 2.0f * (i / 4)}, {28, 0, -28});
    game.play(0.2f);
    game.order(0, {2, 0, -12});
}

void follow_in_corridor(Game& game, bool is_delayed) {
    game.level.floor({-20, -0.8f, 24, 0.8f});
    game.start();
    game.send({-18, 0, 0}, {10, 0, 0});
    if (is_delayed) send_at(game, SPEED / 2, {-14, 0, 0}, {22, 0, 0});
}

void queue_at_door(Game& game, bool is_delayed) {
    build_door(game.level, 1.6f, 12);
    game.start();
    game.send({-14, 0, 0}, {6, 0, 0});
    for (int i = 0; is_delayed && i < 20; i++) {
        const float z = i % 5 - 2.0f, x = i / 5;
        game.send({-4 - x, 0, z}, {18 - 2 * x, 0, 4 * z});
    }
}

void dodge(Game& game, bool is_delayed) {
    start_field(game);
    game.send({-16, 0, 0}, {16, 0, 0});
    dtCrowdAgentParams wide = game.usual_parameters();
    wide.radius = 1.5f;
    if (is_delayed) game.add({0, 0, 0.2f}, wide);
}

// The game finds the path itself, with a filter that keeps out of the door.
void take_longer_route(Game& game, bool is_delayed) {
    build_door(game.level, 3, 9);
    game.level.mud = {{-0.4f, -1.6f, 0.4f, 1.6f}};
    game.start();
    game.send({-10, 0, -4}, {10, 0, -4});
    dtQueryFilter wrong;
    wrong.setAreaCost(MUD, 100);
    if (is_delayed) game.plan(0, wrong);
}

void speed_up_slowly(Game& game, bool is_delayed) {
    start_field(game);
    dtCrowdAgentParams parameters = game.usual_parameters();
    if (is_delayed) parameters.maxAcceleration = 0.8f;
    game.order(game.add({-16, 0, 0}, parameters), {16, 0, 0});
}

// A link leads over a gap. The agent that is delayed follows a slower one along the ledge beyond it.
void follow_after_link(Game& game, bool is_delayed) {
    game.level.floor({-14, -6, -2, 6});
    game.level.floor({2, -0.8f, 30, 0.8f}, 1);
    game.level.links = {{{-2.6f, 0, 0}, {2.6f, 1, 0}, true}};
    game.start();
    game.send({-10, 0, 4}, {20, 1, 0});
    if (is_delayed) send_at(game, SPEED / 3, {4, 1, 0}, {29, 1, 0});
}

// The agent starts right under its goal, and walks out and up a ramp. A slower one is ahead on the ramp, and others
// stand on the floor below its way.
void follow_upstairs(Game& game, bool is_delayed) {
    game.level.tile_cells = 32;
    game.level.floor({-22, -6, 14, 6});
    game.level.ramp({-16, -0.8f, -6, 0.8f}, 0, STOREY);
    game.level.floor({-6, -0.8f, 12, 0.8f}, STOREY);
    game.start();
    game.send({2, 0, 0}, {2, STOREY, 0});
    if (!is_delayed) return;
    const int slower = game.add({-11, STOREY / 2, 0}, game.usual_parameters());
    game.crowd.getEditableAgent(slower)->params.maxSpeed = SPEED / 3;
    for (float x : {-1.0f, 0.0f}) game.add({x, 0, -0.9f}, game.usual_parameters());
    game.after_tick = [&game, slower] {
        const dtCrowdAgent& agent = *game.crowd.getAgent(0);
        const bool is_waiting = game.crowd.getAgent(slower)->targetState == DT_CROWDAGENT_TARGET_NONE;
        if (is_waiting && agent.npos[0] < -14 && agent.npos[1] > 0.3f) game.order(slower, {11, STOREY, 0});
    };
}

const std::map<std::string, void (*)(Game&, bool)> SCENES = {
    {"path-queue", queue_for_path},
    {"corridor", follow_in_corridor},
    {"door", queue_at_door},
    {"dodge", dodge},
    {"longer-route", take_longer_route},
    {"acceleration", speed_up_slowly},
    {"link", follow_after_link},
    {"floors", follow_upstairs},
};

int main(int count, char** words) {
    require(count > 2 && SCENES.count(words[1]), "find that scene");
    Game game(to_file(words[2]));
    SCENES.at(words[1])(game, count == 3);
    int ticks = 0;
    for (; game.crowd.getAgent(0)->targetState != DT_CROWDAGENT_TARGET_NONE; ticks++) {
        require(ticks < MOST_TICKS, "get agent 0 to its goal");
        game.play(1.0f / TICK_RATE);
    }
    game.play(1);
    std::printf("%g\n", double(ticks) / TICK_RATE);
}
