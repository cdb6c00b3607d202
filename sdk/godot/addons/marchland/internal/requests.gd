## Numbers requests, and completes each with its answer.

const Events := preload("events.gd")
const Protocol := preload("../protocol.gd")
const Reasons := preload("reasons.gd")
const Result := preload("../result.gd")

const MAX_ID := 0xFFFFFFFF

var last_id := 0

var _events: Events
var _waiting: Dictionary[int, Pending] = {}


func _init(events: Events) -> void:
	_events = events


func next_id() -> int:
	return last_id % MAX_ID + 1


## Returns what the answer to [param message] will complete. Its id must be that of [method next_id].
func begin(message: Protocol.ClientMessage) -> Pending:
	last_id = message.request_id
	var pending := Pending.new(_events)
	pending.kind = message.kind
	_waiting[last_id] = pending
	return pending


func handle_notice(notice: Protocol.Notice) -> void:
	if notice.kind == Protocol.Notice.Kind.DONE:
		if notice.done == Protocol.Refused.Action.TRADE and not _is_answer_to_an_offer(notice.request_id):
			_events.push(&"trade_completed")
		_complete(notice.request_id, Result.new())
	elif notice.kind == Protocol.Notice.Kind.REFUSED:
		var result := Reasons.from_refusal(notice.refused)
		if not _complete(notice.request_id, result):
			_events.push(&"refused", [result])


## Fails every request that is waiting, because no answer can come any more.
func fail_pending() -> void:
	for id: int in _waiting.keys():
		_complete(id, Result.new("outcome_unknown", "the connection ended before the server answered"))


## The server's `done` names only the family of a request, and offering or cancelling makes no trade.
func _is_answer_to_an_offer(id: int) -> bool:
	return id in _waiting and _waiting[id].kind != Protocol.ClientMessage.Kind.ACCEPT


func _complete(id: int, result: Result) -> bool:
	if id not in _waiting:
		return false
	_waiting[id].complete(result)
	_waiting.erase(id)
	return true


## A result that is still to come.
class Pending:
	@warning_ignore("unused_signal")
	signal completed(result: Result)

	var kind := Protocol.ClientMessage.Kind.NONE

	var _events: Events

	func _init(events: Events) -> void:
		_events = events

	func complete(result: Result) -> void:
		_events.push_for(self, &"completed", [result])
