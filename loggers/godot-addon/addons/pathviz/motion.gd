extends RefCounted
## Measures a unit's position and its three velocities, along the ground.
##
## wanted   what the game gave to the agent's velocity. If it gives nothing, this is derived: it
##          points at the next waypoint, and has the speed that the unit was last seen to keep up.
## avoided  what velocity_computed answered, or else the wanted velocity.
## actual   what the game tried to move the body by, before any collision.

const Vectors := preload("vectors.gd")

const _BLOCKED := 0.25  # a body that gets less than this share of its move is blocked
const _STILL := 0.02  # a unit that goes at less than this share of its speed stands still
const _BLAMED_FOR := 6  # frames. A wedged body hits the two sides by turns
const _STEEP := 0.7  # the upward part of the normal of the steepest floor

var is_avoiding := false  # true if avoidance is on, and the game gives it velocities
var blocker: Node  # what the body ran into, if that stopped it
var has_walked := false  # true once it has gone further than its radius along paths
var is_left_standing := false  # it has a waypoint, and the game did not try to move it there

var _agent: Node
var _body: Node
var _is_character := false
var _is_rigid := false
var _is_sliding := false  # true once the game has been seen to use move_and_slide
var _position: Variant
var _wanted := Vector2.ZERO
var _avoided := Vector2.ZERO
var _actual := Vector2.ZERO
var _is_new := true
var _is_given := false  # true once the game has set the agent's velocity
var _safe_velocity: Variant  # since the last frame, or null
var _cruising_speed := 0.0
var _frames_since_hit := 0
var _walked := 0.0


func _init(agent: Node) -> void:
	_agent = agent
	agent.velocity_computed.connect(_on_velocity_computed)


func begin(body: Node) -> void:
	_body = body
	_is_character = body.is_class("CharacterBody2D") or body.is_class("CharacterBody3D")
	_is_rigid = body.is_class("RigidBody2D") or body.is_class("RigidBody3D")
	_position = body.global_position
	_is_new = true


## True if it stood still in the last frame that was read, and in the one that has just ended.
func is_still() -> bool:
	var is_pushed: bool = _safe_velocity != null and not _safe_velocity.is_zero_approx()
	var was_still := _avoided == Vector2.ZERO and _actual == Vector2.ZERO
	return was_still and not is_pushed and _body.global_position == _position


func has_moved() -> bool:
	return _body.global_position != _position


## Reads the frame that has just ended, and says if anything changed. The waypoint may be null.
## is_held says that the game has left the unit standing for some time.
func measure(delta: float, waypoint: Variant, is_held: bool) -> bool:
	var before := [_position, _wanted, _avoided, _actual]
	var position: Variant = _body.global_position
	var moved: Variant = position - _position
	_is_given = _is_given or not _agent.velocity.is_zero_approx()
	is_avoiding = _is_given and _agent.avoidance_enabled
	if waypoint == null:
		_wanted = Vector2.ZERO
	elif is_avoiding:
		_wanted = Vectors.flat(_agent.velocity)
	else:
		var speed: float = _cruising_speed if _cruising_speed > 0 else _agent.max_speed
		_wanted = Vectors.flat(_position.direction_to(waypoint)) * speed
	_avoided = Vectors.flat(_safe_velocity) if is_avoiding and _safe_velocity != null else _wanted
	_safe_velocity = null
	_position = position
	_frames_since_hit += 1
	if delta > 0:
		_actual = _attempted_move(moved, _avoided * delta, is_held) / delta
	if _frames_since_hit > _BLAMED_FOR:
		blocker = null
	if waypoint != null and _is_steady(before[3]):
		_cruising_speed = _actual.length()
	is_left_standing = waypoint != null and _is_left_standing(waypoint, before[1], is_held)
	if waypoint != null and not has_walked:
		_walked += Vectors.flat(moved).length()
		has_walked = _walked > _agent.radius
	var has_changed := _is_new or before != [_position, _wanted, _avoided, _actual]
	_is_new = false
	return has_changed


## Returns the numbers of a frame's row. What the game did to a rigid body cannot be read.
func row(is_held: bool) -> Array:
	var actual := [NAN, NAN] if _is_rigid else Vectors.listed(_actual)
	var intended := [0, 0, 0, 0] if is_held else Vectors.listed(_wanted) + Vectors.listed(_avoided)
	return Vectors.listed(_position) + intended + actual


func _on_velocity_computed(safe_velocity: Variant) -> void:
	_safe_velocity = safe_velocity


## False if the unit moved, or if something other than the game's choice kept it from moving.
func _is_left_standing(waypoint: Variant, last_wanted: Vector2, is_held: bool) -> bool:
	if is_avoiding and _agent.velocity.is_zero_approx():
		return true  # though avoidance may push it aside
	var speed := maxf(_cruising_speed, _wanted.length()) if is_avoiding else _wanted.length()
	if _actual.length() > speed * _STILL:
		return false
	if is_avoiding and _avoided.length() <= _wanted.length() * _STILL:
		return is_held and _wanted == last_wanted  # the agent keeps the last velocity that it got
	if is_held:
		return true
	var is_pressing := _is_rigid and _hit_by(_wanted.normalized() * _agent.radius * _BLOCKED) != null
	return not is_pressing and not _is_under_or_over(waypoint)


## True if the unit has got to a waypoint as seen from above, but is too far off it in height.
func _is_under_or_over(waypoint: Variant) -> bool:
	var way: Variant = waypoint - _position
	return way is Vector3 and Vectors.flat(way).length() < absf(way.y) * _BLOCKED


## True if the unit kept its speed for two frames, and is not merely creeping.
func _is_steady(last_actual: Vector2) -> bool:
	var speed := _actual.length()
	return speed > _cruising_speed * _BLOCKED and absf(speed - last_actual.length()) < speed * 0.01


## Returns the move that the game asked for. The body's own velocity will not do: move_and_slide
## takes out of it what a wall stops, and it is also set in a game that never moves the body.
func _attempted_move(moved: Variant, expected: Vector2, is_held: bool) -> Vector2:
	var along_ground := Vectors.flat(moved)
	if not _is_character or expected == Vector2.ZERO:
		return along_ground
	var count: int = _body.get_slide_collision_count()
	var has_slid: bool = _body.get_position_delta().is_equal_approx(moved)
	_is_sliding = _is_sliding or (has_slid and not moved.is_zero_approx())
	if count > 0 and has_slid:
		var first: Variant = _body.get_slide_collision(0)
		var attempted := Vectors.flat(first.get_travel() + first.get_remainder())
		if along_ground.length() < attempted.length() * _BLOCKED:
			for i in count:
				_blame(_body.get_slide_collision(i))
		return attempted
	if not (_is_sliding or is_held) and along_ground.length() < expected.length() * _BLOCKED:
		var hit: Variant = _hit_by(expected)  # move_and_collide leaves no record
		if hit and hit.get_travel().length() < expected.length() * _BLOCKED and _blame(hit):
			return expected
	return along_ground


## Tests a move, which changes nothing. Returns what it would hit, or null.
func _hit_by(move: Vector2) -> Variant:
	return _body.move_and_collide(move if _position is Vector2 else Vector3(move.x, 0, move.y), true)


## Makes what the body hit the blocker, and returns true, unless it hit only the floor.
func _blame(collision: Variant) -> bool:
	var colliders := []
	if _position is Vector2:
		colliders.append(collision.get_collider())
	else:
		for i: int in collision.get_collision_count():
			if collision.get_normal(i).y < _STEEP:
				colliders.append(collision.get_collider(i))
	for collider: Variant in colliders:
		if collider is Node and (not is_instance_valid(blocker) or collider == blocker):
			blocker = collider
			_frames_since_hit = 0
	return not colliders.is_empty()
