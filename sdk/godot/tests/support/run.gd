extends SceneTree
## Runs each `test_` method of each file in tests/, or those whose names contain the first argument.
## A test fails if an expectation does, or if the engine logs an error that the test has not taken.

const ErrorLog := preload("error_log.gd")
const TestCase := preload("test_case.gd")

var _log := ErrorLog.new()
var _passed := 0
var _failed := 0


func _process(_delta: float) -> bool:
	OS.add_logger(_log)
	var arguments := OS.get_cmdline_user_args()
	for file in DirAccess.get_files_at("res://tests"):
		if file.ends_with(".gd"):
			_run_file(file, arguments[0] if arguments else "test_")
	OS.remove_logger(_log)
	print("%d tests passed, %d failed" % [_passed, _failed])
	quit(1 if _failed or not _passed else 0)
	return false


func _run_file(file: String, filter: String) -> void:
	var script: GDScript = load("res://tests/" + file)
	if not script.can_instantiate():
		_failed += 1
		return
	for method in script.get_script_method_list():
		var name: String = method.name
		if name.begins_with("test_") and filter in name:
			_run_test(script, name)


func _run_test(script: GDScript, name: String) -> void:
	_log.errors.clear()
	var test: TestCase = script.new()
	test.errors = _log.errors
	test.call(name)
	test.finish()
	if _log.errors:
		_failed += 1
		print("FAILED %s in %s" % [name, script.resource_path.get_file()])
	else:
		_passed += 1
