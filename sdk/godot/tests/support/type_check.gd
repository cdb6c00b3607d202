extends SceneTree
## Compiles every script of the project. With the settings of strict.cfg, untyped or unsafe code fails.


func _initialize() -> void:
	var paths := _find_scripts("res://")
	var failed := paths.filter(_fails_to_compile)
	print("%d of %d scripts pass the type check" % [paths.size() - failed.size(), paths.size()])
	quit(1 if failed else 0)


func _fails_to_compile(path: String) -> bool:
	var script := load(path) as GDScript
	return not (script and script.can_instantiate())


func _find_scripts(directory: String) -> Array[String]:
	var paths: Array[String] = []
	for file in DirAccess.get_files_at(directory):
		if file.ends_with(".gd"):
			paths.append(directory.path_join(file))
	for child in DirAccess.get_directories_at(directory):
		paths.append_array(_find_scripts(directory.path_join(child)))
	return paths
