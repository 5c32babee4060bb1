"""The engine's fixed numbers, each with what goes wrong when it is higher and when it is lower.

Numbers that a user can change are in `scenario/parameters.py`. Changing one here changes what units do, so raise
`version.REVISION` with it. A length is written in `TILE`s and an angle in `DEGREE`s. A `Ratio` is a part of the
quantity that its comment begins with, and is applied with `times`. The trade-offs are reasoned, not measured.
"""

from pathviz.world.fixed import DEGREE, HALF_TILE, TILE, Ratio

# --- Path requests
# A search for a goal this near is short. Higher: big searches use the short budget. Lower: small ones wait behind them.
SHORT_SEARCH = 16 * TILE
# Paths a tick that need no search. Higher: a large order makes one tick slow. Lower: its units start late.
FREE_PATHS_A_TICK = 256
# From a unit to the start of a cached path that it may use. Higher: detours to that start. Lower: more searches.
CACHE_REACH = 4 * TILE
# Goals in the path cache, and paths for each goal. Higher: slower snapshots and look-ups. Lower: more searches.
CACHED_GOALS, CACHED_STARTS = 256, 8
# A path is shared within this many radii of the order's crowd, or else within the least range. Higher: far units walk
# to the searcher first. Lower: more searches.
SHARING_CROWD_RADII, LEAST_SHARING_RANGE = 4, 8 * TILE
# The sharing range where tiles have costs. Higher: units miss a cheaper path of their own. Lower: more searches.
SHARING_RANGE_WITH_COSTS = 3 * TILE
# Of the radius: the body that must pass standing units to join a shared path. Higher: more searches. Lower: units get
# paths that they cannot reach.
JOINING_BODY = Ratio(1, 2)
# What a new opening must be able to save, to cause a search. Higher: short cuts are missed. Lower: useless searches.
WORTH_A_SEARCH = HALF_TILE
# A search first avoids standing units within this, and then twice as far. Higher: slower searches. Lower: more of them.
FIRST_AVOID_RANGE = 16 * TILE
# How far ahead a standing unit is noticed. Higher: searches round units that leave in time. Lower: late, sharp turns.
STANDING_LOOKAHEAD = 2 * TILE
# Of the radius: an overlap with a standing unit that is left to sliding. Higher: units stick. Lower: more searches.
GRAZE = Ratio(1, 4)

# --- Following a path
# Of the radius: this near, a waypoint is passed. Higher: the next is still out of sight. Lower: crowds fight over it.
WAYPOINT_REACH = Ratio(1, 4)
# This near is "on" a point, if every step has one length. Higher: units stop short. Lower: they overshoot more often.
FIXED_STEP_TOLERANCE = TILE // 10
# Of the radius, up to a limit: how far a wall may hide the current aim. Higher: units catch on corners. Lower: the aim
# wobbles.
AIM_SLACK, MOST_AIM_SLACK = Ratio(1, 4), TILE // 10
# How much path, each way, a displaced unit scans for a point in sight. Higher: slower ticks. Lower: more searches.
REJOIN_RANGE = 6 * TILE
# Of the radius: how far a wall may hide a waypoint within a tile. Higher: wide units stick. Lower: they search in vain.
CORNER_SLACK = Ratio(1, 2)
# Ordinary ground that a skipped waypoint may cost. Higher: units cut through marsh. Lower: they queue at each waypoint.
CORNER_CUT = TILE
# Progress is this much nearer, or what a slow unit walks in this part of a second. Higher: slow queues look stuck.
# Lower: jostling looks like progress.
PROGRESS, PROGRESS_TIME = TILE // 10, Ratio(1, 4)
# How far along its lane a gatherer aims. Higher: it joins the lane late. Lower: it weaves.
LANE_LOOKAHEAD = 2 * TILE
# The gap between lanes. Higher: outer lanes are longer and meet walls. Lower: neighbours rub.
LANE_GAP = TILE // 10
# Of its speed: the least to which a boat brakes. Higher: it stops abruptly. Lower: the last tile takes very long.
LEAST_BRAKED_SPEED = Ratio(1, 16)
# The turn a second of a type with no turn rate. Higher: facing snaps. Lower: units seem to walk sideways.
USUAL_TURN_RATE = 450 * DEGREE
# Of its speed: a shorter step does not turn a unit. Higher: slow units slide sideways. Lower: jostled units spin.
LEAST_TURNING_STEP = Ratio(1, 3)

# --- Steering
# The box in which an oncoming unit is seen: its length, and half its width. Higher: units swerve for others that they
# would miss. Lower: they meet before they have moved over.
ONCOMING_AHEAD, ONCOMING_ASIDE = 4 * TILE, 3 * TILE // 2
# A wall this near, on either side, makes a street. Higher: sharp veers in the open. Lower: wide streets jam.
STREET = 4 * TILE
# The angle between the headings that are tried, and their number on each side. More and finer: slower ticks. Fewer and
# coarser: gaps are missed.
FAN_STEP, FAN_STEPS = 45 * DEGREE // 4, 8
# Of a heading's score: the penalty for changing sides. Higher: a unit keeps to a bad side. Lower: it dithers.
SIDE_CHANGE_PENALTY = Ratio(1, 4)
# Of a neighbour's speed: coming back faster than this, it is steered round. Higher: units walk into those that are
# pushed back. Lower: they shy from every jostle.
COMING_BACK = Ratio(1, 8)
# How far the veer may change in a second. Higher: units zigzag. Lower: they turn too late.
VEER_RATE = 360 * DEGREE
# How far ahead idle units step aside. Higher: they move for units that turn away. Lower: they have to be pushed.
STEP_ASIDE_RANGE = 2 * TILE
# The gap that a unit leaves when it steps aside. Higher: it more often lacks the room. Lower: the passer brushes it.
STEP_ASIDE_GAP = TILE // 20
# Villagers this near, and closing, have bumped. Higher: they are nearly always small. Lower: they stall, then shrink.
BUMP_RANGE = TILE // 20

# --- Traffic
# Of its pace: a unit overtakes those that are slower than this. Higher: it swerves to gain little, and `traffic.py`
# needs more marks. Lower: it stays behind units that hold it up.
SLOWER = Ratio(7, 8)
# Of its pace: a slower unit that gets less is in a queue. Higher: a jostled convoy is not overtaken. Lower: fast units
# crowd round a queue.
WALKING = Ratio(1, 2)
# Of a second: how often a unit among slower ones chooses its heading. Higher: it turns late. Lower: slower ticks in a
# mixed army.
OVERTAKING_TIME = Ratio(1, 10)
# Of its pace: a unit that gets less behind slower ones is held up. Higher: it pushes where it could go round. Lower: it
# stays in a pocket between them.
HELD_UP = Ratio(3, 4)
# Of the radius: how far ahead of it such a unit outranks others, so that they pull over. Higher: it shoves a whole
# convoy. Lower: it cannot move a wide unit.
OVERTAKING_HEAD_START = Ratio(3, 1)
# The cosine of the least angle at which two units cross. Higher: a crowd that converges examines itself. Lower: streams
# that meet at a slant carry each other off.
CROSSING = Ratio(1, 2)
# Of the way from a neighbour's last step to a step at its aim: the step to expect. Higher: units trust a blocked one to
# move. Lower: two streams that have turned side by side stay so.
INTENT = Ratio(1, 2)
# This near its goal a unit is not traffic. Higher: late overtaking is missed. Lower: units swerve as they arrive.
LEAVES_TRAFFIC = 2 * TILE
# The costs of a heading, each as a part of the cost of gaining no ground:
# Walking through the centre of a neighbour, now. Higher: wide detours. Lower: units push and are carried along.
CONTACT_COST = Ratio(3, 1)
# Going sideways. Higher: units stay behind slower ones. Lower: they swerve for a graze.
SWERVE_COST = Ratio(1, 5)
# Going sideways with a crossing stream. Higher: units walk far up the stream. Lower: it carries them off.
DRIFT_COST = Ratio(1, 2)
# Changing velocity by a whole step. Higher: units turn late. Lower: they zigzag.
CHANGE_COST = Ratio(1, 5)
# Changing sides. Higher: a unit keeps to a bad side. Lower: it dithers.
OTHER_SIDE_COST = Ratio(1, 50)
# Facing a wall. Higher: units shun a gap beside a wall. Lower: they try to overtake through it.
WALL_COST = Ratio(1, 1)
# Ground that is dearer, by the usual cost, than straight on. Higher: units collide rather than step off a road. Lower:
# keeping right takes them off it.
GROUND_COST = Ratio(6, 1)

# --- Roads
# How much of its leg a unit prices. Higher: slower ticks. Lower: the way back to a far road does not seem to pay.
ROAD_SPAN = 12 * TILE
# How far along the road it may aim; from ordinary ground, only the last. Higher: it stays longer off the road. Lower:
# an army that overfills a road is squeezed onto it, and is slow.
ROAD_LEADS = (0, TILE, 4 * TILE)
# The cost that going back must save, where a tile of road is `TILE`. Higher: units walk beside the road. Lower: they
# weave along a slanting one.
WORTH_REJOINING = HALF_TILE
# Of the radius: how far inside the edge a unit keeps its centre. Higher: fewer fit abreast. Lower: it straddles it.
ROAD_MARGIN = Ratio(3, 4)
# Of the radius: how far behind those on the road a unit can be, and still be let in. Higher: it shoves others off.
# Lower: it is pushed along beside the road.
ROAD_HEAD_START = Ratio(2, 1)
# A unit gains as much more as it is off its path, up to this. Higher: one that is far off shoves through a crowd.
# Lower: those at the road's edge push the deeper ones along.
MOST_DEPTH_START = 2 * TILE
# The distance between the points at which a road's width is measured. Higher: a unit mistakes its side. Lower: slower
# ticks.
ROAD_SCAN_STEP = TILE // 4

# --- The mover
# Of its speed: the most at which a unit that is stepping aside is pushed. Higher: it has no speed left to go sideways,
# and is pushed along for ever. Lower: it holds up the pusher.
PUSHED_ASIDE_SPEED = Ratio(3, 4)
# Tries at a step, each half as long as the last. Higher: slower ticks in a jam. Lower: units stop needlessly.
STEP_TRIES = 3
# Of `turn_back_pause`: the pause of a unit that bumped but was not pushed. Higher: slow crowds. Lower: they shiver.
BUMPED_PAUSE = Ratio(1, 2)
# How far two moving units may cut into each other between ticks. Higher: it shows. Lower: close passes are refused.
PASSING_SLACK = TILE // 500
# Of an overlap: how far a resting unit eases out of it in a tick. Higher: crowds shiver. Lower: they part slowly.
EASING_GAIN = Ratio(1, 4)
# Of its speed: the most at which it does so. Higher: crowds burst apart. Lower: they part slowly.
EASING_SPEED = Ratio(1, 2)
# The gap that it aims to leave, and the shortest step that it takes for that. A wider gap: loose crowds. A longer step:
# small overlaps stay. A shorter step: a crowd with no room never comes to rest.
EASING_GAP, LEAST_EASING_STEP = TILE // 50, TILE // 1000

# --- Passages
# How far along its path a unit looks for a passage. Higher: slower ticks. Lower: it runs into the back of a long queue.
PASSAGE_LOOKAHEAD = 10 * TILE
# The distance between the points at which it looks. Higher: it misses the corner of a passage. Lower: slower ticks.
PASSAGE_SCAN_STEP = TILE // 3
# A unit with a longer step than this looks on every tick. Higher: fast units enter unasked. Lower: slower ticks.
FAST_STEP = TILE // 8
# A unit asks, and waits, this far from the mouth plus this many of its steps. Higher: the passage stands empty between
# turns. Lower: those that wait block those that come out.
ASKING_RANGE, ASKING_STEPS = 3 * TILE, 4
# How far past a passage a unit keeps its rank. Higher: it shoves through the open. Lower: it is pushed back in.
CLEARING_RANGE = 2 * TILE
# A unit stops this far behind one that waits, and goes on at this many times the gap. Higher: long, loose queues.
# Lower: no room to step aside, and a queue that creeps in jerks.
QUEUE_GAP, QUEUE_RESTART_GAPS = HALF_TILE, 3
# Seconds without progress after which an admitted unit outside loses its turn. Higher: it shuts the passage.
# Lower: the back of a slow queue is cut off.
ADMISSION_SECONDS = 4
# How far from the mouth units start to form single file. Higher: they slow down early. Lower: they are already wedged.
MERGE_RANGE = 6 * TILE
# A merging unit looks this far, plus a step. Higher: it waits for units not in its way. Lower: they touch first.
MERGE_GAP = TILE // 10
# Of the sum of two radii: the lead that a merging unit allows. Higher: gaps in the file. Lower: two enter abreast.
MERGE_LEAD = Ratio(3, 4)
# The most sides of tiles in a mouth. Higher: nothing gained. Lower: the ends of a wide mouth count as two mouths.
LONGEST_MOUTH = 128
# An order for this many units has chains. Higher: squads lock, and have to back out. Lower: many single units in a town
# wait for each other's far passages.
CHAIN_CROWD = 6
# The most passages that are granted together. Higher: one unit locks half a forest. Lower: more units back out.
LONGEST_CHAIN = 4

# --- Backing out
# No unit within this gap of a stalled one may be getting on. Higher: a standstill beside a moving street is missed.
# Lower: units back out of a slow crowd.
STANDSTILL_RANGE = 3 * TILE
# Times `back_out` after which others back out for a unit even if they are getting on. Higher: jostling keeps a jam
# alive. Lower: a small army backs out of a ford that it was crossing.
STARVED_TIMES = 2
# A unit that backs out takes along those within this gap that go against it. Higher: whole armies turn round.
# Lower: a column turns round one unit at a time.
BACKING_GAP = TILE
# How far a unit backs out, at least and at most. Higher: a long walk for nothing. Lower: it is in the way again.
LEAST_BACKING, MOST_BACKING = 3 * TILE, 24 * TILE
# A place to back out to is this far beside the path, with open ground for the second distance all round. Higher: few
# places qualify. Lower: units wait in the way.
REFUGE_ASIDE, REFUGE_ROOM = 2 * TILE, 5 * TILE // 4
# A unit that has backed out waits while one of the other army is this near. Higher: it waits for stragglers. Lower: it
# goes back in through a gap in their column.
PASSING_RANGE = 5 * TILE
# Seconds after which a unit stops backing out, wherever it is. Higher: two jams hold it for long. Lower: slow units
# turn back too soon.
BACKING_SECONDS = 60

# --- Congestion
# How far along its path a unit looks for queues. Higher: it avoids queues that will have gone. Lower: it has passed the
# turning before it knows.
CONGESTION_LOOKAHEAD = 40 * TILE
# The narrowest place in each stretch of this length is priced. Higher: queues are missed. Lower: slower ticks.
NARROWS_STRETCH = 4 * TILE
# A place is narrow if it has less than this from wall to wall. Higher: slower ticks. Lower: wide gates have no price.
WIDEST_NARROWS = 5 * TILE
# A narrow place that is nearer than this has no price. Higher: units stay in a queue. Lower: they turn back in a gate.
TOO_LATE_TO_TURN = 3 * TILE // 2
# An oncoming unit counts if it comes this many seconds after. Higher: armies avoid each other needlessly. Lower: they
# meet.
ONCOMING_SECONDS = 10
# Each oncoming unit that there is no room to pass costs a second more, up to this many. Higher: long ways round.
# Lower: armies share an alley beside an empty street.
MEETING_SECONDS = 5
# Of a wait: the part that another way must save, besides `avoid_congestion`. Higher: second gates stay empty. Lower:
# units change to and fro.
REROUTE_MARGIN = Ratio(1, 5)
# Seconds between two looks, and after a change of way. Higher: late changes. Lower: more searches, and changing back.
REVIEW_SECONDS, KEEP_ROUTE_SECONDS = 2, 8
# Changes of way on one journey, and other ways tried for each. Higher: more searches. Lower: a free street is missed.
MOST_REROUTES, MOST_OTHER_WAYS = 3, 3
# Expansions of a search for another way. Higher: slow ticks where there is none. Lower: far gates are missed.
OTHER_WAY_EXPANSIONS = 20_000

# --- Arriving
# Of the radius of a crowd with no gaps: the radius of a real one. Higher: loose crowds. Lower: the last units push on.
CROWD_SPREAD = Ratio(6, 5)
# A unit stops within this gap of the crowd, or the second if it has stalled. Higher: loose crowds. Lower: late stops.
TOUCHING, STALLED_TOUCHING = TILE // 10, HALF_TILE
# The unit's own radii that still count as a crowd's edge. Higher: it stops far out. Lower: small crowds never settle.
CROWD_MARGIN = 4
# An arrived unit that is moved this far goes back. Higher: crowds drift. Lower: they fidget.
DISPLACED = TILE // 5
# This near its place, a returning unit pushes nobody of its crowd. Higher: it stops short. Lower: two push each other
# out for ever.
NEARLY_BACK = 2 * TILE
# How often it may push units with other goals to get back, until it has stood for these seconds. Higher or shorter:
# tight ranks churn. Lower or longer: units stay off their goals.
PUSHING_RETURNS, SETTLED_SECONDS = 6, 10
# Times `arrival_patience`: how long it pushes with no progress. Higher: it settles late. Lower: it stops off its goal.
PUSHING_PATIENCE_TIMES = 3
# A gatherer works within this gap of a building. Higher: it works from afar. Lower: it may never get near enough.
AT_BUILDING = TILE // 5
# Every unit of a patrol passes this near each point. Higher: cut corners. Lower: the crowd meets itself head on.
WIDEST_PATROL_TURN = 3 * TILE // 2
# An attacker stops at the first gap and follows again at the second. Higher: it fights from afar. Closer together: it
# stops and starts.
ATTACK_RANGE, CHASE_RANGE = TILE // 10, TILE // 4
# Of the path left, plus a tile: how far a target may move before a new search. Higher: a poor chase. Lower: more
# searches.
STALE_PATH = Ratio(1, 4)
# Of a second: how often an attacker picks the nearest target. Higher: it walks past enemies. Lower: slower ticks.
RETARGET_TIME = Ratio(1, 2)
# Seconds between searches for a target that is out of reach. Higher: a slow reaction. Lower: more wasted searches.
ATTACK_RETRY_SECONDS = 3
# How far ahead an attacker sees that others are in its way. Higher: slower ticks. Lower: it turns late and sharply.
PLACE_LOOKAHEAD = 2 * TILE
# Of its radius: a step along the edge of those units. Higher: tight places are missed. Lower: slower ticks.
EDGE_STEP = Ratio(1, 2)
# The angle between the steps that are tried there. Higher: tight places are missed. Lower: slower ticks.
EDGE_TURN = 10 * DEGREE
# The most that such a step turns towards the edge. Higher: slower ticks. Lower: it loses the edge at a corner.
SHARPEST_EDGE_TURN = 60 * DEGREE
# How much wall that edge may have. Higher: attackers turn back in a street, against those behind them. Lower: a tree
# beside the target stops them.
LONGEST_WALL = 3 * TILE
# Of the sum of two radii: an attacker that is going this near a place takes it. Higher: gaps between fighters. Lower:
# two jostle for one place.
RIVAL_RANGE = Ratio(9, 10)
# Of the way to its place: how far an attacker walks before it looks again. Higher: it walks on to places that have been
# taken. Lower: slower ticks in a large battle.
WALK_BETWEEN_LOOKS = Ratio(1, 10)
# Seconds until an attacker that found no place looks again, plus up to one. Higher: freed places stay empty. Lower:
# slower ticks.
NO_PLACE_SECONDS = 1
# Of the distance by which a chaser lags: what it makes up in a tick. Higher: its speed jumps. Lower: it closes slowly.
CLOSING_GAIN = Ratio(1, 4)

# --- Places in a crowd
# How far outside a crowd's disc a unit chooses its place. Higher: others overtake it and close its way. Lower: the
# column narrows to the goal, and has to spread out again.
CHOOSING_RANGE = 3 * TILE
# Of the disc's room on each side: how much a unit must see before it chooses. Higher: it chooses late beside walls.
# Lower: it chooses from outside a door, and fills only the strip that it sees.
FLANK = Ratio(7, 8)
# From its heading: the nearest part of a side that it must see. Higher and lower: as for `FLANK`.
NEAR_FLANK = 135 * DEGREE
# This near a resting member, a unit chooses whatever it sees. Higher: as for a lower `FLANK`. Lower: it bumps first.
NEAR_CROWD = TILE // 4
# Of a second: how long a unit is held up before it chooses again. Higher: it presses on the crowd. Lower: it gives up
# places that it would have reached.
CHOOSING_TIME = Ratio(1, 2)
# The places that a unit may choose. Higher: it wanders round a full crowd. Lower: it stops outside one that has room.
MOST_CHOICES = 4
# The rays and members that choices may look at in a tick, and more for each unit on the map. Higher: slower ticks.
# Lower: units of a large crowd reach it with no place, and stop on its near side.
CHOOSING_WORK, CHOOSING_WORK_A_UNIT = 16_000, 2
# The part of that work which a look at the disc's sides counts as, for each tile of its radius. Higher: units that wait
# to choose use it up. Lower: slower ticks.
FLANK_WORK = 8
# A unit swaps places with others within this gap. Higher: slower ticks. Lower: it meets them before it swaps.
SWAP_RANGE = TILE
# Of its radius²: half of the squared distance that a swap must save. Higher: ways cross. Lower: units keep swapping.
SWAP_GAIN = Ratio(1, 2)
# The gap between places. Higher: loose crowds. Lower: units cannot get to their places.
PLACE_GAP = TILE // 25
# Of the walk to a place: what it adds to the place's cost. It is negative, so that the sides fill before the middle
# hides them. Higher: the crowd grows a tail towards a door. Lower: units cross the disc.
WALK_PENALTY = Ratio(-1, 4)
# The same for a unit that starts among its crowd. Higher: the crowd hardly shifts. Lower: units leave its middle empty.
AMONG_WALK_PENALTY = Ratio(1, 4)
# The same for a unit that chooses again. Higher: it stops where it is, and leaves holes. Lower: the crowd settles late.
SECOND_WALK_PENALTY = Ratio(3, 4)
# Of a crowd's radius: the radius of its disc. Higher: it centres beyond its goal. Lower: the last stand in a tail.
DISC_SPREAD = Ratio(21, 20)
# The fill point's distance in radii of the disc, if all come from one side. Higher: slightly opposed streams
# pass through each other. Lower: units near the far rim disagree on which way is deep.
FILL_POINT_RADII = 4
# How many times its radius in the open a disc may be among walls. Higher: the first walk far down a street. Lower: a
# crowd in a street is lopsided.
LARGEST_DISC = 3
# The rays that measure the room round a goal, and the fewest that look for a place. Higher: slower. Lower: gaps are
# missed.
ROOM_RAYS, FEWEST_RAYS = 48, 48
# The radius of a line of sight in a crowd. Higher: a goal beside a wall sees nothing. Lower: it sees through cracks.
SIGHT_RADIUS = TILE // 50
# Of a crowd's radius: the most by which the same goal may be off. Higher: a small group ignores a short move. Lower: a
# second click shifts it.
SAME_GOAL = Ratio(1, 2)
# Of a crowd's area: with this much left, the same order moves nobody. Higher: a crowd that lost a few forms again.
# Lower: the remains of one stay off their goal.
MOSTLY_THERE = Ratio(3, 4)

# --- Clearing a site
# Of a second: how often a waiting command sends units off its site. Higher: they start late. Lower: slower ticks.
CLEARING_TIME = Ratio(1, 4)
# The units that may be walking off sites at once. Higher: slower ticks. Lower: a large site is cleared in batches.
CLEARING_AT_ONCE = 64
# The directions in which a unit looks for a way off. Higher: slower ticks. Lower: it misses narrow ways.
CLEARING_HEADINGS = 32
# How much further a unit walks to stand on free ground. Higher: it walks through a whole crowd. Lower: it shoves.
CLEARING_REACH = 4 * TILE
# The gap that it leaves to the site. Higher: it needs more room. Lower: a small push puts it back on the site.
SITE_GAP = TILE // 10

# --- Stalls
# Of its speed: a unit is slow if it wants more than the first and gets less than the second. Closer together: moving
# queues count as blocked. Further apart: blocked units count as moving.
WANTS_TO_GO, SLOW_STEP = Ratio(1, 2), Ratio(1, 4)
# Of a second: held up this long, a unit is blocked. Higher: slow reactions. Lower: every bump counts as a block.
BLOCKED_TIME = Ratio(1, 2)
# A unit is not stuck once it has moved this far, or as far as it walks in this many `BLOCKED_TIME`s. Higher: slow
# queues give up. Lower: jostling hides a stuck unit.
UNSTUCK_DISTANCE, UNSTUCK_TIMES = 3 * TILE // 2, 3
# Of a second: how long the watchdog's random walk lasts. Higher: the unit loses its place. Lower: it stays wedged.
WANDER_TIME = Ratio(1, 2)
