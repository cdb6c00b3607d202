class_name MarchlandSecretStore
extends RefCounted
## Keeps the secrets that prove guests, each in a file of its own.
##
## To keep them elsewhere, extend this class, override its three methods and set [member MarchlandClient.secret_store].

var _directory: String


func _init(directory := "user://marchland/secrets") -> void:
	_directory = directory


## Returns the secret that is kept under [param key], or an empty string.
func read(key: String) -> String:
	return FileAccess.get_file_as_string(_path(key)) if FileAccess.file_exists(_path(key)) else ""


## Keeps [param secret] under [param key], in place of any other.
func write(key: String, secret: String) -> void:
	if read(key) == secret:
		return
	# A crash while writing must not leave half a secret, so the file gets its name last.
	var draft := _path(key) + ".new"
	DirAccess.make_dir_recursive_absolute(_directory)
	var file := FileAccess.open(draft, FileAccess.WRITE)
	var error := FileAccess.get_open_error()
	if file:
		if OS.get_name() in ["Linux", "macOS"]:
			FileAccess.set_unix_permissions(draft, FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER)
		var is_written := file.store_string(secret)
		file.close()
		error = DirAccess.rename_absolute(draft, _path(key)) if is_written else ERR_FILE_CANT_WRITE
	if error != OK:
		push_error("Cannot keep a guest's secret in %s: %s" % [_directory, error_string(error)])


## Forgets the secret that is kept under [param key].
func erase(key: String) -> void:
	if FileAccess.file_exists(_path(key)):
		DirAccess.remove_absolute(_path(key))


func _path(key: String) -> String:
	return _directory.path_join(key.sha256_text())
