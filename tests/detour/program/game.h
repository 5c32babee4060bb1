// A small game on DetourCrowd. It gives orders and ends them on arrival. The kit does all of its logging.
#pragma once

#include <DetourCommon.h>
#include <pathviz_detour.h>

#include <cstring>

#include "level.h"

const int TICK_RATE = 10;
const float SPEED = 3.5f;
const float RANGE = 0.5f;  // how near to its goal an agent has arrived

inline pathviz::CrowdOptions to_file(const char* file) {
    pathviz::CrowdOptions options;
    options.file = file;
    options.port = 0;
    return options;
}

class Game {
public:
    Level level;
    dtCrowd crowd;
    pathviz::CrowdWatcher watcher;
    bool stops_on_arrival = true;
    unsigned long long motion_hash = 0;  // of every bit of every position and velocity so far
    std::function<void()> after_tick = [] {};

    explicit Game(const pathviz::CrowdOptions& options) : watcher(options) {}

    void start() {
        level.bake();
        require(crowd.init(MOST_AGENTS, RADIUS, &level.mesh), "make a crowd");
    }

    dtCrowdAgentParams usual_parameters() const {
        dtCrowdAgentParams parameters = {};
        parameters.radius = RADIUS;
        parameters.height = HEIGHT;
        parameters.maxSpeed = SPEED;
        parameters.maxAcceleration = 8;
        parameters.collisionQueryRange = 12 * RADIUS;
        parameters.pathOptimizationRange = 30 * RADIUS;
        parameters.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_TOPO;
        if (level.mud.empty()) parameters.updateFlags |= DT_CROWD_OPTIMIZE_VIS;  // its short cuts ignore costs
        return parameters;
    }

    // Adds an agent, and returns its id. Ids count from 0.
    int add(Point at, const dtCrowdAgentParams& parameters) {
        const int id = crowd.addAgent(at.data(), &parameters);
        require(id >= 0 && crowd.getAgent(id)->state == DT_CROWDAGENT_STATE_WALKING, "place an agent");
        return id;
    }

    int send(Point from, Point to) {
        const int id = add(from, usual_parameters());
        order(id, to);
        return id;
    }

    void order(int id, Point goal) {
        const dtPolyRef polygon = snap(goal);
        crowd.requestMoveTarget(id, polygon, goal.data());
    }

    // Finds an agent's path outside the crowd, and has the agent keep to it.
    void plan(int id, const dtQueryFilter& filter) {
        dtCrowdAgent& agent = *crowd.getEditableAgent(id);
        dtPolyRef path[MOST_POLYGONS];
        int count = 0;
        crowd.getNavMeshQuery()->findPath(agent.corridor.getFirstPoly(), agent.targetRef, agent.npos, agent.targetPos,
                                          &filter, path, &count, MOST_POLYGONS);
        agent.corridor.setCorridor(agent.targetPos, path, count);
        agent.targetState = DT_CROWDAGENT_TARGET_VALID;
        agent.params.updateFlags &= ~DT_CROWD_OPTIMIZE_TOPO;
    }

    // Plays for this much game time. While the viewer has paused the game, no time passes.
    void play(float seconds) {
        for (long left = std::lround(seconds * TICK_RATE); left > 0;) {
            if (watcher.update(crowd, 1.0f / TICK_RATE)) {
                left--;
                hash_motion();
                if (stops_on_arrival) stop_those_who_have_arrived();
            }
            after_tick();
        }
    }

    // Shuts a door, or opens it if it is shut.
    void swing(Rectangle door) {
        level.shut = level.shut.empty() ? std::vector<Rectangle>{door} : std::vector<Rectangle>{};
        level.bake_again(door);
    }

    // Puts an agent somewhere else on the mesh, from where it goes on to its goal.
    void put(int id, Point at) {
        dtCrowdAgent& agent = *crowd.getEditableAgent(id);
        const dtPolyRef polygon = snap(at);
        agent.corridor.reset(polygon, at.data());
        agent.boundary.reset();
        agent.state = DT_CROWDAGENT_STATE_WALKING;
        dtVcopy(agent.npos, at.data());
        crowd.requestMoveTarget(id, agent.targetRef, agent.targetPos);
    }

    // Takes an agent from the crowd's control and moves it in a straight line at its own speed, as an animation does.
    void drag(int id, Point to) {
        dtCrowdAgent& agent = *crowd.getEditableAgent(id);
        const Point from = {agent.npos[0], agent.npos[1], agent.npos[2]};
        const int ticks = int(std::ceil(dtVdist(from.data(), to.data()) / SPEED * TICK_RATE));
        agent.state = DT_CROWDAGENT_STATE_INVALID;
        for (int step = 1; step <= ticks; step++) {
            dtVlerp(agent.npos, from.data(), to.data(), float(step) / ticks);
            play(1.0f / TICK_RATE);
        }
    }

    // Moves a point on to the mesh, and returns its polygon.
    dtPolyRef snap(Point& point) {
        const Point wanted = point, reach = {1, 1, 1};
        const dtQueryFilter any;
        dtPolyRef polygon = 0;
        crowd.getNavMeshQuery()->findNearestPoly(wanted.data(), reach.data(), &any, &polygon, point.data());
        require(polygon != 0, "find the mesh near a point");
        return polygon;
    }

private:
    static const int MOST_AGENTS = 512, MOST_POLYGONS = 255;

    void hash_motion() {
        for (int id = 0; id < crowd.getAgentCount(); id++) {
            const dtCrowdAgent& agent = *crowd.getAgent(id);
            if (!agent.active) continue;
            for (const float* vector : {agent.npos, agent.vel}) {
                unsigned bits[3];
                std::memcpy(bits, vector, sizeof bits);
                for (unsigned word : bits) motion_hash = (motion_hash ^ word) * 1099511628211u + 1;
            }
        }
    }

    void stop_those_who_have_arrived() {
        for (int id = 0; id < crowd.getAgentCount(); id++) {
            const dtCrowdAgent& agent = *crowd.getAgent(id);
            if (agent.active && agent.targetState == DT_CROWDAGENT_TARGET_VALID &&
                agent.state == DT_CROWDAGENT_STATE_WALKING && dtVdist(agent.npos, agent.targetPos) < RANGE / 2) {
                crowd.resetMoveTarget(id);
            }
        }
    }
};
