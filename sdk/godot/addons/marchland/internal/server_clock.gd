## Estimates the world's clock, and the time on it that can safely be shown.

const MAX_SAMPLES := 50
## One long stall should not hold everyone back for as long as its sample is kept.
const MAX_JITTER_MS := 400.0

## The world's clock, as the fastest of the recent frames shows it.
var clock_ms := 0.0
## Everything up to this time has normally arrived.
var playback_ms := 0.0

## Each is the local time of an arrival minus the server's time in it.
var _samples: Array[float] = []
var _clock_offset_ms := 0.0
var _playback_offset_ms := 0.0
var _local_ms := 0.0


func set_local_time(local_ms: float) -> void:
	_local_ms = local_ms
	if _samples:
		clock_ms = local_ms - _clock_offset_ms
		playback_ms = local_ms - _playback_offset_ms


## Records that something sent at [param server_ms] has just arrived.
func add_sample(server_ms: float) -> void:
	_samples.append(_local_ms - server_ms)
	if _samples.size() > MAX_SAMPLES:
		_samples.pop_front()
	_clock_offset_ms = _samples.min()
	var greatest: float = _samples.max()
	_playback_offset_ms = minf(greatest, _clock_offset_ms + MAX_JITTER_MS)
	set_local_time(_local_ms)


func reset() -> void:
	_samples.clear()
	clock_ms = 0.0
	playback_ms = 0.0
