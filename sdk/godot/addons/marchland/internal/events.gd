## The signals that a client has yet to emit, and the results that it has yet to give.
##
## They wait until a whole frame is applied. So a listener always sees a consistent view, and may call any method.

const ADDITIONS: Array[StringName] = [&"entity_entered", &"tile_added"]
const REMOVALS: Array[StringName] = [&"entity_left", &"tile_removed"]

var _emitter: Object
var _queue: Array[QueuedSignal] = []
var _next := 0
var _is_flushing := false


func _init(emitter: Object) -> void:
	_emitter = emitter


## Queues one of the client's signals.
func push(name: StringName, arguments: Array = []) -> void:
	_queue.append(QueuedSignal.new(_emitter, name, arguments))


## Queues one of the client's signals that is emitted even if the game leaves first.
func push_essential(name: StringName, arguments: Array) -> void:
	push_for(_emitter, name, arguments)


## Queues an essential signal of any object, which is kept alive until then.
func push_for(emitter: Object, name: StringName, arguments: Array) -> void:
	var queued := QueuedSignal.new(emitter, name, arguments)
	queued.is_essential = true
	_queue.append(queued)


## Drops the pending signals that are not essential, for a game that has left, and queues those that [param empty_view]
## pushes. An entity or a tile that the game was never told of goes with no signal.
func replace_pending_events(empty_view: Callable) -> void:
	var unannounced: Dictionary[Object, bool] = {}
	var pending_count := _queue.size()
	empty_view.call()
	var kept: Array[QueuedSignal] = []
	for index in range(_next, _queue.size()):
		var queued := _queue[index]
		if queued.name in ADDITIONS:
			unannounced[queued.arguments[0]] = true
		elif queued.name in REMOVALS:
			if queued.arguments[0] not in unannounced:
				kept.append(queued)
		elif index >= pending_count or queued.is_essential:
			kept.append(queued)
	_queue = kept
	_next = 0


## Emits all that is queued, in order. Called from a listener, it leaves the work to the call that is under way.
func flush() -> void:
	if _is_flushing:
		return
	_is_flushing = true
	while _next < _queue.size():
		var queued := _queue[_next]
		_next += 1
		queued.emitter.callv(&"emit_signal", [queued.name] + queued.arguments)
	_queue.clear()
	_next = 0
	_is_flushing = false


class QueuedSignal:
	var emitter: Object
	var name: StringName
	var arguments: Array
	var is_essential := false

	func _init(from: Object, signal_name: StringName, signal_arguments: Array) -> void:
		emitter = from
		name = signal_name
		arguments = signal_arguments
