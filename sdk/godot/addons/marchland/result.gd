class_name MarchlandResult
extends RefCounted
## How a request, a login or a session ended.

## Whether it was carried out.
var ok: bool
## Why not, for the program, such as [code]"name_taken"[/code] or [code]"outcome_unknown"[/code]. Empty if [member ok].
var reason: String
## Why not, for the player. Show it as plain text.
var detail: String


func _init(failure_reason := "", failure_detail := "") -> void:
	ok = failure_reason.is_empty()
	reason = failure_reason
	detail = failure_detail


func _to_string() -> String:
	return "ok" if ok else "%s: %s" % [reason, detail]
