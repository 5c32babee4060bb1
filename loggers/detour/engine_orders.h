// What a game adds to DetourCrowd: orders, and a rule for when a unit has arrived. Part of pathviz_detour_engine.cpp.
// MIT licence.
#pragma once

#include <optional>

#include "engine_level.h"

struct Unit {
    const Json* spec = nullptr;  // its entry in the job
    int slot = -1;               // in the crowd, or -1 while it is not on the map
    bool has_appeared = false, is_removed = false;
    const Json* order = nullptr;  // an entry of the script, or null if it is idle
    size_t goals_reached = 0;     // of that order
    double busy_until = 0;
    std::optional<Point> goal;  // the one that Detour has been given
    std::optional<Point> post;  // where it holds
};

class Orders {
public:
    Orders(const Level& level, dtCrowd& crowd, std::vector<Unit>& units) : level(level), crowd(crowd), units(units) {}

    Point place_of(const Unit& unit) const { return {agent_of(unit).npos[0], 0, agent_of(unit).npos[2]}; }

    void give(Unit& unit, const Json& order) {
        halt(unit);
        unit.order = &order;
        unit.goals_reached = 0;
        unit.busy_until = 0;
        unit.post.reset();
    }

    // Gives Detour the unit's next goal, or takes its goal away. Call it before each update of the crowd.
    void follow(Unit& unit, double time) {
        if (!unit.order || time < unit.busy_until) return;
        const std::string& verb = unit.order->at("do").get_ref<const std::string&>();
        if (verb == "move") move(unit);
        else if (verb == "patrol") patrol(unit);
        else if (verb == "gather") gather(unit, time);
        else if (verb == "attack") attack(unit);
        else if (verb == "hold") hold(unit);
    }

    // Puts a unit that holds back on its post, since Detour pushes every agent. Call it after the update.
    void undo_pushes(const Unit& unit) {
        if (!unit.post) return;
        dtCrowdAgent& agent = *crowd.getEditableAgent(unit.slot);
        dtNavMeshQuery* query = const_cast<dtNavMeshQuery*>(crowd.getNavMeshQuery());
        agent.corridor.movePosition(unit.post->data(), query, filter_of(unit));
        dtVcopy(agent.npos, agent.corridor.getPos());
        dtVset(agent.vel, 0, 0, 0);
    }

private:
    static constexpr float TOUCHING = 0.15f;  // tiles; a smaller gap counts as contact
    static constexpr float FURTHEST = 10000;  // tiles from a goal, at which to look for the mesh
    static constexpr float SPREAD = 1.6f;     // n units at rest by a wall fill this * radius * sqrt(n) round their goal

    const Level& level;
    dtCrowd& crowd;
    std::vector<Unit>& units;

    const dtCrowdAgent& agent_of(const Unit& unit) const { return *crowd.getAgent(unit.slot); }
    float radius_of(const Unit& unit) const { return agent_of(unit).params.radius; }
    static bool rests(const dtCrowdAgent& one) { return one.active && one.targetState == DT_CROWDAGENT_TARGET_NONE; }

    const dtQueryFilter* filter_of(const Unit& unit) const {
        return crowd.getFilter(agent_of(unit).params.queryFilterType);
    }

    void move(Unit& unit) {
        if (!unit.goal) send(unit, point_of(unit.order->at("to")));
        if (distance_left(unit) < radius_of(unit) / 4 || has_joined_crowd(unit)) {
            halt(unit);
            unit.order = nullptr;
        }
    }

    void patrol(Unit& unit) {
        const Json& points = unit.order->at("points");
        if (unit.goal && distance_left(unit) < radius_of(unit) * std::sqrt(float(unit.order->at("units").size()))) {
            unit.goals_reached++;
            unit.goal.reset();
        }
        if (!unit.goal) send(unit, point_of(points.at(unit.goals_reached % points.size())));
    }

    void gather(Unit& unit, double time) {
        const bool is_loaded = unit.goals_reached % 2;
        const auto building = level.buildings.find(unit.order->at(is_loaded ? "depot" : "source").get<std::string>());
        if (building == level.buildings.end()) return halt(unit);
        const Rect& rect = building->second.rect;
        if (rect.distance_to(place_of(unit)) < radius_of(unit) + TOUCHING) {
            halt(unit);
            unit.goals_reached++;
            unit.busy_until = time + unit.spec->at(is_loaded ? "unload_time" : "work_time").get<double>();
        } else if (!unit.goal) {
            send(unit, rect.nearest(place_of(unit)));
        }
    }

    void attack(Unit& unit) {
        const Unit* target = nullptr;
        const auto gap_to = [&](const Unit& other) { return distance(place_of(unit), place_of(other)); };
        for (const Unit& other : units) {
            if (other.slot < 0 || &other == &unit || other.spec->at("group") != unit.order->at("group")) continue;
            if (!target || gap_to(other) < gap_to(*target)) target = &other;
        }
        if (!target || gap_to(*target) < radius_of(unit) + radius_of(*target) + TOUCHING) halt(unit);
        else if (!unit.goal || distance(*unit.goal, place_of(*target)) > radius_of(unit)) send(unit, place_of(*target));
    }

    void hold(Unit& unit) {
        if (!unit.post) unit.post = place_of(unit);
    }

    void halt(Unit& unit) {
        if (!unit.goal) return;
        crowd.resetMoveTarget(unit.slot);
        crowd.getEditableAgent(unit.slot)->desiredSpeed = 0;  // or avoidance would keep an idle crowd moving for ever
        unit.goal.reset();
    }

    // Sends a unit to the place on the mesh that is nearest to a goal.
    void send(Unit& unit, const Point& goal) {
        unit.goal = goal;
        const dtNavMeshQuery& query = *crowd.getNavMeshQuery();
        Point nearest = goal;
        dtPolyRef polygon = 0;
        for (float reach = 1; reach < FURTHEST; reach *= 2) {
            const Point extents = {reach, 1, reach};
            query.findNearestPoly(goal.data(), extents.data(), filter_of(unit), &polygon, nearest.data());
            if (polygon && distance(goal, nearest) <= reach) break;
        }
        crowd.requestMoveTarget(unit.slot, polygon, nearest.data());
    }

    // The straight distance to the end of its path, which is short of a goal that it cannot reach.
    float distance_left(const Unit& unit) const {
        const dtCrowdAgent& agent = agent_of(unit);
        if (agent.targetState != DT_CROWDAGENT_TARGET_VALID) return INFINITY;
        return dtVdist2D(agent.npos, agent.corridor.getTarget());
    }

    // True if the unit has come up to one at rest, and those at rest fill the ground from there to the end of its path.
    bool has_joined_crowd(const Unit& unit) const {
        const dtCrowdAgent& agent = agent_of(unit);
        const float left = distance_left(unit), radius = agent.params.radius;
        const bool is_held_up = dtVlen(agent.vel) < agent.params.maxSpeed / 4;
        const float gap = is_held_up ? 3 * radius : TOUCHING;  // avoidance stops a unit short of a crowd
        const bool touches = std::any_of(agent.neis, agent.neis + agent.nneis, [&](const dtCrowdNeighbour& near) {
            const dtCrowdAgent& other = *crowd.getAgent(near.idx);
            return rests(other) && dtVdist2D(agent.npos, other.npos) < radius + other.params.radius + gap;
        });
        int nearer = 0;
        for (int slot = 0; touches && slot < crowd.getAgentCount(); slot++) {
            const dtCrowdAgent& other = *crowd.getAgent(slot);
            nearer += rests(other) && dtVdist2D(other.npos, agent.corridor.getTarget()) < left;
        }
        return nearer && left < SPREAD * radius * std::sqrt(float(nearer)) + radius + gap;
    }
};
