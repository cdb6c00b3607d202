class_name MarchlandSecretStore
extends RefCounted
## Keeps the secrets that prove guests, each in a file of its own. No entry is ever replaced or removed.
##
## To keep them elsewhere, extend this class, override [method read] and [method write], and set
## [member MarchlandClient.secret_store].

var _directory: String


func _init(directory := "user://marchland/secrets") -> void:
	_directory = directory


## Returns the secret that is kept under [param key], an empty string if there is none, or null if it cannot be read.
func read(key: String) -> Variant:
	if not _has_entry(key):
		return ""
	var file := FileAccess.open(_path(key), FileAccess.READ)
	if not file or file.get_length() == 0:
		return null
	return file.get_as_text()


## Keeps [param secret] under [param key]. The client calls it only after [method read] has found no entry.
func write(key: String, secret: String) -> Error:
	if _has_entry(key):
		return ERR_ALREADY_EXISTS
	var error := DirAccess.make_dir_recursive_absolute(_directory)
	if error != OK:
		return error
	# A crash while writing must not leave half a secret, so the file gets its name last.
	var temp_path := "%s.%d.tmp" % [_path(key), OS.get_process_id()]
	var file := FileAccess.open(temp_path, FileAccess.WRITE)
	if not file:
		return FileAccess.get_open_error()
	if OS.get_name() in ["Linux", "macOS"]:
		FileAccess.set_unix_permissions(temp_path, FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER)
	file.store_string(secret)
	file.close()
	# The write is buffered, so a full disk shows only in what the closed file holds.
	if FileAccess.get_file_as_string(temp_path) != secret:
		DirAccess.remove_absolute(temp_path)
		return ERR_FILE_CANT_WRITE
	return DirAccess.rename_absolute(temp_path, _path(key))


## Asks the directory, so that a file that cannot be opened counts too.
func _has_entry(key: String) -> bool:
	var directory := DirAccess.open(_directory)
	return directory != null and directory.file_exists(_path(key).get_file())


func _path(key: String) -> String:
	return _directory.path_join(key.sha256_text())
