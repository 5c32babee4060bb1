extends Node
## Plays the scene that the command line names, and prints a hash of all that its units did.

const Level := preload("level.gd")
const SCENES := [preload("mistakes.gd"), preload("features.gd")]


func _ready() -> void:
	var title := OS.get_cmdline_user_args()[0]
	var method := title.trim_suffix("-healthy").replace("-", "_")
	for script: GDScript in SCENES:
		var level: Level = script.new()
		if not level.has_method(method):
			level.free()
			continue
		level.name = "Level"
		level.is_healthy = title.ends_with("-healthy")
		get_tree().root.add_child.call_deferred(level)
		await level.ready
		_play(level, method)


## It is static so that it goes on after a change of scene.
static func _play(level: Level, method: String) -> void:
	await level.call(method)
	print("hash ", level.history.finish().hex_encode())
	level.get_tree().quit()
