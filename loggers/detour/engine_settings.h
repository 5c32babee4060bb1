// Detour's settings, as `pathviz --set NAME=VALUE` puts them in a job. Part of pathviz_detour_engine.cpp. MIT licence.
#pragma once

#include <DetourCrowd.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <string>

using Json = nlohmann::json;

// Each has Detour's own name. The defaults are those of RecastDemo, and lengths are in tiles.
class Settings {
public:
    int cells_per_tile;
    float edge_error;  // in cells
    dtCrowdAgentParams agent = {};
    dtObstacleAvoidanceParams avoidance = {};

    Settings(const Json& job, float radius, float top_speed) : unread(job.at("params")) {
        // A scenario from a navmesh has several tiles to a radius, and would bake slowly at 20 cells to a tile.
        cells_per_tile = count("cellsPerTile", std::min(int(15 / radius) + 1, 20), 64);
        edge_error = number("maxSimplificationError", 1.3f, 0.1f, 10);

        agent.radius = radius;
        agent.height = 2;
        // RecastDemo has 8 for a speed of 3.5. A faster unit gets more, or it could not take a corner.
        agent.maxAcceleration = number("maxAcceleration", 8 * std::max(top_speed / 3.5f, 1.0f), 0.01f, 1e6f);
        agent.collisionQueryRange = number("collisionQueryRange", 12 * radius, 0.01f, 1000);
        agent.pathOptimizationRange = number("pathOptimizationRange", 30 * radius, 0.01f, 1000);
        agent.separationWeight = number("separationWeight", 2, 0, 1000);
        flag("DT_CROWD_ANTICIPATE_TURNS", DT_CROWD_ANTICIPATE_TURNS, true);
        flag("DT_CROWD_OBSTACLE_AVOIDANCE", DT_CROWD_OBSTACLE_AVOIDANCE, true);
        flag("DT_CROWD_SEPARATION", DT_CROWD_SEPARATION, false);
        flag("DT_CROWD_OPTIMIZE_TOPO", DT_CROWD_OPTIMIZE_TOPO, true);
        flag("DT_CROWD_OPTIMIZE_VIS", DT_CROWD_OPTIMIZE_VIS, !job.at("map").contains("costs"));  // it ignores costs

        avoidance.velBias = number("velBias", 0.5f, 0, 1);
        avoidance.weightDesVel = number("weightDesVel", 2, 0, 1000);
        avoidance.weightCurVel = number("weightCurVel", 0.75f, 0, 1000);
        avoidance.weightSide = number("weightSide", 0.75f, 0, 1000);
        avoidance.weightToi = number("weightToi", 2.5f, 0, 1000);
        avoidance.horizTime = number("horizTime", 2.5f, 0.01f, 1000);
        avoidance.adaptiveDivs = count("adaptiveDivs", 7, DT_MAX_PATTERN_DIVS);
        avoidance.adaptiveRings = count("adaptiveRings", 3, DT_MAX_PATTERN_RINGS);
        avoidance.adaptiveDepth = count("adaptiveDepth", 3, 10);
        refuse_misspelt_names();
    }

private:
    Json unread;
    std::string names;

    Json take(const char* name, Json usual) {
        const Json value = unread.value(name, usual);
        unread.erase(name);
        names += (names.empty() ? "" : ", ") + std::string(name);
        return value;
    }

    [[noreturn]] static void refuse(const char* name, const Json& value, const char* kind, double low, double high) {
        std::ostringstream text;
        text << name << " should be " << kind << " from " << low << " to " << high << ", not " << value;
        throw std::runtime_error(text.str());
    }

    float number(const char* name, float usual, float low, float high) {
        const Json value = take(name, usual);
        if (value.is_number() && value.get<float>() >= low && value.get<float>() <= high) return value;
        refuse(name, value, "a number", low, high);
    }

    unsigned char count(const char* name, int usual, int high) {
        const Json value = take(name, usual);
        if (value.is_number_integer() && value >= 1 && value <= high) return value;
        refuse(name, value, "a whole number", 1, high);
    }

    void flag(const char* name, unsigned char bit, bool usual) {
        const Json value = take(name, usual);
        if (!value.is_boolean()) throw std::runtime_error(name + (" should be on or off, not " + value.dump()));
        if (value) agent.updateFlags |= bit;
    }

    // A job also has the parameters of pathviz's own engine. None of those has a capital letter.
    void refuse_misspelt_names() const {
        for (const auto& entry : unread.items()) {
            const std::string& name = entry.key();
            if (std::any_of(name.begin(), name.end(), [](unsigned char letter) { return std::isupper(letter); }))
                throw std::runtime_error("there is no setting " + name + ". There are " + names);
        }
    }
};
