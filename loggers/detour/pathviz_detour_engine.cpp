// DetourCrowd as an engine that pathviz can grade, shrink and tune. MIT licence.
//
//     g++ -std=c++17 -O2 -I/usr/include/recastnavigation pathviz_detour_engine.cpp -o detour-engine
//         -pthread -lRecast -lDetour -lDetourCrowd
//     pathviz torture --engine ./detour-engine --stay-up
//
// It needs Recast, Detour and nlohmann/json. It plays each job on its standard input, or the one in the file that it is
// given. engine_settings.h has the settings that `--set` can change.

#define PATHVIZ_IMPLEMENTATION
#include "pathviz_detour.h"

#include <fstream>
#include <iostream>
#include <list>

#include "engine_orders.h"

// A crowd has one mesh, which is baked for one radius and one domain. So it lacks mixed_sizes and mixed_domains. Nor do
// its agents shrink, turn at a set rate, or change their speed on a slope.
const std::set<std::string> SUPPORTS = {
    "move",     "patrol", "gather",    "attack", "hold",  "stop",  "remove",     "build",
    "demolish", "paint",  "buildings", "gates",  "costs", "water", "late_units", "leave", "search_events",
};

class Game {
public:
    explicit Game(const Json& job)
        : job(job), settings(job, largest("radius"), largest("speed")),
          level(job, settings, !job.at("units").empty() && job.at("units").at(0).at("domain") == "water") {
        for (const Json& spec : job.at("units")) units.emplace_back().spec = &spec;
        for (const Json& entry : job.at("script")) script.push_back(&entry);
        require(crowd.init(std::max(int(units.size()), 1), settings.agent.radius, &level.mesh), "make a crowd");
        crowd.setObstacleAvoidanceParams(0, &settings.avoidance);
        set_costs();
    }

    void play(pathviz::CrowdWatcher& watcher) {
        const double tick_rate = job.at("tick_rate"), duration = job.at("duration");
        const float step = float(1 / tick_rate);
        const auto is_left = [](const Unit& unit) { return unit.slot >= 0 || !unit.has_appeared; };
        for (long tick = 0; tick == 0 || tick < duration * tick_rate; tick++) {
            const double time = tick / tick_rate + 1e-6;
            for (Unit& unit : units)
                if (!unit.has_appeared && unit.spec->at("time") <= time) spawn(unit);
            run_script(time);
            for (Unit& unit : units)
                if (unit.slot >= 0 && tick > 0 && leaves(unit)) remove(unit);
            for (Unit& unit : units)
                if (unit.slot >= 0) orders.follow(unit, time);
            watcher.before_update(crowd);
            crowd.update(step, nullptr);
            for (const Unit& unit : units)
                if (unit.slot >= 0) orders.undo_pushes(unit);
            watcher.after_update(crowd, step);
            if (std::none_of(units.begin(), units.end(), is_left)) break;
        }
    }

private:
    const Json& job;
    const Settings settings;
    Level level;
    dtCrowd crowd;
    std::vector<Unit> units;
    Orders orders{level, crowd, units};
    std::list<const Json*> script;           // the entries that are still to happen
    std::vector<unsigned short> shut_gates;  // for each of the crowd's filters

    float largest(const char* property) const {
        float most = 0;
        for (const Json& unit : job.at("units")) most = std::max(most, unit.at(property).get<float>());
        return most > 0 ? most : 0.5f;
    }

    void set_costs() {
        for (int filter = 0; filter < DT_CROWD_MAX_QUERY_FILTER_TYPE; filter++)
            level.set_costs(*crowd.getEditableFilter(filter));
    }

    // Teams that may pass the same gates share a filter.
    unsigned char filter_for(int team) {
        const unsigned short shut = level.gates_shut_to(team);
        const size_t index = size_t(std::find(shut_gates.begin(), shut_gates.end(), shut) - shut_gates.begin());
        require(index < DT_CROWD_MAX_QUERY_FILTER_TYPE, "give more than 16 teams different gates to pass");
        if (index == shut_gates.size()) shut_gates.push_back(shut);
        crowd.getEditableFilter(int(index))->setExcludeFlags(shut);
        return static_cast<unsigned char>(index);
    }

    // True if a unit on the map overlaps a rectangle that is widened by `margin`.
    bool is_occupied(const Rect& rect, float margin = 0) const {
        return std::any_of(units.begin(), units.end(), [&](const Unit& unit) {
            return unit.slot >= 0 && rect.distance_to(orders.place_of(unit)) < settings.agent.radius + margin;
        });
    }

    void spawn(Unit& unit) {
        const Point at = point_of(unit.spec->at("at"));
        if (unit.spec->at("time") > 0 && is_occupied({at[0], at[2], 0, 0}, settings.agent.radius)) return;
        dtCrowdAgentParams params = settings.agent;
        params.maxSpeed = unit.spec->at("speed");
        params.queryFilterType = filter_for(unit.spec->at("team"));
        params.userData = &unit;
        unit.slot = crowd.addAgent(at.data(), &params);
        unit.has_appeared = true;
    }

    bool leaves(const Unit& unit) const {
        const Json& area = unit.spec->at("leave");
        return unit.is_removed || (!area.is_null() && Rect::of(area).distance_to(orders.place_of(unit)) == 0);
    }

    void remove(Unit& unit) {
        crowd.removeAgent(unit.slot);
        unit.slot = -1;
        unit.goal.reset();
    }

    void run_script(double time) {
        for (auto entry = script.begin(); entry != script.end() && (*entry)->at("time") <= time;)
            entry = carry_out(**entry) ? script.erase(entry) : std::next(entry);
    }

    // Returns false if the entry must wait.
    bool carry_out(const Json& entry) {
        const Json& verb = entry.at("do");
        if (entry.contains("units")) {
            for (const size_t id : entry.at("units")) {
                if (verb == "remove") units.at(id).is_removed = true;
                else orders.give(units.at(id), entry);
            }
            return true;
        }
        const char tile = entry.value("tile", "#").at(0);
        if (entry.value("when_clear", false) && !level.is_open(tile) && is_occupied(Rect::of(entry.at("rect"))))
            return false;
        if (verb == "demolish" && !level.buildings.count(entry.at("id"))) return false;  // it is still to be built
        if (verb == "build") level.build(entry);
        else if (verb == "demolish") level.demolish(entry.at("id"));
        else if (verb == "paint") level.paint(Rect::of(entry.at("rect")), tile);
        set_costs();
        return true;
    }
};

// Returns an object's keys as the logger takes them: with no braces, and with no apostrophe, which it reads as a quote.
std::string as_keys(const Json& object) {
    std::string keys;
    for (char letter : object.dump()) keys += letter == '\'' ? "\\u0027" : std::string(1, letter);
    return keys.substr(1, keys.size() - 2);
}

const Json& spec_of(const dtCrowdAgent& agent) { return *static_cast<const Unit*>(agent.params.userData)->spec; }

void play(const Json& job) {
    if (job.at("pathviz_job") != 1) throw std::runtime_error("this program reads jobs of version 1");
    const std::string file = job.at("trace"), header = as_keys({{"supports", SUPPORTS}});

    pathviz::CrowdOptions options;
    options.engine = "DetourCrowd";
    options.tick_rate = job.at("tick_rate");
    options.header = header.c_str();
    options.file = file.c_str();
    options.port = 0;
    options.length_unit = "tiles";
    options.id_of = [](const dtCrowdAgent& agent, int) { return spec_of(agent).at("id").get<pv_id>(); };
    options.keys_of = [](const dtCrowdAgent& agent, int) {
        Json keys;
        for (const char* key : {"group", "type", "player", "team"}) keys[key] = spec_of(agent).at(key);
        return as_keys(keys);
    };
    pathviz::CrowdWatcher watcher(options);
    if (!watcher.logger()) throw std::runtime_error("cannot write " + file);

    // If the job needs more, the header is all that pathviz reads: it then skips the scenario.
    const auto needs = job.at("needs").get<std::set<std::string>>();
    if (std::includes(SUPPORTS.begin(), SUPPORTS.end(), needs.begin(), needs.end())) Game(job).play(watcher);
}

int main(int count, char** arguments) {
    try {
        if (count > 1) {
            std::ifstream file(arguments[1]);
            if (!file) throw std::runtime_error(std::string("cannot read ") + arguments[1]);
            play(Json::parse(file));
            return 0;
        }
        for (std::string line; std::getline(std::cin, line);) {
            play(Json::parse(line));
            std::cout << "pathviz: done" << std::endl;
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << std::endl;
        return 2;
    }
}
