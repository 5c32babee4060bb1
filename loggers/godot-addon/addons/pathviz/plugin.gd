@tool
extends EditorPlugin
## Adds the watcher to the project as an autoload, and its options to the project's settings.

const Options := preload("options.gd")
const AUTOLOAD := "PathvizWatcher"


func _enter_tree() -> void:
	Options.add_to_project_settings()


func _enable_plugin() -> void:
	add_autoload_singleton(AUTOLOAD, get_script().resource_path.get_base_dir() + "/watcher.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton(AUTOLOAD)
