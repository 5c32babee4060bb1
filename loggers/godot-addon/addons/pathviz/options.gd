@tool
extends RefCounted
## The add-on's options. Each is a project setting, such as pathviz/watch/port, and can be given for
## one run after -- on the command line, as in --pathviz-port=0.

const _SECTION := "pathviz/watch/"
const _DEFAULTS := {
	"enabled": true,
	"in_release_builds": false,
	"port": 7411,
	"file": "",
	"crash_file": "user://pathviz/last.jsonl",
	"crash_seconds": 120.0,
	"collision": "soft",
}
const _HINTS := {
	"port": [PROPERTY_HINT_RANGE, "0,65535"],
	"crash_seconds": [PROPERTY_HINT_RANGE, "1,3600,1,or_greater,suffix:s"],
	"collision": [PROPERTY_HINT_ENUM, "soft,hard,none"],
}


static func add_to_project_settings() -> void:
	for option: String in _DEFAULTS:
		var setting := _SECTION + option
		if not ProjectSettings.has_setting(setting):
			ProjectSettings.set_setting(setting, _DEFAULTS[option])
		var hint: Array = _HINTS.get(option, [PROPERTY_HINT_NONE, ""])
		var type := typeof(_DEFAULTS[option])
		ProjectSettings.add_property_info(
			{"name": setting, "type": type, "hint": hint[0], "hint_string": hint[1]}
		)
		ProjectSettings.set_initial_value(setting, _DEFAULTS[option])
		ProjectSettings.set_as_basic(setting, true)


static func is_on() -> bool:
	var is_allowed: bool = OS.is_debug_build() or value("in_release_builds")
	return is_allowed and value("enabled") and not OS.has_feature("pathviz_off")


## Returns an option's value. One of the wrong type gets a warning, and the default.
static func value(option: String) -> Variant:
	var default: Variant = _DEFAULTS[option]
	var given: Variant = default
	if ProjectSettings.has_setting(_SECTION + option):
		given = ProjectSettings.get_setting_with_override(_SECTION + option)
	var prefix := "--pathviz-%s=" % option.replace("_", "-")
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with(prefix):
			given = argument.trim_prefix(prefix)
	var text := str(given)
	if not _is_valid(option, text):
		push_warning('pathviz: %s cannot be "%s", so it is %s.' % [option, text, default])
		return default
	return text == "true" if default is bool else type_convert(text, typeof(default))


static func _is_valid(option: String, text: String) -> bool:
	match option:
		"enabled", "in_release_builds":
			return text in ["true", "false"]
		"port":
			return text.is_valid_int() and int(text) >= 0 and int(text) <= 65535
		"crash_seconds":
			return text.is_valid_float() and float(text) > 0
		"collision":
			return text in _HINTS["collision"][1].split(",")
	return true
