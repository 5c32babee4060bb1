// A small game on DetourCrowd. It gives orders, ends them on arrival, and logs each tick.
#pragma once

#include <DetourCommon.h>

#include "trace.h"

const float SPEED = 3.5f;
const float RANGE = 0.5f;  // how near to its goal an agent has arrived

class Game {
public:
    Level level;
    float mud_cost = 1;         // what the level's designer meant, and what is logged
    float filter_mud_cost = 1;  // what the agents search with

    Game(const char* file, Conventions conventions) : trace(file, conventions) {}

    void start() {
        level.bake();
        require(crowd.init(MOST_AGENTS, RADIUS, &level.mesh), "make a crowd");
        crowd.getEditableFilter(0)->setAreaCost(MUD, filter_mud_cost);
        for (const dtMeshTile* tile : level.tiles()) trace.navmesh(level, *tile, mud_cost);
    }

    // Adds an agent with an order, and returns its id. Ids count from 0.
    int send(Point from, Point to) {
        dtCrowdAgentParams parameters = {};
        parameters.radius = RADIUS;
        parameters.height = HEIGHT;
        parameters.maxSpeed = SPEED;
        parameters.maxAcceleration = 8;
        parameters.collisionQueryRange = 12 * RADIUS;
        parameters.pathOptimizationRange = 30 * RADIUS;
        parameters.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_TOPO;
        if (level.mud.empty()) parameters.updateFlags |= DT_CROWD_OPTIMIZE_VIS;  // its short cuts ignore costs
        const int id = crowd.addAgent(from.data(), &parameters);
        require(id >= 0 && crowd.getAgent(id)->state == DT_CROWDAGENT_STATE_WALKING, "place an agent");
        agents.push_back(crowd.getAgent(id));
        orders.emplace_back();
        trace.spawn(id, *agents[id]);
        order(id, to);
        return id;
    }

    void order(int id, Point goal) {
        orders[id].polygon = snap(goal);
        orders[id].goal = goal;
        search(id);
        trace.order(id, goal, RANGE);
        trace.state(id, "moving");
    }

    void play(float seconds) {
        if (tick == 0) trace.frame(tick);
        for (long left = std::lround(seconds * TICK_RATE); left > 0; left--) {
            crowd.update(1.0f / TICK_RATE, nullptr);
            for (int id = 0; id < int(agents.size()); id++) watch(id);
            trace.frame(++tick);
        }
    }

    // Shuts a door, or opens it if it is shut.
    void swing(Rectangle door) {
        level.shut = level.shut.empty() ? std::vector<Rectangle>{door} : std::vector<Rectangle>{};
        for (const dtMeshTile* tile : level.bake_again(door)) trace.navmesh(level, *tile, mud_cost);
    }

    // Puts an agent somewhere else on the mesh, from where it goes on to its goal.
    void put(int id, Point at) {
        dtCrowdAgent& agent = *crowd.getEditableAgent(id);
        const dtPolyRef polygon = snap(at);
        agent.corridor.reset(polygon, at.data());
        agent.boundary.reset();
        agent.state = DT_CROWDAGENT_STATE_WALKING;
        dtVcopy(agent.npos, at.data());
        search(id);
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

private:
    static const int MOST_AGENTS = 512, MOST_CORNERS = 256;

    struct Order {
        Point goal;
        dtPolyRef polygon;
        float path_age;  // in seconds
    };

    int tick = 0;
    Trace trace;
    dtCrowd crowd;
    std::vector<const dtCrowdAgent*> agents;
    std::vector<Order> orders;

    dtPolyRef snap(Point& point) {
        const Point wanted = point, reach = {1, 1, 1};
        dtPolyRef polygon = 0;
        const dtNavMeshQuery& query = *crowd.getNavMeshQuery();
        query.findNearestPoly(wanted.data(), reach.data(), crowd.getFilter(0), &polygon, point.data());
        require(polygon != 0, "find the mesh near a point");
        return polygon;
    }

    void search(int id) {
        crowd.requestMoveTarget(id, orders[id].polygon, orders[id].goal.data());
        orders[id].path_age = INFINITY;
    }

    void watch(int id) {
        const dtCrowdAgent& agent = *agents[id];
        trace.move(id, agent);
        if (agent.targetState != DT_CROWDAGENT_TARGET_VALID) return;
        if (agent.targetReplanTime < orders[id].path_age) log_path(id);
        orders[id].path_age = agent.targetReplanTime;
        if (agent.state == DT_CROWDAGENT_STATE_WALKING && dtVdist(agent.npos, orders[id].goal.data()) < RANGE / 2) {
            crowd.resetMoveTarget(id);
            trace.state(id, "idle");
        }
    }

    void log_path(int id) {
        const dtPathCorridor& corridor = agents[id]->corridor;
        std::vector<Point> corners(MOST_CORNERS);
        int count = 0;
        crowd.getNavMeshQuery()->findStraightPath(corridor.getPos(), corridor.getTarget(), corridor.getPath(),
                                                  corridor.getPathCount(), corners[0].data(), nullptr, nullptr, &count,
                                                  MOST_CORNERS);
        corners.resize(count);
        trace.path(id, corners, corridor, corridor.getLastPoly() != agents[id]->targetRef);
    }
};
