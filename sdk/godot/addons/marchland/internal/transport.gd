## Carries whole messages to and from a server. Each kind of connection extends this class.

const MAX_MESSAGE_BYTES := 16 << 20
const TOO_LONG := "the server sent a message of more than 16 MiB"

var is_open := false
## Why the connection has ended. It is empty until then.
var error := ""
## Whether the connection ended because the server's bytes made no sense, so that trying again is pointless.
var is_unreadable := false


## Does any pending I/O, and returns the messages that have arrived. The call that sets [member error] may return some.
func poll() -> Array[PackedByteArray]:
	return []


func send(_message: PackedByteArray) -> void:
	pass


func close() -> void:
	pass


func _fail(cause: String) -> void:
	if not error:
		error = cause
	is_open = false
	close()


func _fail_unreadable(cause: String) -> void:
	is_unreadable = true
	_fail(cause)
