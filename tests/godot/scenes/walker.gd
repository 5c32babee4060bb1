extends Node
## Moves its parent along the path of an agent, in the way that Godot's manual shows.

var body: Node
var agent: Node
var speed := 3.0
var fall_speed := 0.0
var is_applied := true  # false for a game that forgets move_and_slide
var is_sliding := true  # false for move_and_collide
var asks_every_frame := true  # false for a game that keeps a waypoint until it gets there
var is_braking := false  # true for a game that stops a unit by giving it no velocity
var is_ignoring := false  # true for a game that stops a unit by no longer running this code
var moves_in_process := false

var _next: Variant


func _ready() -> void:
	agent.velocity_computed.connect(_move)


func _process(delta: float) -> void:
	if moves_in_process and not agent.is_navigation_finished():
		var next: Variant = agent.get_next_path_position()
		body.global_position = body.global_position.move_toward(next, speed * delta)


func _physics_process(_delta: float) -> void:
	if is_ignoring or moves_in_process:
		return
	var at: Variant = body.global_position
	if asks_every_frame or _next == null or at.distance_to(_next) < agent.path_desired_distance:
		_next = null if agent.is_navigation_finished() else agent.get_next_path_position()
	var velocity: Variant = at * 0
	if _next != null and not is_braking:
		velocity = at.direction_to(_next) * speed
	if agent.avoidance_enabled:
		agent.velocity = velocity
	else:
		_move(velocity)


func _move(velocity: Variant) -> void:
	if is_ignoring:
		return
	if velocity is Vector3:
		velocity.y = -fall_speed
	if not body.has_method("move_and_slide"):
		body.global_position += velocity * get_physics_process_delta_time()
	elif not is_sliding:
		body.move_and_collide(velocity * get_physics_process_delta_time())
	else:
		body.velocity = velocity
		if is_applied:
			body.move_and_slide()
