/* Shows a C or C++ game's units in pathviz: as a file, live, or from a flight recorder. MIT licence.
 *
 * In one source file, define PATHVIZ_IMPLEMENTATION before including this, and on Windows include it before windows.h.
 * Define PATHVIZ_OFF for the whole build to compile it out, arguments and all, as with assert.
 * To call it from several DLLs or Unreal modules, define PATHVIZ_API as the export macro of the one that has that file.
 *
 *     pv_options options = pv_defaults("my-game", 20);
 *     options.file = "run.jsonl";
 *     pv_logger *pv = pv_open(&options);
 *     pv_spawn(pv, 7, x, y, radius, "'speed':%g,'type':%s", speed, name);
 *     pv_move(pv, 7, x, y);    // for each unit,
 *     pv_frame(pv, tick);      // and then this, at the end of each tick
 *
 * `keys` is NULL, or further keys of the event, as in pathviz's docs/traces.md. It is JSON with ' for ", in which %g
 * writes a double exactly, %s a string with its quotes, and %d, %u, %lld, %llu and %zu an integer.
 *
 * A call whose name ends in 3 takes points in all three of the game's axes. Put those axes in the header's columns:
 *
 *     options.header = "'plane':'xz','columns':['id','x','y','z']";
 *
 * Any thread may call anything until pv_close. A NULL logger does nothing.
 */
#ifndef PATHVIZ_H
#define PATHVIZ_H

#include <stddef.h>

#ifndef PV_REAL
#define PV_REAL float /* the type of your arrays of points and heights */
#endif
#ifndef PV_POLYGON_ID
#define PV_POLYGON_ID unsigned /* the type of your arrays of polygons' ids, of up to 64 bits */
#endif
#ifndef PV_COLUMNS
#define PV_COLUMNS 16 /* the most values in a unit's row */
#endif
#ifndef PATHVIZ_API
#define PATHVIZ_API
#endif
#define PV_PORT 7411
#define PV_CRASH_SECONDS 120

#if defined(__MINGW32__) && !defined(__clang__)
#define PV_KEYS(position) __attribute__((format(gnu_printf, position, position + 1)))
#elif defined(__GNUC__)
#define PV_KEYS(position) __attribute__((format(printf, position, position + 1)))
#else
#define PV_KEYS(position)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pv_logger pv_logger;
typedef long long pv_id;

typedef struct pv_options {
    const char *engine;
    double tick_rate;    /* or 0, if pv_frame is given seconds */
    const char *header;  /* NULL, or further keys, such as "'plane':'xz','tile_size':2" */
    const char *file;    /* NULL for none */
    const char *host;    /* an IPv4 address, never a name */
    int port;            /* PV_PORT, or 0 for no viewer */
    double ring_seconds; /* how much pv_dump is to have, or 0 for no ring */
    size_t ring_bytes;   /* the ring keeps less time, rather than grow beyond this */
    /* NULL, or a file that always has the last 1 to 2 times crash_seconds, even if the game is killed. */
    const char *crash_file;
    double crash_seconds;
} pv_options;

typedef enum pv_kind { PV_ORDER, PV_RESTART } pv_kind;

typedef struct pv_command {
    pv_kind kind;
    pv_id unit;
    double x, y; /* on the ground's plane */
    double height;
    int has_height; /* only on a navmesh, where the height says which floor is meant */
} pv_command;

/* An off-mesh link, such as a jump or a ladder. */
typedef struct pv_link {
    PV_REAL from[3], to[3];
    int two_way;
} pv_link;

/* A navmesh, or a part of one. Start from all zeros, and fill in what you have. */
typedef struct pv_mesh {
    const PV_REAL *xyz; /* the corners, one polygon after another */
    const int *corners_of_each;
    int polygons;
    const int *areas;         /* NULL, or each polygon's kind of ground */
    const PV_POLYGON_ID *ids; /* NULL, or the ids by which a corridor names the polygons */
    const pv_link *links;
    int link_count;
    /* The rest is true of the whole mesh, and holds until it is given again. */
    double agent_radius;       /* by which the mesh is narrowed */
    const PV_REAL *area_costs; /* of area 0, area 1 and so on */
    int area_count;
    const int *link_areas; /* NULL, or the area of each of this part's links */
} pv_mesh;

static inline pv_options pv_defaults(const char *engine, double tick_rate) {
    pv_options options = {NULL, 0, NULL, NULL, "127.0.0.1", 0, 0, 64 << 20, NULL, PV_CRASH_SECONDS};
    options.engine = engine;
    options.tick_rate = tick_rate;
    return options;
}

/* The ground. Tiles go row by row, a letter each: . land, # rock, T trees, ~ water, and a comma for shallows. */
PATHVIZ_API void pv_map(pv_logger *pv, int width, int height, const char *tiles, const PV_REAL *heights_or_null);
PATHVIZ_API void pv_map_with(pv_logger *pv, int width, int height, const char *tiles, const PV_REAL *heights_or_null,
                             const char *keys, ...) PV_KEYS(6); /* such as agent_radius */
/* Changes a part of the map, unless it goes over the edge. */
PATHVIZ_API void pv_tiles(pv_logger *pv, int x, int y, int width, int height, const char *tiles);
PATHVIZ_API void pv_navmesh(pv_logger *pv, const PV_REAL *xy, const int *corners_of_each, int polygons);
PATHVIZ_API void pv_navmesh3(pv_logger *pv, const pv_mesh *mesh);
/* Replaces one part of the navmesh. A NULL mesh removes it. */
PATHVIZ_API void pv_navmesh_part(pv_logger *pv, const char *name, const pv_mesh *mesh);
PATHVIZ_API void pv_build(pv_logger *pv, const char *name, double x, double y, double width, double height,
                          const char *keys, ...) PV_KEYS(7);
PATHVIZ_API void pv_demolish(pv_logger *pv, const char *name);

/* Units. Whatever is said of one that has not been spawned is passed over. */
PATHVIZ_API void pv_spawn(pv_logger *pv, pv_id unit, double x, double y, double radius, const char *keys, ...)
    PV_KEYS(6);
PATHVIZ_API void pv_spawn3(pv_logger *pv, pv_id unit, double x, double y, double z, double radius, const char *keys,
                           ...) PV_KEYS(7); /* the key height is that of its body */
PATHVIZ_API void pv_move(pv_logger *pv, pv_id unit, double x, double y);
PATHVIZ_API void pv_move3(pv_logger *pv, pv_id unit, double x, double y, double z);
/* The values are the header's columns after the id. */
PATHVIZ_API void pv_move_row(pv_logger *pv, pv_id unit, const double *values, int count);
PATHVIZ_API void pv_remove(pv_logger *pv, pv_id unit);
PATHVIZ_API void pv_order(pv_logger *pv, pv_id unit, double x, double y, const char *keys, ...) PV_KEYS(5);
PATHVIZ_API void pv_order3(pv_logger *pv, pv_id unit, double x, double y, double z, const char *keys, ...) PV_KEYS(6);
/* One of moving, waiting, working, holding, idle and failed. */
PATHVIZ_API void pv_state(pv_logger *pv, pv_id unit, const char *state, const char *keys, ...) PV_KEYS(4);
PATHVIZ_API void pv_path(pv_logger *pv, pv_id unit, const PV_REAL *xy, int points, const char *keys, ...) PV_KEYS(5);
/* A partial path is known not to reach the goal. The corridor is NULL, or the polygons that the path crosses. */
PATHVIZ_API void pv_path3(pv_logger *pv, pv_id unit, const PV_REAL *xyz, int points, int is_partial,
                          const PV_POLYGON_ID *corridor, int polygons, const char *keys, ...) PV_KEYS(8);
/* The units that this one's avoidance takes into account, nearest first. */
PATHVIZ_API void pv_neighbours(pv_logger *pv, pv_id unit, const pv_id *ids, int count);
/* Any event of one unit, such as settings, waypoint, marks, note, or an order with a target. */
PATHVIZ_API void pv_unit(pv_logger *pv, pv_id unit, const char *event, const char *keys, ...) PV_KEYS(4);

/* An event that is no part of the scene, such as draw, search, node, note or timings. */
PATHVIZ_API void pv_event(pv_logger *pv, const char *event, const char *keys, ...) PV_KEYS(3);
PATHVIZ_API void pv_checksum(pv_logger *pv, const char *name, unsigned long long value);
PATHVIZ_API void pv_value(pv_logger *pv, const char *name, const char *format, ...) PV_KEYS(3); /* such as "%llu" */

/* A lockstep game's network, in milliseconds. A negative delay_ms, bytes or culprit, or a NULL cause, is left out.
 * Log a turn as it begins, and a stall as it ends. A ping's ms is negative if no answer came. */
PATHVIZ_API void pv_turn(pv_logger *pv, pv_id peer, long long turn, double ms, double delay_ms, long long bytes);
PATHVIZ_API void pv_ping(pv_logger *pv, pv_id from, pv_id to, double ms, int relayed);
PATHVIZ_API void pv_stall(pv_logger *pv, pv_id peer, long long turn, double ms, pv_id culprit, const char *cause);

/* Ends a tick, and gives its number, or the time in seconds, to all that was said in it. */
PATHVIZ_API void pv_frame(pv_logger *pv, double when);
/* Begins a new run, with only the parameters kept. The files and the ring start again. */
PATHVIZ_API void pv_restart(pv_logger *pv);
PATHVIZ_API void pv_close(pv_logger *pv);

#ifndef PATHVIZ_OFF

/* NULL if a file cannot be made, the host is no address, or there is no file, crash file, port or ring. */
PATHVIZ_API pv_logger *pv_open(const pv_options *options);
/* What the viewer asks of the game. Call it until it returns 0, each time round the loop, paused or not. */
PATHVIZ_API int pv_poll(pv_logger *pv, pv_command *command);
/* 0 while the viewer holds the game paused, but for once after each step. */
PATHVIZ_API int pv_may_tick(pv_logger *pv);
/* Each shows a slider or a switch, and returns the value to use. Call them after polling. */
PATHVIZ_API double pv_parameter(pv_logger *pv, const char *name, double value, double low, double high);
PATHVIZ_API int pv_parameter_int(pv_logger *pv, const char *name, int value, int low, int high);
PATHVIZ_API int pv_parameter_bool(pv_logger *pv, const char *name, int value);
/* Writes the ring as a trace, up to the last frame. 0 if there is no ring, or it cannot be written. */
PATHVIZ_API int pv_dump(pv_logger *pv, const char *file);

#else

static inline pv_logger *pv_open(const pv_options *options) { return (void)options, (pv_logger *)NULL; }
static inline int pv_dump(pv_logger *pv, const char *file) { return (void)pv, (void)file, 0; }
#define PV_UNUSED(...) ((void)sizeof((__VA_ARGS__, 0))) /* checks the arguments, and never works them out */
#define pv_poll(pv, command) ((void)(pv), (void)(command), 0)
#define pv_may_tick(pv) ((void)(pv), 1)
#define pv_parameter(pv, name, value, low, high) ((void)(pv), (double)(value))
#define pv_parameter_int(pv, name, value, low, high) ((void)(pv), (int)(value))
#define pv_parameter_bool(pv, name, value) ((void)(pv), (int)(value))
#define pv_map(...) PV_UNUSED(pv_map(__VA_ARGS__))
#define pv_map_with(...) PV_UNUSED(pv_map_with(__VA_ARGS__))
#define pv_tiles(...) PV_UNUSED(pv_tiles(__VA_ARGS__))
#define pv_navmesh(...) PV_UNUSED(pv_navmesh(__VA_ARGS__))
#define pv_navmesh3(...) PV_UNUSED(pv_navmesh3(__VA_ARGS__))
#define pv_navmesh_part(...) PV_UNUSED(pv_navmesh_part(__VA_ARGS__))
#define pv_build(...) PV_UNUSED(pv_build(__VA_ARGS__))
#define pv_demolish(...) PV_UNUSED(pv_demolish(__VA_ARGS__))
#define pv_spawn(...) PV_UNUSED(pv_spawn(__VA_ARGS__))
#define pv_spawn3(...) PV_UNUSED(pv_spawn3(__VA_ARGS__))
#define pv_move(...) PV_UNUSED(pv_move(__VA_ARGS__))
#define pv_move3(...) PV_UNUSED(pv_move3(__VA_ARGS__))
#define pv_move_row(...) PV_UNUSED(pv_move_row(__VA_ARGS__))
#define pv_remove(...) PV_UNUSED(pv_remove(__VA_ARGS__))
#define pv_order(...) PV_UNUSED(pv_order(__VA_ARGS__))
#define pv_order3(...) PV_UNUSED(pv_order3(__VA_ARGS__))
#define pv_state(...) PV_UNUSED(pv_state(__VA_ARGS__))
#define pv_path(...) PV_UNUSED(pv_path(__VA_ARGS__))
#define pv_path3(...) PV_UNUSED(pv_path3(__VA_ARGS__))
#define pv_neighbours(...) PV_UNUSED(pv_neighbours(__VA_ARGS__))
#define pv_unit(...) PV_UNUSED(pv_unit(__VA_ARGS__))
#define pv_event(...) PV_UNUSED(pv_event(__VA_ARGS__))
#define pv_checksum(...) PV_UNUSED(pv_checksum(__VA_ARGS__))
#define pv_value(...) PV_UNUSED(pv_value(__VA_ARGS__))
#define pv_turn(...) PV_UNUSED(pv_turn(__VA_ARGS__))
#define pv_ping(...) PV_UNUSED(pv_ping(__VA_ARGS__))
#define pv_stall(...) PV_UNUSED(pv_stall(__VA_ARGS__))
#define pv_frame(...) PV_UNUSED(pv_frame(__VA_ARGS__))
#define pv_restart(...) PV_UNUSED(pv_restart(__VA_ARGS__))
#define pv_close(...) PV_UNUSED(pv_close(__VA_ARGS__))

#endif

#ifdef __cplusplus
}
#endif
#endif

/* ================================================================================================================== */

#if defined(PATHVIZ_IMPLEMENTATION) && !defined(PATHVIZ_OFF) && !defined(PATHVIZ_IMPLEMENTED)
#define PATHVIZ_IMPLEMENTED

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* ---- The system ---- */

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32")
#pragma warning(push)
#pragma warning(disable : 4996) /* fopen */
#endif

typedef SOCKET pvi_socket;
typedef SRWLOCK pvi_mutex;
#define PVI_NO_SOCKET INVALID_SOCKET
#define pvi_make_mutex InitializeSRWLock
#define pvi_free_mutex (void)
#define pvi_lock AcquireSRWLockExclusive
#define pvi_unlock ReleaseSRWLockExclusive
#define pvi_close_socket closesocket
#define PVI_BYTES(size) (int)(size)

static int pvi_replace(const char *from, const char *to) { return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING); }

static int pvi_would_block(void) { return WSAGetLastError() == WSAEWOULDBLOCK; }

static pvi_socket pvi_new_socket(void) {
    WSADATA about;
    u_long yes = 1;
    pvi_socket made = socket(AF_INET, SOCK_STREAM, 0);
    if (made == PVI_NO_SOCKET && !WSAStartup(MAKEWORD(2, 2), &about)) made = socket(AF_INET, SOCK_STREAM, 0);
    if (made != PVI_NO_SOCKET) ioctlsocket(made, (long)FIONBIO, &yes);
    return made;
}

static int pvi_is_through(pvi_socket dialled) {
    struct timeval at_once = {0, 0};
    fd_set writable;
    writable.fd_count = 1;
    writable.fd_array[0] = dialled;
    return select(0, NULL, &writable, NULL, &at_once) == 1;
}

#else
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

typedef int pvi_socket;
typedef pthread_mutex_t pvi_mutex;
#define PVI_NO_SOCKET (-1)
#define pvi_make_mutex(mutex) pthread_mutex_init(mutex, NULL)
#define pvi_free_mutex pthread_mutex_destroy
#define pvi_lock pthread_mutex_lock
#define pvi_unlock pthread_mutex_unlock
#define pvi_close_socket close
#define PVI_BYTES(size) (size)

static int pvi_replace(const char *from, const char *to) { return !rename(from, to); }

static int pvi_would_block(void) { return errno == EAGAIN || errno == EINTR; }

static pvi_socket pvi_new_socket(void) {
    pvi_socket made = socket(AF_INET, SOCK_STREAM, 0);
    if (made == PVI_NO_SOCKET) return made;
    fcntl(made, F_SETFL, O_NONBLOCK);
    fcntl(made, F_SETFD, FD_CLOEXEC);
#ifdef SO_NOSIGPIPE
    int yes = 1;
    setsockopt(made, SOL_SOCKET, SO_NOSIGPIPE, &yes, sizeof yes);
#endif
    return made;
}

static int pvi_is_through(pvi_socket dialled) {
    struct sockaddr_in peer;
    socklen_t size = sizeof peer;
    return getpeername(dialled, (struct sockaddr *)&peer, &size) == 0;
}
#endif

#ifdef MSG_NOSIGNAL
#define PVI_NO_SIGNAL MSG_NOSIGNAL
#else
#define PVI_NO_SIGNAL 0
#endif

/* ---- JSON ---- */

typedef struct pvi_text {
    char *data;
    size_t size, room;
    int is_broken; /* memory ran out. This passes to whatever the text is added to, and none of it is written. */
} pvi_text;

static void pvi_put(pvi_text *text, const char *data, size_t size) {
    if (size > text->room - text->size) {
        size_t room = (text->size + size) / 2 * 3 + 16;
        char *larger = (char *)realloc(text->data, room);
        if (!larger) {
            text->is_broken = 1;
            return;
        }
        text->data = larger;
        text->room = room;
    }
    if (size) memcpy(text->data + text->size, data, size);
    text->size += size;
}

static void pvi_puts(pvi_text *text, const char *string) { pvi_put(text, string, strlen(string)); }

static void pvi_append(pvi_text *text, const pvi_text *more) {
    pvi_put(text, more->data, more->size);
    text->is_broken |= more->is_broken;
}

static pvi_text *pvi_clear(pvi_text *text) {
    text->size = 0;
    text->is_broken = 0;
    return text;
}

static int pvi_is_same(const pvi_text *one, const pvi_text *other) {
    return one->size == other->size && (!one->size || !memcmp(one->data, other->data, one->size));
}

static int pvi_write(FILE *file, const pvi_text *text) {
    return !text->is_broken && (!text->size || fwrite(text->data, 1, text->size, file) == text->size);
}

static void pvi_unsigned(pvi_text *text, unsigned long long value) {
    char digits[20];
    size_t start = sizeof digits;
    do digits[--start] = (char)('0' + value % 10);
    while (value /= 10);
    pvi_put(text, digits + start, sizeof digits - start);
}

static void pvi_signed(pvi_text *text, long long value) {
    if (value < 0) pvi_puts(text, "-");
    pvi_unsigned(text, value < 0 ? 0 - (unsigned long long)value : (unsigned long long)value);
}

/* Doubles are judged by their bits, because -ffast-math takes every one of them to be finite. */
static uint64_t pvi_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static int pvi_is_finite(double value) { return (pvi_bits(value) >> 52 & 0x7ff) != 0x7ff; }

/* The digits of rest / 2^point, until they are within 1 / 2^point of it: half way to the next double. */
static void pvi_fraction(pvi_text *text, uint64_t rest, int point) {
    char digits[24] = ".";
    size_t count = 1;
    uint64_t one = (uint64_t)1 << point, slack = 1;
    do {
        rest *= 10;
        slack *= 10;
        digits[count++] = (char)('0' + (rest >> point));
        rest &= one - 1;
    } while (rest >= slack && one - rest >= slack);
    if (rest > one / 2) digits[count - 1]++;
    pvi_put(text, digits, count);
}

/* For the very large and the very small. Whatever the locale has for a decimal point becomes a dot. */
static void pvi_printed(pvi_text *text, double value) {
    char printed[48];
    snprintf(printed, sizeof printed, "%.16e", value);
    size_t before = strspn(printed, "-0123456789");
    pvi_put(text, printed, before);
    pvi_puts(text, ".");
    pvi_puts(text, printed + before + strcspn(printed + before, "0123456789"));
}

/* Writes a small value in the form 2e-3, if 12 decimal places hold it exactly. That is much faster than snprintf. */
static int pvi_short_fraction(pvi_text *text, double value) {
    volatile double scale = 1e12; /* so that -ffast-math really divides */
    long long digits = (long long)(value * scale + (value < 0 ? -0.5 : 0.5));
    unsigned places = 12;
    if (!digits || pvi_bits((double)digits / scale) != pvi_bits(value)) return 0;
    for (; digits % 10 == 0; digits /= 10) places--;
    pvi_signed(text, digits);
    pvi_puts(text, "e-");
    pvi_unsigned(text, places);
    return 1;
}

static void pvi_number(pvi_text *text, double value) {
    uint64_t bits = pvi_bits(value), halves = ((bits & 0xfffffffffffffULL) | 1ULL << 52) << 1;
    int point = 1076 - (int)(bits >> 52 & 0x7ff); /* the value is halves / 2^point */
    if (!pvi_is_finite(value)) pvi_puts(text, "null");
    else if (!bits) pvi_puts(text, "0");
    else if (point < 1 || point > 60) {
        if (point < 1 || !pvi_short_fraction(text, value)) pvi_printed(text, value);
    } else {
        uint64_t rest = halves & ((1ULL << point) - 1);
        if (bits >> 63) pvi_puts(text, "-");
        pvi_unsigned(text, halves >> point);
        if (rest) pvi_fraction(text, rest, point);
    }
}

/* Takes one letter of UTF-8. What is not UTF-8 becomes U+FFFD. */
static unsigned long pvi_letter(const unsigned char **at, const unsigned char *end) {
    unsigned long code = *(*at)++;
    int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
    if (code < 0x80) return code;
    if (code < 0xc2 || code > 0xf4) return 0xfffd;
    code &= 0x3fu >> more;
    for (; more && *at < end && (**at & 0xc0) == 0x80; more--) code = code << 6 | (*(*at)++ & 0x3fu);
    return more || code > 0x10ffff || code >> 11 == 0xd800 >> 11 ? 0xfffd : code;
}

static void pvi_escape(pvi_text *text, unsigned long code) {
    char escape[6] = {'\\', 'u', 0, 0, 0, 0};
    for (int i = 0; i < 4; i++) escape[5 - i] = "0123456789abcdef"[code >> 4 * i & 15];
    pvi_put(text, escape, sizeof escape);
}

/* Adds UTF-8 as ASCII. Unless it is JSON already, its quotes and backslashes are escaped too. */
static void pvi_ascii(pvi_text *text, const char *string, size_t size, int is_json) {
    const unsigned char *at = (const unsigned char *)string, *end = at + size;
    while (at < end) {
        unsigned long code = pvi_letter(&at, end);
        char plain = (char)code;
        if (!is_json && (code == '"' || code == '\\')) pvi_puts(text, "\\");
        if (code > 0xffff) pvi_escape(text, 0xd800 + ((code - 0x10000) >> 10));
        if (code >= ' ' && code <= '~') pvi_put(text, &plain, 1);
        else pvi_escape(text, code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
    }
}

static void pvi_string(pvi_text *text, const char *string, size_t size) {
    pvi_puts(text, "\"");
    pvi_ascii(text, string, size, 0);
    pvi_puts(text, "\"");
}

/* Writes the argument of one % conversion, and returns the conversion's last letter. */
static const char *pvi_convert(pvi_text *text, const char *at, va_list *list) {
    size_t size = sizeof(int);
    for (at += strspn(at, "0123456789.+-# h"); *at && strchr("lzjt", *at); at++)
        size = *at == 'j' || at[-1] == 'l' ? sizeof(long long) : *at == 'l' ? sizeof(long) : sizeof(size_t);
    if (!*at) return at - 1;
    if (*at == '%') pvi_puts(text, "%");
    else if (strchr("gfeGFE", *at)) pvi_number(text, va_arg(*list, double));
    else if (strchr("di", *at)) pvi_signed(text, size > sizeof(int) ? va_arg(*list, long long) : va_arg(*list, int));
    else if (*at == 's') {
        const char *string = va_arg(*list, const char *);
        if (string) pvi_string(text, string, strlen(string));
        else pvi_puts(text, "null");
    } else pvi_unsigned(text, size > sizeof(int) ? va_arg(*list, unsigned long long) : va_arg(*list, unsigned));
    return at;
}

static void pvi_format_letter(pvi_text *text, const char *at) {
    pvi_put(text, *at == '\'' ? "\"" : *at == '\n' ? " " : at, 1);
}

static void pvi_expand(pvi_text *text, const char *format, va_list *list) {
    for (const char *at = format; *at; at++) {
        if (*at == '%') at = pvi_convert(text, at + 1, list);
        else pvi_format_letter(text, at);
    }
}

/* Adds `lead` and the calling function's own variable arguments, if it has a format for them. */
#define PVI_ARGUMENTS(text, lead, format)                                                                              \
    do {                                                                                                               \
        va_list list;                                                                                                  \
        if (!format || !*format) break;                                                                                \
        va_start(list, format);                                                                                        \
        pvi_puts(text, lead);                                                                                          \
        pvi_expand(text, format, &list);                                                                               \
        va_end(list);                                                                                                  \
    } while (0)

static void pvi_format(pvi_text *text, const char *format, ...) PV_KEYS(2);
static void pvi_format(pvi_text *text, const char *format, ...) { PVI_ARGUMENTS(text, "", format); }

static void pvi_table(pvi_text *text, const PV_REAL *values, int width, int height) {
    pvi_puts(text, "[");
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) pvi_format(text, x ? ",%g" : y ? ",[%g" : "[%g", (double)*values++);
        pvi_puts(text, "]");
    }
    pvi_puts(text, "]");
}

static void pvi_rows(pvi_text *text, const char *tiles, int width, int height) {
    for (int y = 0; y < height; y++, tiles += width) {
        pvi_format(text, y ? "," : ",'rows':[");
        pvi_string(text, tiles, (size_t)width);
    }
    pvi_puts(text, "]");
}

static void pvi_ids(pvi_text *text, const char *key, const PV_POLYGON_ID *ids, int count) {
    if (!ids || count < 1) return;
    pvi_format(text, ",%s:", key);
    for (int i = 0; i < count; i++) {
        pvi_puts(text, i ? "," : "[");
        if (ids[i] > 0) pvi_unsigned(text, (unsigned long long)ids[i]);
        else pvi_signed(text, (long long)ids[i]);
    }
    pvi_puts(text, "]");
}

static void pvi_point3(pvi_text *text, const char *key, const PV_REAL *xyz) {
    pvi_format(text, "%s:[%g,%g,%g],", key, (double)xyz[0], (double)xyz[1], (double)xyz[2]);
}

/* Adds the keys of a mesh's polygons and links. Each corner has this many axes. */
static void pvi_mesh_keys(pvi_text *text, const pv_mesh *mesh, int axes) {
    const PV_REAL *corners = mesh->xyz;
    for (int i = 0; i < mesh->polygons; corners += axes * mesh->corners_of_each[i++]) {
        pvi_format(text, i ? "," : ",'polygons':[");
        pvi_table(text, corners, axes, mesh->corners_of_each[i]);
    }
    if (mesh->polygons > 0) pvi_puts(text, "]");
    for (int i = 0; mesh->areas && i < mesh->polygons; i++)
        pvi_format(text, i ? ",%d" : ",'areas':[%d", mesh->areas[i]);
    if (mesh->areas && mesh->polygons > 0) pvi_puts(text, "]");
    pvi_ids(text, "ids", mesh->ids, mesh->polygons);
    for (int i = 0; i < mesh->link_count; i++) {
        pvi_format(text, i ? ",{" : ",'links':[{");
        pvi_point3(text, "from", mesh->links[i].from);
        pvi_point3(text, "to", mesh->links[i].to);
        if (mesh->link_areas && mesh->link_areas[i]) pvi_format(text, "'area':%d,", mesh->link_areas[i]);
        pvi_format(text, mesh->links[i].two_way ? "'two_way':true}" : "'two_way':false}");
    }
    if (mesh->link_count > 0) pvi_puts(text, "]");
}

/* Adds a unit's row to a list of them. */
static void pvi_row(pvi_text *rows, pv_id unit, const double *values, int count) {
    pvi_puts(rows, rows->size ? ",[" : "[");
    pvi_signed(rows, unit);
    for (int i = 0; i < count; i++) {
        pvi_puts(rows, ",");
        pvi_number(rows, values[i]);
    }
    pvi_puts(rows, "]");
}

static void pvi_frame_line(pvi_text *text, pvi_text *rows) {
    pvi_format(text, "{'e':'frame','units':[");
    pvi_append(text, rows);
    pvi_puts(text, "]}\n");
    pvi_clear(rows);
}

/* ---- The scene: all that a trace must say first, if it is to start now ---- */

enum { PVI_SPAWN, PVI_SETTINGS, PVI_ORDER, PVI_STATE, PVI_PATH, PVI_WAYPOINT, PVI_MARKS, PVI_NEIGHBOURS, PVI_LINES };
enum { PVI_OLDER, PVI_YOUNGER, PVI_CRASH_FILES };
enum { PVI_NOTHING, PVI_HEADER, PVI_GAP };
enum { PVI_PARAMETERS, PVI_VALUES, PVI_BUILDINGS, PVI_UNITS, PVI_PARTS, PVI_LISTS };
enum {
    PVI_SPANS = 4,               /* the ring keeps this many whole spans, and the one that is being filled */
    PVI_BACKLOG = 4 << 20,       /* bytes that a viewer may fall behind */
    PVI_LONGEST_TICK = 32 << 20, /* bytes that may wait for pv_frame */
    PVI_CRASH_BYTES = 256 << 20, /* at which the younger crash file replaces the older, whatever its age */
    PVI_LONGEST_COMMAND = 1 << 16
};

/* A unit, or else a parameter, value, building or part of the navmesh, which has a name and one line. */
typedef struct pvi_thing {
    pv_id id;
    pvi_text name, lines[PVI_LINES];
    int columns, has_wish;
    double row[PV_COLUMNS], wish;
} pvi_thing;

typedef struct pvi_list {
    pvi_thing **things; /* units are sorted by id */
    size_t count, room;
} pvi_list;

typedef struct pvi_span {
    pvi_text scene, body;
} pvi_span;

typedef struct pvi_link {
    struct sockaddr_in address;
    pvi_socket socket;
    time_t dialled_at;
    int is_up, is_paused, steps, is_polling;
    int owed; /* PVI_HEADER or PVI_GAP, which goes with the scene as soon as the outbox is empty */
    pvi_text outbox;
    size_t limit, received, taken;
    char inbox[PVI_LONGEST_COMMAND];
} pvi_link;

/* Each tick goes to both files. When the younger is old enough, it replaces the older, and a new one is started. */
typedef struct pvi_crash {
    pvi_text paths[PVI_CRASH_FILES];
    FILE *files[PVI_CRASH_FILES];
    double duration, ends_at; /* on the logger's clock. The duration is 0 if there is no crash file */
    int has_end;
    size_t size; /* that the ticks have added to the younger */
} pvi_crash;

struct pv_logger {
    pvi_mutex mutex;
    pvi_text header, line, rows, pending, scratch;
    const char *clock;
    double now;
    int has_time, width, height;
    pvi_text map, grid, hashes; /* `map` is a line that lacks its end, and its rows: those are in `grid` */
    double agent_radius, *area_costs; /* of the navmesh, and added to each part's line; 0 where none was given */
    int area_count;
    pvi_list lists[PVI_LISTS];
    pvi_text path;
    FILE *file;
    pvi_crash crash;
    pvi_span spans[PVI_SPANS + 1]; /* the oldest first */
    int newest;
    double span_time, span_ends_at;
    size_t span_size;
    pvi_link link;
};

static pvi_thing *pvi_insert(pvi_list *list, size_t place) {
    if (list->count == list->room) {
        pvi_thing **larger = (pvi_thing **)realloc(list->things, (2 * list->room + 16) * sizeof *larger);
        if (!larger) return NULL;
        list->things = larger;
        list->room = 2 * list->room + 16;
    }
    pvi_thing *thing = (pvi_thing *)calloc(1, sizeof *thing);
    if (!thing) return NULL;
    memmove(list->things + place + 1, list->things + place, (list->count++ - place) * sizeof thing);
    return list->things[place] = thing;
}

static void pvi_delete(pvi_list *list, size_t place) {
    pvi_thing *thing = list->things[place];
    for (int i = 0; i < PVI_LINES; i++) free(thing->lines[i].data);
    free(thing->name.data);
    free(thing);
    memmove(list->things + place, list->things + place + 1, (--list->count - place) * sizeof thing);
}

static void pvi_empty(pvi_list *list) {
    while (list->count) pvi_delete(list, list->count - 1);
}

/* Where the unit is in its list, or where it would go. */
static size_t pvi_unit_place(const pvi_list *units, pv_id id) {
    size_t low = 0, high = units->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (units->things[middle]->id < id) low = middle + 1;
        else high = middle;
    }
    return low;
}

static pvi_thing *pvi_find_unit(pv_logger *pv, pv_id id) {
    const pvi_list *units = &pv->lists[PVI_UNITS];
    size_t place = pvi_unit_place(units, id);
    return place < units->count && units->things[place]->id == id ? units->things[place] : NULL;
}

static size_t pvi_name_place(const pvi_list *list, const char *name) {
    size_t place = 0;
    while (place < list->count && strcmp(list->things[place]->name.data, name)) place++;
    return place;
}

static pvi_thing *pvi_new_named(pvi_list *list, const char *name) {
    pvi_thing *thing = pvi_insert(list, list->count);
    if (thing) pvi_put(&thing->name, name, strlen(name) + 1);
    if (!thing || !thing->name.is_broken) return thing;
    pvi_delete(list, list->count - 1);
    return NULL;
}

/* The thing of that name, which is added if it is new. */
static pvi_thing *pvi_named(pvi_list *list, const char *name) {
    size_t place = pvi_name_place(list, name);
    return place < list->count ? list->things[place] : pvi_new_named(list, name);
}

static void pvi_map_line(const pv_logger *pv, pvi_text *text) {
    pvi_append(text, &pv->map);
    if (pv->height) pvi_rows(text, pv->grid.data, pv->width, pv->height);
}

/* Adds the keys that are true of the whole navmesh. Every part has them, since any part may be removed. */
static void pvi_mesh_settings(const pv_logger *pv, pvi_text *text) {
    int costs = 0;
    if (pv->agent_radius > 0) pvi_format(text, ",'agent_radius':%g", pv->agent_radius);
    for (int area = 0; area < pv->area_count; area++)
        if (pv->area_costs[area] > 0)
            pvi_format(text, costs++ ? ",'%d':%g" : ",'area_costs':{'%d':%g", area, pv->area_costs[area]);
    if (costs) pvi_puts(text, "}");
}

static void pvi_ground_lines(const pv_logger *pv, pvi_text *text) {
    const pvi_list *parts = &pv->lists[PVI_PARTS];
    pvi_map_line(pv, text);
    if (pv->map.size) pvi_puts(text, "}\n");
    for (size_t i = 0; i < parts->count; i++) {
        pvi_append(text, &parts->things[i]->lines[0]);
        pvi_mesh_settings(pv, text);
        pvi_puts(text, "}\n");
    }
}

/* Adds lines, with the time in the first of them. */
static void pvi_stamp(const pv_logger *pv, pvi_text *text, const pvi_text *lines) {
    size_t brace = pv->has_time && lines->size;
    if (brace) pvi_format(text, "{%s:%g,", pv->clock, pv->now);
    if (lines->size) pvi_put(text, lines->data + brace, lines->size - brace);
    text->is_broken |= lines->is_broken;
}

static void pvi_scene(const pv_logger *pv, pvi_text *text) {
    const pvi_list *units = &pv->lists[PVI_UNITS];
    pvi_text lines = {NULL, 0, 0, 0}, rows = {NULL, 0, 0, 0};
    pvi_ground_lines(pv, &lines);
    for (const pvi_list *list = pv->lists; list <= units; list++)
        for (size_t i = 0; i < list->count; i++) pvi_append(&lines, &list->things[i]->lines[0]);
    for (size_t i = 0; i < units->count; i++) {
        const pvi_thing *unit = units->things[i];
        for (int kind = PVI_SETTINGS; kind < PVI_LINES; kind++) pvi_append(&lines, &unit->lines[kind]);
        if (unit->columns) pvi_row(&rows, unit->id, unit->row, unit->columns);
    }
    pvi_append(&lines, &pv->hashes);
    if (pv->has_time) pvi_frame_line(&lines, &rows);
    pvi_stamp(pv, text, &lines);
    free(lines.data);
    free(rows.data);
}

/* ---- The viewer, which is never waited for ---- */

static void pvi_hang_up(pvi_link *link) {
    if (link->socket != PVI_NO_SOCKET) pvi_close_socket(link->socket);
    link->socket = PVI_NO_SOCKET;
    link->is_up = link->is_paused = link->steps = 0;
    link->received = link->taken = 0;
    link->owed = PVI_HEADER;
    pvi_clear(&link->outbox);
}

/* Tries once a second, and says if it is through. */
static int pvi_dial(pvi_link *link) {
    int yes = 1;
    if (link->socket != PVI_NO_SOCKET && pvi_is_through(link->socket)) return 1;
    if (time(NULL) == link->dialled_at) return 0;
    link->dialled_at = time(NULL);
    pvi_hang_up(link);
    if ((link->socket = pvi_new_socket()) == PVI_NO_SOCKET) return 0;
    setsockopt(link->socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&yes, sizeof yes);
    if (!connect(link->socket, (struct sockaddr *)&link->address, sizeof link->address)) return 1;
    return pvi_is_through(link->socket);
}

static void pvi_push(pvi_link *link) {
    pvi_text *outbox = &link->outbox;
    if (outbox->is_broken) pvi_hang_up(link);
    if (!outbox->size) return;
    long sent = (long)send(link->socket, outbox->data, PVI_BYTES(outbox->size), PVI_NO_SIGNAL);
    if (sent > 0) memmove(outbox->data, outbox->data + sent, outbox->size -= (size_t)sent);
    else if (!pvi_would_block()) pvi_hang_up(link);
}

static void pvi_send(pv_logger *pv, const pvi_text *text) {
    pvi_link *link = &pv->link;
    if (!link->is_up && !(link->is_up = pvi_dial(link))) return;
    if (text->size && !link->owed && link->outbox.size > link->limit) link->owed = PVI_GAP;
    if (!link->owed) pvi_append(&link->outbox, text);
    pvi_push(link);
    if (!link->is_up || !link->owed || link->outbox.size) return;
    if (link->owed == PVI_HEADER) pvi_append(&link->outbox, &pv->header);
    else pvi_puts(&link->outbox, "{\"e\":\"gap\",\"reset\":true}\n");
    pvi_scene(pv, &link->outbox);
    link->owed = PVI_NOTHING;
    link->limit = link->outbox.size + PVI_BACKLOG;
    pvi_push(link);
}

static void pvi_receive(pvi_link *link) {
    if (!link->is_up) return;
    if (link->received - link->taken == sizeof link->inbox) link->taken = link->received; /* too long for a command */
    memmove(link->inbox, link->inbox + link->taken, link->received -= link->taken);
    link->taken = 0;
    size_t room = sizeof link->inbox - link->received;
    long got = (long)recv(link->socket, link->inbox + link->received, PVI_BYTES(room), 0);
    if (got > 0) link->received += (size_t)got;
    else if (!got || !pvi_would_block()) pvi_hang_up(link);
}

static const char *pvi_next_line(pvi_link *link) {
    char *line = link->inbox + link->taken, *end = (char *)memchr(line, '\n', link->received - link->taken);
    if (!end) return NULL;
    *end = 0;
    link->taken = (size_t)(end + 1 - link->inbox);
    return line;
}

/* Moves on past these words, if they come next. As in a format, ' stands for ". */
static int pvi_skip(const char **at, const char *words) {
    const char *next = *at;
    for (; *words; words++, next++)
        if (*next != (*words == '\'' ? '"' : *words)) return 0;
    *at = next;
    return 1;
}

/* strtod wants the locale's decimal point, so 1.5 is given to it as 15e-1. */
static int pvi_take_number(const char **at, double *value) {
    size_t whole = strspn(*at, "-0123456789"), dot = (*at)[whole] == '.';
    const char *fraction = *at + whole + dot;
    size_t places = strspn(fraction, "0123456789");
    char *end = (char *)fraction + places, plain[96];
    long exponent = *end == 'e' || *end == 'E' ? strtol(end + 1, &end, 10) : 0;
    if (!whole || whole + places > 64 || exponent < -999 || exponent > 999) return 0;
    snprintf(plain, sizeof plain, "%.*s%.*se%ld", (int)whole, *at, (int)places, fraction, exponent - (long)places);
    *at = end;
    *value = strtod(plain, &end);
    return !*end && pvi_is_finite(*value);
}

static int pvi_take_order(pv_logger *pv, const char *at, pv_command *command) {
    char *end;
    command->kind = PV_ORDER;
    command->unit = strtoll(at, &end, 10);
    if (end == at || !pvi_find_unit(pv, command->unit)) return 0;
    at = end;
    int is_read = pvi_skip(&at, ",'goal':[") && pvi_take_number(&at, &command->x) && pvi_skip(&at, ",") &&
                  pvi_take_number(&at, &command->y) && pvi_skip(&at, "]");
    command->height = 0;
    command->has_height = is_read && pvi_skip(&at, ",'height':");
    return command->has_height ? pvi_take_number(&at, &command->height) : is_read;
}

static void pvi_take_wish(pv_logger *pv, const char *at) {
    const pvi_list *parameters = &pv->lists[PVI_PARAMETERS];
    for (size_t i = 0; i < parameters->count; i++) {
        pvi_thing *parameter = parameters->things[i];
        pvi_format(pvi_clear(&pv->line), "%s,'value':", parameter->name.data);
        if (pv->line.is_broken || strncmp(at, pv->line.data, pv->line.size)) continue;
        at += pv->line.size;
        double wish = pvi_skip(&at, "true");
        if (wish > 0 || pvi_skip(&at, "false") || pvi_take_number(&at, &wish)) {
            parameter->wish = wish;
            parameter->has_wish = 1;
        }
        return;
    }
}

/* Returns 1 if the line is a command for the game, rather than for the logger. */
static int pvi_understand(pv_logger *pv, const char *line, pv_command *command) {
    pvi_link *link = &pv->link;
    pvi_text *said = pvi_clear(&pv->scratch);
    pvi_ascii(said, line, strlen(line), 1); /* so that a name is spelt as we spell it */
    pvi_put(said, "", 1);
    const char *at = said->data;
    if (said->is_broken || !pvi_skip(&at, "{'do':")) return 0;
    if (pvi_skip(&at, "'order','id':")) return pvi_take_order(pv, at, command);
    if (pvi_skip(&at, "'set','name':")) pvi_take_wish(pv, at);
    else if (pvi_skip(&at, "'pause'")) link->is_paused = 1, link->steps = 0;
    else if (pvi_skip(&at, "'resume'")) link->is_paused = link->steps = 0;
    else if (pvi_skip(&at, "'step'")) link->is_paused = 1, link->steps++;
    else if (pvi_skip(&at, "'restart'")) return command->kind = PV_RESTART, 1;
    return 0;
}

/* ---- Where the lines go ---- */

static void pvi_close_file(FILE **file) {
    if (*file) fclose(*file);
    *file = NULL;
}

static void pvi_to_file(FILE **file, const pvi_text *text) {
    if (*file && !(pvi_write(*file, text) && !fflush(*file))) pvi_close_file(file);
}

/* Makes a path with a word before its extension: run.jsonl and ".next" give run.next.jsonl. */
static int pvi_path_with(pvi_text *path, const char *file, const char *word) {
    const char *dot = strrchr(file, '.');
    if (!dot || dot == file || strpbrk(dot - 1, "/\\")) dot = file + strlen(file);
    pvi_put(path, file, (size_t)(dot - file));
    pvi_puts(path, word);
    pvi_put(path, dot, strlen(dot) + 1);
    return !path->is_broken;
}

/* Keeps the last run's crash file under another name, and makes a new one. */
static int pvi_open_crash_file(pvi_crash *crash, const char *file) {
    pvi_text previous = {NULL, 0, 0, 0};
    FILE *last = fopen(file, "r+b"); /* which a folder fails */
    int is_there = last != NULL;
    pvi_close_file(&last);
    if (pvi_path_with(&previous, file, ".previous") && pvi_path_with(&crash->paths[PVI_OLDER], file, "") &&
        pvi_path_with(&crash->paths[PVI_YOUNGER], file, ".next") && (!is_there || pvi_replace(file, previous.data)))
        crash->files[PVI_OLDER] = fopen(file, "wb");
    free(previous.data);
    return crash->files[PVI_OLDER] != NULL;
}

/* Starts the younger crash file again with the header and the scene, and the older too if it is not open. */
static void pvi_begin_crash_files(pv_logger *pv) {
    pvi_crash *crash = &pv->crash;
    pvi_text start = {NULL, 0, 0, 0};
    pvi_append(&start, &pv->header);
    pvi_scene(pv, &start);
    pvi_close_file(&crash->files[PVI_YOUNGER]);
    for (int i = 0; i < PVI_CRASH_FILES; i++) {
        if (crash->files[i]) continue;
        crash->files[i] = fopen(crash->paths[i].data, "wb");
        pvi_to_file(&crash->files[i], &start);
    }
    free(start.data);
    crash->size = 0;
    crash->has_end = pv->has_time;
    crash->ends_at = pv->now + crash->duration;
}

static void pvi_to_crash_files(pv_logger *pv, const pvi_text *text) {
    pvi_crash *crash = &pv->crash;
    for (int i = 0; i < PVI_CRASH_FILES; i++) pvi_to_file(&crash->files[i], text);
    crash->size += text->size;
    if (!crash->has_end) crash->has_end = pv->has_time, crash->ends_at = pv->now + crash->duration;
    if (pv->now < crash->ends_at && crash->size <= PVI_CRASH_BYTES) return;
    int are_whole = crash->files[PVI_OLDER] && crash->files[PVI_YOUNGER];
    for (int i = 0; i < PVI_CRASH_FILES; i++) pvi_close_file(&crash->files[i]); /* Windows renames no open file, */
    if (are_whole) { /* nor over one that is being read: the older then grows for longer */
        pvi_replace(crash->paths[PVI_YOUNGER].data, crash->paths[PVI_OLDER].data);
        crash->files[PVI_OLDER] = fopen(crash->paths[PVI_OLDER].data, "ab");
    }
    pvi_begin_crash_files(pv);
}

static void pvi_close_files(pv_logger *pv) {
    pvi_close_file(&pv->file);
    for (int i = 0; i < PVI_CRASH_FILES; i++) pvi_close_file(&pv->crash.files[i]);
    if (pv->crash.duration > 0) remove(pv->crash.paths[PVI_YOUNGER].data);
    for (int i = 0; i < PVI_CRASH_FILES; i++) free(pv->crash.paths[i].data);
}

static void pvi_begin_span(pv_logger *pv) {
    if (pv->newest == PVI_SPANS) {
        pvi_span oldest = pv->spans[0];
        memmove(pv->spans, pv->spans + 1, PVI_SPANS * sizeof oldest);
        pv->spans[pv->newest--] = oldest;
    }
    pvi_span *span = &pv->spans[++pv->newest];
    pvi_scene(pv, pvi_clear(&span->scene));
    pvi_clear(&span->body);
    pv->span_ends_at = pv->now + pv->span_time;
}

static void pvi_publish(pv_logger *pv) {
    pvi_text *text = pvi_clear(&pv->scratch), *body = &pv->spans[pv->newest].body;
    if (pv->rows.size) pvi_frame_line(&pv->pending, &pv->rows);
    pvi_stamp(pv, text, &pv->pending);
    pvi_clear(&pv->pending);
    pvi_to_file(&pv->file, text);
    if (pv->crash.duration > 0) pvi_to_crash_files(pv, text);
    if (pv->span_time > 0) {
        pvi_append(body, text);
        if (pv->now >= pv->span_ends_at || body->size > pv->span_size) pvi_begin_span(pv);
    }
    if (pv->link.address.sin_port) pvi_send(pv, text);
    pvi_clear(&pv->hashes);
}

static void pvi_begin_run(pv_logger *pv) {
    pvi_append(pvi_clear(&pv->scratch), &pv->header);
    pvi_scene(pv, &pv->scratch);
    pvi_to_file(&pv->file, &pv->scratch);
    pvi_close_file(&pv->crash.files[PVI_OLDER]);
    if (pv->crash.duration > 0) pvi_begin_crash_files(pv);
    pv->newest = -1;
    pvi_begin_span(pv);
    pv->link.owed = PVI_HEADER;
    pvi_publish(pv);
}

/* Ends the line and adds it to the tick. One that is `held` in the scene is added only if it is news. */
static int pvi_add(pv_logger *pv, pvi_text *held) {
    pvi_text *line = &pv->line;
    pvi_puts(line, "}\n");
    if (held && held->size && pvi_is_same(held, line)) return 0;
    if (held) pvi_append(pvi_clear(held), line);
    pvi_append(&pv->pending, line);
    if (pv->pending.size > PVI_LONGEST_TICK) pvi_publish(pv);
    return 1;
}

static void pvi_add_named(pv_logger *pv, int list, const char *name) {
    pvi_thing *thing = pvi_named(&pv->lists[list], name);
    if (thing) pvi_add(pv, &thing->lines[0]);
}

static void pvi_add_of_unit(pv_logger *pv, pv_id id, int kind) {
    pvi_thing *unit = pvi_find_unit(pv, id);
    if (unit && pvi_add(pv, kind < PVI_LINES ? &unit->lines[kind] : NULL) && kind == PVI_PATH)
        pvi_clear(&unit->lines[PVI_WAYPOINT]);
}

static void pvi_remove(pv_logger *pv, pv_id unit) {
    if (!pvi_find_unit(pv, unit)) return;
    if (pv->rows.size) pvi_frame_line(&pv->pending, &pv->rows);
    pvi_delete(&pv->lists[PVI_UNITS], pvi_unit_place(&pv->lists[PVI_UNITS], unit));
    pvi_format(pvi_clear(&pv->line), "{'e':'remove','id':%lld", unit);
    pvi_add(pv, NULL);
}

/* Replaces any unit of that id, and starts the line of its spawn. */
static void pvi_spawn(pv_logger *pv, pv_id unit) {
    pvi_remove(pv, unit);
    pvi_thing *added = pvi_insert(&pv->lists[PVI_UNITS], pvi_unit_place(&pv->lists[PVI_UNITS], unit));
    if (added) added->id = unit;
    pvi_format(pvi_clear(&pv->line), "{'e':'spawn','id':%lld", unit);
}

static int pvi_keep_positive(double *kept, double given) {
    int is_change = pvi_is_finite(given) && given > 0 && pvi_bits(given) != pvi_bits(*kept);
    if (is_change) *kept = given;
    return is_change;
}

/* Keeps a mesh's agent radius and costs, and says if any of them has changed. */
static int pvi_keep_settings(pv_logger *pv, const pv_mesh *mesh) {
    int has_changed = pvi_keep_positive(&pv->agent_radius, mesh->agent_radius);
    if (mesh->area_count > pv->area_count) {
        double *larger = (double *)realloc(pv->area_costs, (size_t)mesh->area_count * sizeof *larger);
        if (larger) pv->area_costs = larger;
        while (larger && pv->area_count < mesh->area_count) larger[pv->area_count++] = 0;
    }
    for (int area = 0; area < mesh->area_count && area < pv->area_count; area++)
        has_changed |= pvi_keep_positive(&pv->area_costs[area], (double)mesh->area_costs[area]);
    return has_changed;
}

/* Keeps the line as the part of this name, and says if that is a change. The name "" replaces every part. */
static int pvi_keep_part(pv_logger *pv, const char *name, int is_empty) {
    pvi_list *parts = &pv->lists[PVI_PARTS];
    size_t place = pvi_name_place(parts, name);
    int is_known = place < parts->count, is_alone = *name || parts->count == 1;
    if (is_known ? is_alone && pvi_is_same(&parts->things[place]->lines[0], &pv->line) : is_empty) return 0;
    if (!*name) pvi_empty(parts);
    else if (is_known) pvi_delete(parts, place);
    pvi_thing *part = is_empty ? NULL : pvi_new_named(parts, name); /* pathviz puts a changed part last */
    if (part) pvi_append(&part->lines[0], &pv->line);
    return 1;
}

static void pvi_navmesh(pv_logger *pv, const char *name, const pv_mesh *mesh, int axes) {
    if (!*name && mesh->polygons < 1) return;
    pvi_format(&pv->line, "{'e':'navmesh'");
    if (*name) pvi_format(&pv->line, ",'part':%s", name);
    pvi_mesh_keys(&pv->line, mesh, axes);
    int has_new_settings = pvi_keep_settings(pv, mesh);
    if (!pvi_keep_part(pv, name, mesh->polygons < 1 && mesh->link_count < 1) && !has_new_settings) return;
    pvi_clear(&pv->map);
    pv->width = pv->height = 0;
    pvi_mesh_settings(pv, &pv->line);
    pvi_add(pv, NULL);
}

/* ---- What the game calls ---- */

static int pvi_enter(pv_logger *pv) {
    if (!pv) return 0;
    pvi_lock(&pv->mutex);
    pvi_clear(&pv->line);
    return 1;
}

static void pvi_leave(pv_logger *pv) { pvi_unlock(&pv->mutex); }

pv_logger *pv_open(const pv_options *options) {
    int has_ticks = options->tick_rate > 0;
    int is_wanted = options->file || options->crash_file || options->port || options->ring_seconds > 0;
    double second = has_ticks ? options->tick_rate : 1; /* on the logger's clock */
    pv_logger *pv = is_wanted ? (pv_logger *)calloc(1, sizeof *pv) : NULL;
    if (!pv) return NULL;
    if ((options->port && inet_pton(AF_INET, options->host, &pv->link.address.sin_addr) != 1) ||
        (options->file && !(pv->file = fopen(options->file, "wb"))) ||
        (options->crash_file && !pvi_open_crash_file(&pv->crash, options->crash_file))) {
        pvi_close_files(pv);
        free(pv);
        return NULL;
    }
    pvi_make_mutex(&pv->mutex);
    if (options->file) pvi_put(&pv->path, options->file, strlen(options->file) + 1);
    pv->clock = has_ticks ? "tick" : "t";
    pv->span_time = options->ring_seconds * second / PVI_SPANS;
    pv->span_size = options->ring_bytes / (PVI_SPANS + 1);
    if (options->crash_file)
        pv->crash.duration = (options->crash_seconds > 0 ? options->crash_seconds : PV_CRASH_SECONDS) * second;
    pv->link.socket = PVI_NO_SOCKET;
    pv->link.address.sin_family = AF_INET;
    pv->link.address.sin_port = htons((uint16_t)options->port);
    pvi_format(&pv->header, "{'pathviz_trace':1,'engine':%s", options->engine);
    if (has_ticks) pvi_format(&pv->header, ",'tick_rate':%g", options->tick_rate);
    if (options->header && *options->header) pvi_puts(&pv->header, ",");
    for (const char *at = options->header; at && *at; at++) pvi_format_letter(&pv->header, at);
    pvi_puts(&pv->header, "}\n");
    pvi_begin_run(pv);
    return pv;
}

void pv_map(pv_logger *pv, int width, int height, const char *tiles, const PV_REAL *heights_or_null) {
    pv_map_with(pv, width, height, tiles, heights_or_null, NULL);
}

void pv_map_with(pv_logger *pv, int width, int height, const char *tiles, const PV_REAL *heights_or_null,
                 const char *keys, ...) {
    if (width < 1 || height < 1 || !pvi_enter(pv)) return;
    pvi_put(pvi_clear(&pv->grid), tiles, (size_t)width * (size_t)height);
    pv->width = width;
    pv->height = pv->grid.is_broken ? 0 : height;
    pvi_empty(&pv->lists[PVI_PARTS]);
    pvi_format(pvi_clear(&pv->map), heights_or_null ? "{'e':'map','heights':" : "{'e':'map'");
    if (heights_or_null) pvi_table(&pv->map, heights_or_null, width, height);
    PVI_ARGUMENTS(&pv->map, ",", keys);
    pv->map.is_broken |= pv->grid.is_broken;
    pvi_map_line(pv, &pv->line);
    pvi_add(pv, NULL);
    pvi_leave(pv);
}

void pv_tiles(pv_logger *pv, int x, int y, int width, int height, const char *tiles) {
    if (x < 0 || y < 0 || width < 1 || height < 1 || !pvi_enter(pv)) return;
    if (width <= pv->width - x && height <= pv->height - y) {
        for (int j = 0; j < height; j++)
            memcpy(pv->grid.data + (y + j) * pv->width + x, tiles + j * width, (size_t)width);
        pvi_format(&pv->line, "{'e':'tiles','at':[%d,%d]", x, y);
        pvi_rows(&pv->line, tiles, width, height);
        pvi_add(pv, NULL);
    }
    pvi_leave(pv);
}

void pv_navmesh(pv_logger *pv, const PV_REAL *xy, const int *corners_of_each, int polygons) {
    pv_mesh flat = {xy, corners_of_each, polygons, NULL, NULL, NULL, 0, 0, NULL, 0, NULL};
    if (!pvi_enter(pv)) return;
    pvi_navmesh(pv, "", &flat, 2);
    pvi_leave(pv);
}

void pv_navmesh3(pv_logger *pv, const pv_mesh *mesh) { pv_navmesh_part(pv, "", mesh); }

void pv_navmesh_part(pv_logger *pv, const char *name, const pv_mesh *mesh) {
    static const pv_mesh none = {NULL, NULL, 0, NULL, NULL, NULL, 0, 0, NULL, 0, NULL};
    if (!pvi_enter(pv)) return;
    pvi_navmesh(pv, name, mesh ? mesh : &none, 3);
    pvi_leave(pv);
}

void pv_build(pv_logger *pv, const char *name, double x, double y, double width, double height, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'build','id':%s,'rect':[%g,%g,%g,%g]", name, x, y, width, height);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_named(pv, PVI_BUILDINGS, name);
    pvi_leave(pv);
}

void pv_demolish(pv_logger *pv, const char *name) {
    if (!pvi_enter(pv)) return;
    pvi_list *buildings = &pv->lists[PVI_BUILDINGS];
    size_t place = pvi_name_place(buildings, name);
    if (place < buildings->count) {
        pvi_delete(buildings, place);
        pvi_format(&pv->line, "{'e':'demolish','id':%s", name);
        pvi_add(pv, NULL);
    }
    pvi_leave(pv);
}

void pv_spawn(pv_logger *pv, pv_id unit, double x, double y, double radius, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_spawn(pv, unit);
    pvi_format(&pv->line, ",'at':[%g,%g],'radius':%g", x, y, radius);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_of_unit(pv, unit, PVI_SPAWN);
    pvi_leave(pv);
}

void pv_spawn3(pv_logger *pv, pv_id unit, double x, double y, double z, double radius, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_spawn(pv, unit);
    pvi_format(&pv->line, ",'at':[%g,%g,%g],'radius':%g", x, y, z, radius);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_of_unit(pv, unit, PVI_SPAWN);
    pvi_leave(pv);
}

void pv_move_row(pv_logger *pv, pv_id unit, const double *values, int count) {
    if (count < 1 || !pvi_enter(pv)) return;
    pvi_thing *known = pvi_find_unit(pv, unit);
    if (count > PV_COLUMNS) count = PV_COLUMNS;
    if (known && (count > known->columns || memcmp(known->row, values, (size_t)count * sizeof *values))) {
        for (int i = 0; i < count; i++) /* pathviz reads a null as no change */
            if (i >= known->columns || pvi_is_finite(values[i])) known->row[i] = values[i];
        if (count > known->columns) known->columns = count;
        pvi_row(&pv->rows, unit, values, count);
        if (pv->rows.size > PVI_LONGEST_TICK) pvi_publish(pv);
    }
    pvi_leave(pv);
}

void pv_move(pv_logger *pv, pv_id unit, double x, double y) {
    double values[2] = {x, y};
    pv_move_row(pv, unit, values, 2);
}

void pv_move3(pv_logger *pv, pv_id unit, double x, double y, double z) {
    double values[3] = {x, y, z};
    pv_move_row(pv, unit, values, 3);
}

void pv_remove(pv_logger *pv, pv_id unit) {
    if (!pvi_enter(pv)) return;
    pvi_remove(pv, unit);
    pvi_leave(pv);
}

void pv_order(pv_logger *pv, pv_id unit, double x, double y, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'order','id':%lld,'goal':[%g,%g]", unit, x, y);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_of_unit(pv, unit, PVI_ORDER);
    pvi_leave(pv);
}

void pv_order3(pv_logger *pv, pv_id unit, double x, double y, double z, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'order','id':%lld,'goal':[%g,%g,%g]", unit, x, y, z);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_of_unit(pv, unit, PVI_ORDER);
    pvi_leave(pv);
}

void pv_state(pv_logger *pv, pv_id unit, const char *state, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'state','id':%lld,'state':%s", unit, state);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_of_unit(pv, unit, PVI_STATE);
    pvi_leave(pv);
}

void pv_path(pv_logger *pv, pv_id unit, const PV_REAL *xy, int points, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'path','id':%lld,'waypoints':", unit);
    pvi_table(&pv->line, xy, 2, points);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_of_unit(pv, unit, PVI_PATH);
    pvi_leave(pv);
}

void pv_path3(pv_logger *pv, pv_id unit, const PV_REAL *xyz, int points, int is_partial, const PV_POLYGON_ID *corridor,
              int polygons, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'path','id':%lld,'waypoints':", unit);
    pvi_table(&pv->line, xyz, 3, points);
    if (is_partial) pvi_format(&pv->line, ",'partial':true");
    pvi_ids(&pv->line, "corridor", corridor, polygons);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_of_unit(pv, unit, PVI_PATH);
    pvi_leave(pv);
}

void pv_neighbours(pv_logger *pv, pv_id unit, const pv_id *ids, int count) {
    if (!pvi_enter(pv)) return;
    pvi_puts(&pv->line, "{\"e\":\"neighbours\",\"id\":");
    pvi_signed(&pv->line, unit);
    pvi_puts(&pv->line, ",\"ids\":[");
    for (int i = 0; i < count; i++) {
        if (i) pvi_puts(&pv->line, ",");
        pvi_signed(&pv->line, ids[i]);
    }
    pvi_puts(&pv->line, "]");
    pvi_add_of_unit(pv, unit, PVI_NEIGHBOURS);
    pvi_leave(pv);
}

void pv_unit(pv_logger *pv, pv_id unit, const char *event, const char *keys, ...) {
    static const char *const held[PVI_LINES] = {"spawn", "settings", "order", "state",
                                                "path",  "waypoint", "marks", "neighbours"};
    int kind = PVI_SETTINGS;
    if (!pvi_enter(pv)) return;
    while (kind < PVI_LINES && strcmp(event, held[kind])) kind++;
    pvi_format(&pv->line, "{'e':%s,'id':%lld", event, unit);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add_of_unit(pv, unit, kind);
    pvi_leave(pv);
}

void pv_event(pv_logger *pv, const char *event, const char *keys, ...) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':%s", event);
    PVI_ARGUMENTS(&pv->line, ",", keys);
    pvi_add(pv, NULL);
    pvi_leave(pv);
}

void pv_checksum(pv_logger *pv, const char *name, unsigned long long value) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'hash','name':%s,'value':%llu", name, value);
    pvi_append(&pv->hashes, &pv->line);
    pvi_puts(&pv->hashes, "}\n");
    pvi_add(pv, NULL);
    pvi_leave(pv);
}

void pv_value(pv_logger *pv, const char *name, const char *format, ...) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'value','name':%s", name);
    PVI_ARGUMENTS(&pv->line, ",\"value\":", format);
    pvi_add_named(pv, PVI_VALUES, name);
    pvi_leave(pv);
}

static int pvi_is_duration(double ms) { return pvi_is_finite(ms) && ms >= 0; }

static void pvi_ms(pvi_text *text, double ms) {
    if (pvi_is_duration(ms)) pvi_format(text, ",'ms':%g", ms);
    else pvi_format(text, ",'ms':null");
}

void pv_turn(pv_logger *pv, pv_id peer, long long turn, double ms, double delay_ms, long long bytes) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'turn','peer':%lld,'turn':%lld", peer, turn);
    pvi_ms(&pv->line, ms);
    if (pvi_is_duration(delay_ms)) pvi_format(&pv->line, ",'delay_ms':%g", delay_ms);
    if (bytes >= 0) pvi_format(&pv->line, ",'bytes':%lld", bytes);
    pvi_add(pv, NULL);
    pvi_leave(pv);
}

void pv_ping(pv_logger *pv, pv_id from, pv_id to, double ms, int relayed) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'ping','from':%lld,'to':%lld", from, to);
    pvi_ms(&pv->line, ms);
    if (relayed) pvi_format(&pv->line, ",'relayed':true");
    pvi_add(pv, NULL);
    pvi_leave(pv);
}

void pv_stall(pv_logger *pv, pv_id peer, long long turn, double ms, pv_id culprit, const char *cause) {
    if (!pvi_enter(pv)) return;
    pvi_format(&pv->line, "{'e':'stall','peer':%lld,'turn':%lld", peer, turn);
    pvi_ms(&pv->line, ms);
    if (culprit >= 0) pvi_format(&pv->line, ",'culprit':%lld", culprit);
    if (cause && *cause) pvi_format(&pv->line, ",'cause':%s", cause);
    pvi_add(pv, NULL);
    pvi_leave(pv);
}

static double pvi_wish(pv_logger *pv, const char *name, double value, double low, double high) {
    pvi_thing *parameter = pvi_named(&pv->lists[PVI_PARAMETERS], name);
    if (!parameter || !parameter->has_wish) return value;
    parameter->has_wish = 0;
    return parameter->wish < low ? low : parameter->wish > high ? high : parameter->wish;
}

double pv_parameter(pv_logger *pv, const char *name, double value, double low, double high) {
    if (!pvi_enter(pv)) return value;
    value = pvi_wish(pv, name, value, low, high);
    pvi_format(&pv->line, "{'e':'parameter','name':%s,'value':%g", name, value);
    pvi_format(&pv->line, ",'min':%g,'max':%g,'integer':false", low, high);
    pvi_add_named(pv, PVI_PARAMETERS, name);
    pvi_leave(pv);
    return value;
}

int pv_parameter_int(pv_logger *pv, const char *name, int value, int low, int high) {
    if (!pvi_enter(pv)) return value;
    value = (int)pvi_wish(pv, name, value, low, high);
    pvi_format(&pv->line, "{'e':'parameter','name':%s,'value':%d", name, value);
    pvi_format(&pv->line, ",'min':%d,'max':%d,'integer':true", low, high);
    pvi_add_named(pv, PVI_PARAMETERS, name);
    pvi_leave(pv);
    return value;
}

int pv_parameter_bool(pv_logger *pv, const char *name, int value) {
    if (!pvi_enter(pv)) return value;
    value = pvi_wish(pv, name, value != 0, 0, 1) > 0;
    pvi_format(&pv->line, "{'e':'parameter','name':%s,'value':", name);
    pvi_puts(&pv->line, value ? "true" : "false");
    pvi_add_named(pv, PVI_PARAMETERS, name);
    pvi_leave(pv);
    return value;
}

void pv_frame(pv_logger *pv, double when) {
    if (!pvi_enter(pv)) return;
    if (pvi_is_finite(when) && (!pv->has_time || when > pv->now)) pv->now = when, pv->has_time = 1;
    pvi_frame_line(&pv->pending, &pv->rows);
    pvi_publish(pv);
    pvi_leave(pv);
}

int pv_poll(pv_logger *pv, pv_command *command) {
    if (!pvi_enter(pv)) return 0;
    pvi_link *link = &pv->link;
    const char *line;
    int found = 0;
    if (!link->is_polling) pvi_receive(link); /* once for each round of calls, however much the viewer has to say */
    while (!found && (line = pvi_next_line(link)) != NULL) found = pvi_understand(pv, line, command);
    link->is_polling = found;
    if (!found && (link->is_paused || !(pv->pending.size + pv->rows.size))) pvi_publish(pv);
    pvi_leave(pv);
    return found;
}

int pv_may_tick(pv_logger *pv) {
    if (!pvi_enter(pv)) return 1;
    int may = !pv->link.is_paused || pv->link.steps;
    if (pv->link.steps) pv->link.steps--;
    pvi_leave(pv);
    return may;
}

void pv_restart(pv_logger *pv) {
    if (!pvi_enter(pv)) return;
    pvi_text *texts[] = {&pv->rows, &pv->pending, &pv->map, &pv->hashes};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) pvi_clear(texts[i]);
    for (int list = PVI_VALUES; list < PVI_LISTS; list++) pvi_empty(&pv->lists[list]);
    pv->now = pv->agent_radius = pv->has_time = pv->width = pv->height = pv->area_count = 0;
    if (pv->file) pv->file = freopen(pv->path.data, "wb", pv->file);
    pvi_begin_run(pv);
    pvi_leave(pv);
}

int pv_dump(pv_logger *pv, const char *file) {
    if (!pvi_enter(pv)) return 0;
    FILE *stream = pv->span_time > 0 ? fopen(file, "wb") : NULL;
    int is_written = stream && pvi_write(stream, &pv->header) && pvi_write(stream, &pv->spans[0].scene);
    for (int i = 0; i <= pv->newest; i++) is_written = is_written && pvi_write(stream, &pv->spans[i].body);
    if (stream && fclose(stream)) is_written = 0;
    pvi_leave(pv);
    return is_written;
}

void pv_close(pv_logger *pv) {
    if (!pv) return;
    pvi_text *texts[] = {&pv->header, &pv->line, &pv->rows,   &pv->pending, &pv->scratch,
                         &pv->map,    &pv->grid, &pv->hashes, &pv->path,    &pv->link.outbox};
    pvi_publish(pv);
    pvi_receive(&pv->link); /* closing with input unread would discard what we sent last */
    pvi_hang_up(&pv->link);
    pvi_close_files(pv);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) free(texts[i]->data);
    for (int i = 0; i <= PVI_SPANS; i++) free(pv->spans[i].scene.data), free(pv->spans[i].body.data);
    for (int i = 0; i < PVI_LISTS; i++) pvi_empty(&pv->lists[i]), free(pv->lists[i].things);
    free(pv->area_costs);
    pvi_free_mutex(&pv->mutex);
    free(pv);
}

#ifdef _MSC_VER
#pragma warning(pop)
#endif
#endif
