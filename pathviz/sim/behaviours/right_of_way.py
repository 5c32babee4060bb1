"""Right of way: a passage is used one way at a time.

Units may share a passage if they all come in by one mouth, or all leave by one, for then none meets another head on.
Other units wait clear of the mouth. When one has waited for `passage_turn`, no more are admitted, and it goes next.
Small units that can pass each other in the passage take turns only with the wide units, which they cannot pass.

Passages that follow each other closely are a *chain*. A unit gets all of its chain or none, so it never waits between
two of them. docs/jams.md has the argument.

      w w                           w  refused, and waiting
    w w . . ######## . e            e  admitted
    w . . . < e e e e e e
    w w . . ######## e e
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.passage_claims import (
    INSIDE,
    NO_CROSSING,
    Crossing,
    claimed_crossing,
    label_at,
    next_of_chain,
    review_claim,
    tile_under,
)
from pathviz.sim.constants import (
    ADMISSION_SECONDS,
    ASKING_RANGE,
    ASKING_STEPS,
    FAST_STEP,
    LONGEST_CHAIN,
    QUEUE_GAP,
    QUEUE_RESTART_GAPS,
)
from pathviz.sim.reasons import Why
from pathviz.sim.state import Claim, OrderKind, PassageLock, Phase, Unit, World
from pathviz.sim.units import FAR, is_due, is_on_path, log, order_kind_of, reset_stuck_timer, restart_progress
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import TILE
from pathviz.world.obstructions import circles_near


@kernel
def grant_passages(world: World) -> None:
    for i in range(len(world.units)):
        _update_claim(world, world.units[i])
    for i in range(len(world.units)):
        if world.units[i].claim == Claim.REFUSED:
            _note_rival(world, world.units[i])
        elif world.units[i].claim == Claim.ADMITTED and _meets_small_units(world, world.units[i]):
            world.units[i].claim, world.units[i].asked_at = Claim.NEARING, NONE
    for i in range(len(world.units)):
        if Claim.NO < world.units[i].claim < Claim.ADMITTED:
            _decide(world, world.units[i])


@inner
def _lock(world: World, unit: Unit, crossing: Crossing) -> PassageLock:
    lock = world.passages.locks[label_at(world, unit, crossing.tile)]
    if lock.tick != world.now[0].tick:
        lock.tick, lock.first_user, lock.rival = world.now[0].tick, NONE, NONE
        lock.users = lock.small_users = lock.wide_users = 0
    return lock


@inner
def _update_claim(world: World, unit: Unit) -> None:
    now = world.now[0]
    has_no_passages = unit.own_layer == unit.wide_layer == NONE
    if not world.params[0].right_of_way or has_no_passages or (unit.is_barred and is_on_path(unit)):
        unit.claim = Claim.NO
    elif not is_on_path(unit):
        is_busy = unit.phase == Phase.TRAVELLING or (unit.phase == Phase.WORKING and unit.target == NONE)
        if not is_busy or unit.claim != Claim.ADMITTED or not label_at(world, unit, tile_under(world, unit.x, unit.y)):
            unit.claim = Claim.NO
    elif is_due(world, unit, world.params[0].sight_interval) or unit.searched_at == now.tick or unit.speed > FAST_STEP:
        review_claim(world, unit)
    if unit.clear_at != FAR and not unit.clear_at < unit.remaining < unit.clear_at + ASKING_RANGE:
        unit.clear_at = FAR
    is_stuck_outside = unit.to_passage > TILE and now.tick - unit.progressed_at > ADMISSION_SECONDS * now.second
    is_near = unit.to_passage <= ASKING_RANGE + unit.full_radius + ASKING_STEPS * unit.speed
    if unit.claim == Claim.ADMITTED and is_stuck_outside:
        unit.claim, unit.asked_at = Claim.NEARING, NONE
    if unit.claim == Claim.ADMITTED:
        _join_chain(world, unit)
    elif is_near and unit.claim in (Claim.NEARING, Claim.QUEUEING):
        unit.claim, unit.asked_at = Claim.REFUSED, now.tick  # until `_decide` admits it


@inner
def _meets_small_units(world: World, unit: Unit) -> bool:
    """True if a wide unit has come to a later passage of its chain, and small units are using that the other way."""
    lock = _lock(world, unit, claimed_crossing(unit))
    is_two_way = lock.entrance == lock.exit == NONE and lock.small_users > 0
    return is_two_way and unit.layer == unit.own_layer and unit.to_passage > TILE


@inner
def _goes_alone(world: World, unit: Unit, crossing: Crossing) -> bool:
    """True if the unit is going into a dead end and will come back out, so that nobody may follow it in."""
    return crossing.exit == INSIDE and order_kind_of(world, unit) in (OrderKind.GATHER, OrderKind.PATROL)


@inner
def _join_chain(world: World, unit: Unit) -> None:
    crossing = claimed_crossing(unit)
    for _ in range(LONGEST_CHAIN):
        _join(world, unit, crossing)
        crossing = next_of_chain(world, unit, crossing)
        if crossing.tile == NONE:
            return


@inner
def _join(world: World, unit: Unit, crossing: Crossing) -> None:
    lock, way_out = _lock(world, unit, crossing), crossing.exit
    entrance = NONE if _goes_alone(world, unit, crossing) else crossing.entrance
    if lock.users == 0:
        lock.entrance, lock.exit, lock.first_user = entrance, way_out, unit.id
        lock.turn_began = unit.turn_began
    lock.turn_began = min(lock.turn_began, unit.turn_began)
    lock.entrance = entrance if entrance == lock.entrance else NONE
    lock.exit = way_out if way_out == lock.exit else NONE
    lock.users += 1
    lock.small_users += unit.layer != unit.own_layer
    if unit.layer == unit.own_layer and crossing.tile == unit.passage_tile:  # small units may use those further on
        lock.wide_entrance = entrance if lock.wide_users == 0 or entrance == lock.wide_entrance else NONE
        lock.wide_exit = way_out if lock.wide_users == 0 or way_out == lock.wide_exit else NONE
        lock.wide_users += 1


@inner
def _can_join(world: World, unit: Unit, crossing: Crossing) -> bool:
    lock, is_small = _lock(world, unit, crossing), unit.layer != unit.own_layer
    if is_small and lock.wide_users == 0:
        return True
    entrance, way_out = (lock.wide_entrance, lock.wide_exit) if is_small else (lock.entrance, lock.exit)
    shares_a_mouth = crossing.entrance == entrance != NONE or crossing.exit == way_out != NONE
    is_compatible = lock.users > 0 and (shares_a_mouth or _follows(unit, world.units[lock.first_user]))
    return is_compatible and not _goes_alone(world, unit, crossing)


@inner
def _follows(unit: Unit, user: Unit) -> bool:
    """True if the unit has the path of one that was granted the passage. A path may cross one passage twice."""
    return user.path == unit.path and user.entrance != INSIDE


@inner
def _note_rival(world: World, unit: Unit) -> None:
    """Notes the unit as waiting for each passage of its chain. It keeps one empty only once its turn has come."""
    crossing, is_due_a_turn = claimed_crossing(unit), world.now[0].tick - unit.asked_at >= world.params[0].passage_turn
    keeps_empty = is_due_a_turn or _is_chain_free(world, unit)
    for _ in range(LONGEST_CHAIN):
        lock = _lock(world, unit, crossing)
        is_first = lock.rival == NONE or unit.asked_at < world.units[lock.rival].asked_at
        if is_first and (keeps_empty or lock.users > 0) and not _can_join(world, unit, crossing):
            lock.rival = unit.id
        crossing = next_of_chain(world, unit, crossing)
        if crossing.tile == NONE:
            return


@inner
def _is_chain_free(world: World, unit: Unit) -> bool:
    crossing = claimed_crossing(unit)
    for _ in range(LONGEST_CHAIN):
        if crossing.tile == NONE:
            break
        if _lock(world, unit, crossing).users > 0 and not _can_join(world, unit, crossing):
            return False
        crossing = next_of_chain(world, unit, crossing)
    return True


@inner
def _may_use(world: World, unit: Unit, crossing: Crossing) -> bool:
    lock, tick = _lock(world, unit, crossing), world.now[0].tick
    if lock.users == 0:
        return lock.rival in (NONE, unit.id) or world.units[lock.rival].claim == Claim.ADMITTED
    rival_since = tick if lock.rival == NONE else world.units[lock.rival].asked_at
    is_turn_over = tick - max(rival_since, lock.turn_began) >= world.params[0].passage_turn
    must_go_on = unit.to_passage == 0 or unit.backs_out_until != 0  # it is in already, or in somebody's way
    return _can_join(world, unit, crossing) and (must_go_on or not is_turn_over)


@inner
def _first_refused(world: World, unit: Unit) -> Crossing:
    """Returns the first crossing of the unit's chain that it may not use now. Its tile is NONE if there is none."""
    crossing, checked = claimed_crossing(unit), 0
    while crossing.tile != NONE and _may_use(world, unit, crossing):
        checked += 1
        crossing = next_of_chain(world, unit, crossing) if checked < LONGEST_CHAIN else NO_CROSSING
    return crossing


@inner
def _decide(world: World, unit: Unit) -> None:
    lock, tick, refused = _lock(world, unit, claimed_crossing(unit)), world.now[0].tick, _first_refused(world, unit)
    if unit.claim != Claim.REFUSED:
        unit.claim = Claim.QUEUEING if refused.tile != NONE and _is_behind_waiter(world, unit) else Claim.NEARING
    elif refused.tile == NONE:
        unit.claim, unit.turn_began = Claim.ADMITTED, lock.turn_began if lock.users else tick
        _join_chain(world, unit)
        if unit.asked_at < tick - 1:
            log(world, unit, EventKind.PASSAGE, Why.ADMITTED, NONE)
    if awaits_passage(unit):
        backwards = -1 if unit.to_passage == 0 else 0  # it has been shoved in, and must get out
        unit.wish_x, unit.wish_y = unit.wish_x * backwards, unit.wish_y * backwards
        unit.awaited = _lock(world, unit, refused).first_user
        restart_progress(world, unit)
        reset_stuck_timer(world, unit)


@inner
def awaits_passage(unit: Unit) -> bool:
    return unit.claim in (Claim.QUEUEING, Claim.REFUSED)


@inner
def _is_behind_waiter(world: World, unit: Unit) -> bool:
    gap = QUEUE_GAP * (QUEUE_RESTART_GAPS if unit.claim == Claim.QUEUEING else 1)
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + gap)):
        other = world.units[world.obstructions.found[i]]
        if awaits_passage(other) and other.entrance == unit.entrance and other.to_passage < unit.to_passage:
            return True
    return False
