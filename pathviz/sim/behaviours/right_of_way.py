"""Right of way: a passage is used one way at a time.

Units may share a passage if they all come in by one mouth, or all leave by one, for then none meets another head on.
Other units wait clear of the mouth. When one has waited for `passage_turn`, no more are admitted, and it goes next.
Small units that can pass each other in the passage take turns only with the wide units, which they cannot pass.

      w w                           w  refused, and waiting
    w w . . ######## . e            e  admitted
    w . . . < e e e e e e
    w w . . ######## e e
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.passage_claims import INSIDE, label_at, review_claim, tile_under
from pathviz.sim.constants import (
    ADMISSION_SECONDS,
    ASKING_RANGE,
    ASKING_STEPS,
    FAST_STEP,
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
    for i in range(len(world.units)):
        if Claim.NO < world.units[i].claim < Claim.ADMITTED:
            _decide(world, world.units[i])


@inner
def _lock(world: World, unit: Unit) -> PassageLock:
    lock = world.passages.locks[label_at(world, unit, unit.passage_tile)]
    if lock.tick != world.now[0].tick:
        lock.tick, lock.users, lock.wide_users, lock.first_user, lock.rival = world.now[0].tick, 0, 0, NONE, NONE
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
        _join(world, _lock(world, unit), unit)
    elif is_near and unit.claim in (Claim.NEARING, Claim.QUEUEING):
        unit.claim, unit.asked_at = Claim.REFUSED, now.tick  # until `_decide` admits it


@inner
def _goes_alone(world: World, unit: Unit) -> bool:
    """True if the unit is going into a dead end and will come back out, so that nobody may follow it in."""
    return unit.exit == INSIDE and order_kind_of(world, unit) in (OrderKind.GATHER, OrderKind.PATROL)


@inner
def _join(world: World, lock: PassageLock, unit: Unit) -> None:
    entrance = NONE if _goes_alone(world, unit) else unit.entrance
    if lock.users == 0:
        lock.entrance, lock.exit, lock.first_user = entrance, unit.exit, unit.id
        lock.turn_began = unit.turn_began
    lock.turn_began = min(lock.turn_began, unit.turn_began)
    lock.entrance = entrance if entrance == lock.entrance else NONE
    lock.exit = unit.exit if unit.exit == lock.exit else NONE
    lock.users += 1
    if unit.layer == unit.own_layer:
        lock.wide_entrance = entrance if lock.wide_users == 0 or entrance == lock.wide_entrance else NONE
        lock.wide_exit = unit.exit if lock.wide_users == 0 or unit.exit == lock.wide_exit else NONE
        lock.wide_users += 1


@inner
def _can_join(world: World, lock: PassageLock, unit: Unit) -> bool:
    is_small = unit.layer != unit.own_layer
    if is_small and lock.wide_users == 0:
        return True
    entrance, way_out = (lock.wide_entrance, lock.wide_exit) if is_small else (lock.entrance, lock.exit)
    shares_a_mouth = unit.entrance == entrance != NONE or unit.exit == way_out != NONE
    return lock.users > 0 and shares_a_mouth and not _goes_alone(world, unit)


@inner
def _note_rival(world: World, unit: Unit) -> None:
    lock = _lock(world, unit)
    if not _can_join(world, lock, unit) and (lock.rival == NONE or unit.asked_at < world.units[lock.rival].asked_at):
        lock.rival = unit.id


@inner
def _decide(world: World, unit: Unit) -> None:
    lock, tick = _lock(world, unit), world.now[0].tick
    if lock.users == 0:
        may_go = lock.rival in (NONE, unit.id)
    else:
        rival_since = tick if lock.rival == NONE else world.units[lock.rival].asked_at
        is_turn_over = tick - max(rival_since, lock.turn_began) >= world.params[0].passage_turn
        may_go = _can_join(world, lock, unit) and (not is_turn_over or unit.to_passage == 0)  # once in, it goes on
    if unit.claim != Claim.REFUSED:
        unit.claim = Claim.QUEUEING if not may_go and _is_behind_waiter(world, unit) else Claim.NEARING
    elif may_go:
        unit.claim, unit.turn_began = Claim.ADMITTED, lock.turn_began if lock.users else tick
        _join(world, lock, unit)
        if unit.asked_at < tick - 1:
            log(world, unit, EventKind.PASSAGE, Why.ADMITTED, NONE)
    if awaits_passage(unit):
        backwards = -1 if unit.to_passage == 0 else 0  # it has been shoved in, and must get out
        unit.wish_x, unit.wish_y, unit.awaited = unit.wish_x * backwards, unit.wish_y * backwards, lock.first_user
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
