extends RefCounted
## Measures a unit's position and its three velocities, along the ground.
##
## wanted   what the game gave to the agent's velocity. If it gives nothing, this is derived: it
##          points at the next waypoint, and has the speed that the unit was last seen to keep up.
## avoided  what velocity_computed answered, or else the wanted velocity.
## actual   what the game tried to move the body by, before any collision.

const Vectors := preload("vectors.gd")

const _BLOCKED := 0.25  # a body that gets less than this share of its move is blocked
const _BLAMED_FOR := 6  # frames. A wedged body hits the two sides by turns
const _STEEP := 0.7  # the upward part of the normal of the steepest floor

var is_avoiding := false  # true if avoidance is on, and the game gives it velocities
var blocker: Node  # what the body ran into, if that stopped it

var _agent: Node
var _body: Node
var _is_character := false
var _is_rigid := false
var _position: Variant
var _wanted := Vector2.ZERO
var _avoided := Vector2.ZERO
var _actual := Vector2.ZERO
var _is_new := true
var _is_given := false  # true once the game has set the agent's velocity
var _safe_velocity: Variant  # since the last frame, or null
var _cruising_speed := 0.0
var _frames_since_hit := 0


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


## Reads the frame that has just ended, and says if anything changed. The waypoint may be null.
func measure(delta: float, waypoint: Variant) -> bool:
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
		_actual = _attempted_move(moved, _avoided * delta) / delta
	if _frames_since_hit > _BLAMED_FOR:
		blocker = null
	if waypoint != null and _is_steady(before[3]):
		_cruising_speed = _actual.length()
	var has_changed := _is_new or before != [_position, _wanted, _avoided, _actual]
	_is_new = false
	return has_changed


## Returns the numbers of a frame's row. What the game did to a rigid body cannot be read.
func row() -> Array:
	var actual := [NAN, NAN] if _is_rigid else Vectors.listed(_actual)
	return Vectors.listed(_position) + Vectors.listed(_wanted) + Vectors.listed(_avoided) + actual


func _on_velocity_computed(safe_velocity: Variant) -> void:
	_safe_velocity = safe_velocity


## True if the unit kept its speed for two frames, and is not merely creeping.
func _is_steady(last_actual: Vector2) -> bool:
	var speed := _actual.length()
	return speed > _cruising_speed * _BLOCKED and absf(speed - last_actual.length()) < speed * 0.01


## Returns the move that the game asked for. The body's own velocity will not do: move_and_slide
## takes out of it what a wall stops, and it is also set in a game that never moves the body.
func _attempted_move(moved: Variant, expected: Vector2) -> Vector2:
	var along_ground := Vectors.flat(moved)
	if not _is_character or expected == Vector2.ZERO:
		return along_ground
	var count: int = _body.get_slide_collision_count()
	if count > 0 and _body.get_position_delta().is_equal_approx(moved):
		var first: Variant = _body.get_slide_collision(0)
		var attempted := Vectors.flat(first.get_travel() + first.get_remainder())
		if along_ground.length() < attempted.length() * _BLOCKED:
			for i in count:
				_blame(_body.get_slide_collision(i))
		return attempted
	if along_ground.length() < expected.length() * _BLOCKED:
		# move_and_collide leaves no record, so test the move. That changes nothing.
		var move: Variant = expected if moved is Vector2 else Vector3(expected.x, 0, expected.y)
		var hit: Variant = _body.move_and_collide(move, true)
		if hit and hit.get_travel().length() < expected.length() * _BLOCKED and _blame(hit):
			return expected
	return along_ground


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
