extends Logger
## Collects the engine's errors and warnings, which do not stop a script by themselves.

var errors: Array[String] = []


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	_error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	errors.append("%s:%d: %s %s" % [file, line, code, rationale])
