/* Makes the calls that it reads, and answers each with a line. conftest.py describes the words. */
#define PATHVIZ_IMPLEMENTATION
#define PV_POLYGON_ID unsigned long long
#include "pathviz.h"

#include <locale.h>
#include <pthread.h>

static pv_logger *pv;
static char line[1 << 20], *words[8];

static int is(const char *call) { return !strcmp(words[0], call); }
static long long whole(int i) { return strtoll(words[i], NULL, 10); }

static double real(int i) {
    long long bits = whole(i);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void answer_real(double value) {
    long long bits;
    memcpy(&bits, &value, sizeof bits);
    printf("%lld ", bits);
}

static void split(void) {
    for (int i = 0; i < 8 && (words[i] = strtok(i ? NULL : line, " \r\n")); i++) {
        char *from = words[i], *to = from;
        if (*from++ != '$') continue;
        for (; *from; from += 2) *to++ = (char)((from[0] - 'a') << 4 | (from[1] - 'a'));
        *to = 0;
    }
}

static void *work(void *first) {
    pv_command command;
    for (pv_id unit = *(pv_id *)first; unit < *(pv_id *)first + 200; unit++) {
        pv_spawn(pv, unit, 0, 0, 0.5, NULL);
        pv_move(pv, unit, (double)unit, 1);
        pv_state(pv, unit, "moving", NULL);
        pv_turn(pv, *(pv_id *)first, unit, 200, 400, 60);
        pv_ping(pv, *(pv_id *)first, unit, 100, 1);
        pv_stall(pv, *(pv_id *)first, unit, 50, 1, "resend");
        pv_frame(pv, (double)(unit % 1000));
        while (pv_poll(pv, &command)) continue;
        if (unit % 2) pv_remove(pv, unit);
        if (unit % 50 == 0) pv_dump(pv, "busy.jsonl");
    }
    return NULL;
}

static void crowd(void) {
    pthread_t threads[4];
    pv_id firsts[4] = {0, 1000, 2000, 3000};
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, &firsts[i]);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void open_logger(void) {
    pv_options options = pv_defaults("puppet", real(1));
    options.header = whole(6) ? "'columns':['id','x','y','z'],'collision':'soft','length_unit':'m'"
                              : "'columns':['id','x','y','hp']";
    options.file = *words[2] ? words[2] : NULL;
    options.port = (int)whole(3);
    options.ring_seconds = real(4);
    options.ring_bytes = (size_t)whole(5);
    pv = pv_open(&options);
}

static void poll_logger(void) {
    pv_command command;
    while (pv_poll(pv, &command)) {
        printf(command.kind == PV_ORDER ? "order " : "restart ");
        if (command.kind == PV_ORDER) printf("%lld ", command.unit), answer_real(command.x), answer_real(command.y);
        if (command.kind == PV_ORDER && command.has_height) answer_real(command.height);
    }
}

static const float deck[] = {0, 0, 3, 4, 0, 3, 4, 2, 3.5};
static const PV_POLYGON_ID ids[] = {0xffffffffffffffffULL, 0};

/* The words are the part's name, the x of its links, how many triangles and links it has, a radius, and a cost. */
static void part(void) {
    static const int counts[] = {3}, areas[] = {2};
    float x = (float)whole(2), costs[] = {0, 0, 0};
    pv_link links[] = {{{x, 0, 3}, {x, 1, 0}, 0}, {{x, 2, 3}, {x, 3, 0}, 1}};
    pv_mesh mesh = {deck, counts, (int)whole(3), areas, ids, links, (int)whole(4), real(5), costs, 0, NULL};
    if (whole(6)) costs[whole(6) % 3] = (float)whole(6), mesh.area_count = (int)whole(6) % 3 + 1;
    if (*words[1]) pv_navmesh_part(pv, words[1], &mesh);
    else pv_navmesh3(pv, &mesh);
}

static void search(void) {
    pv_event(pv, "search", "'graph':true,'from':[%g,%g,%g],'to':[%g,%g,%g]", 0.5, 1.0, 3.0, 4.0, 1.0, 3.0);
    pv_event(pv, "node", "'act':'expand','node':%llu,'at':[0.5,1,3],'g':0", ids[0]);
    pv_event(pv, "node", "'act':'reach','node':%s,'parent':%llu,'at':[2,1,3],'g':1.5", "gate", ids[0]);
    pv_event(pv, "node", "'act':'end','node':0,'parent':[2,1,3],'at':[4,1,3],'g':3.5");
}

static void obey_in_3d(void) {
    if (is("part")) part();
    if (is("unpart")) pv_navmesh_part(pv, words[1], NULL);
    if (is("narrowed")) pv_map_with(pv, 2, 1, "..", NULL, "'agent_radius':%g", 0.25);
    if (is("spawn3")) pv_spawn3(pv, whole(1), real(2), real(3), real(4), 0.25, "'height':%g", 1.75);
    if (is("move3")) pv_move3(pv, whole(1), real(2), real(3), real(4));
    if (is("order3")) pv_order3(pv, whole(1), real(2), real(3), real(4), "'range':%g", 0.5);
    if (is("path3")) pv_path3(pv, whole(1), deck, 3, (int)whole(2), ids, 2, NULL);
    if (is("search")) search();
}

static void obey(void) {
    static const float corners[] = {0, 0, 4, 0, 0, 4, 4, 0, 8, 0, 8, 4, 4, 4};
    static const int counts[] = {3, 4};
    static const float heights[] = {0, 0.5, 1, 1.5};
    int width = is("map") || is("tiles") ? (int)whole(1) : 0, height = width ? (int)strlen(words[2]) / width : 0;
    if (is("open")) open_logger();
    if (is("locale")) printf("%.1f", 1.5);
    if (is("map")) pv_map(pv, width, height, words[2], NULL);
    if (is("hills")) pv_map(pv, 2, 2, "....", heights);
    if (is("tiles")) pv_tiles(pv, (int)whole(3), (int)whole(4), width, height, words[2]);
    if (is("navmesh")) pv_navmesh(pv, corners, counts, 2);
    if (is("build")) pv_build(pv, words[1], real(2), real(3), 1, 1, "'passable_by':[%d]", 1);
    if (is("demolish")) pv_demolish(pv, words[1]);
    if (is("spawn")) pv_spawn(pv, whole(1), real(2), real(3), 0.25, "'type':%s", "scout");
    if (is("move")) pv_move(pv, whole(1), real(2), real(3));
    if (is("row")) pv_move_row(pv, whole(1), (double[]){real(2), real(3), real(4)}, 3);
    if (is("remove")) pv_remove(pv, whole(1));
    if (is("order")) pv_order(pv, whole(1), real(2), real(3), NULL);
    if (is("chase")) pv_unit(pv, whole(1), "order", "'target':%lld", whole(2));
    if (is("state")) pv_state(pv, whole(1), words[2], "'why':%s", words[3]);
    if (is("path")) pv_path(pv, whole(1), corners, (int)whole(2), NULL);
    if (is("waypoint")) pv_unit(pv, whole(1), "waypoint", "'index':%lld", whole(2));
    if (is("note")) pv_event(pv, "note", "'text':%s", words[1]);
    if (is("checksum")) pv_checksum(pv, "state", strtoull(words[1], NULL, 10));
    if (is("value")) pv_value(pv, words[1], "%llu", strtoull(words[2], NULL, 10));
    if (is("turn")) pv_turn(pv, whole(1), whole(2), real(3), real(4), whole(5));
    if (is("ping")) pv_ping(pv, whole(1), whole(2), real(3), (int)whole(4));
    if (is("stall")) pv_stall(pv, whole(1), whole(2), real(3), whole(4), words[5]);
    if (is("bare")) pv_turn(pv, 1, 2, 3, -1, -1), pv_ping(pv, 1, 2, -1, 0), pv_stall(pv, 1, 2, 3, -1, NULL);
    if (is("slider")) answer_real(pv_parameter(pv, words[1], real(2), -4, 4));
    if (is("counter")) printf("%d", pv_parameter_int(pv, words[1], (int)whole(2), 0, 9));
    if (is("switch")) printf("%d", pv_parameter_bool(pv, words[1], (int)whole(2)));
    if (is("frame")) pv_frame(pv, real(1));
    if (is("poll")) poll_logger();
    if (is("may_tick")) printf("%d", pv_may_tick(pv));
    if (is("restart")) pv_restart(pv);
    if (is("dump")) printf("%d", pv_dump(pv, words[1]));
    if (is("crowd")) crowd();
}

int main(void) {
    setlocale(LC_NUMERIC, "");
    while (fgets(line, sizeof line, stdin)) {
        split();
        obey();
        obey_in_3d();
        puts("");
        fflush(stdout);
    }
    pv_close(pv);
    return 0;
}
