## A stream of bytes over TCP, with or without TLS. No call blocks, not even for the host's name.

enum Stage { RESOLVING, CONNECTING, SECURING, OPEN, CLOSED }

const Address := preload("address.gd")

## One call of [method receive] stops here, so that a flood cannot hold up a frame for ever.
const MAX_READ_BYTES := 4 << 20

var stage := Stage.RESOLVING
## Why the stream has ended. It is empty until then.
var error := ""

var _address: Address
var _tls_options: TLSOptions
var _query := IP.RESOLVER_INVALID_ID
var _untried_ips: Array = []
var _tcp := StreamPeerTCP.new()
var _tls: StreamPeerTLS
var _stream: StreamPeer = _tcp
var _unsent := PackedByteArray()


func _init(address: Address, tls_options: TLSOptions) -> void:
	_address = address
	_tls_options = tls_options


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _query != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_query)


## Goes on with connecting and sending, and returns the bytes that have arrived.
func receive() -> PackedByteArray:
	if stage == Stage.RESOLVING:
		_resolve()
	if stage == Stage.CONNECTING:
		_connect()
	if stage == Stage.SECURING:
		_secure()
	var received := PackedByteArray()
	while stage == Stage.OPEN and received.size() < MAX_READ_BYTES:
		var bytes := _read()
		if bytes.is_empty():
			break
		received.append_array(bytes)
	_flush()
	return received


func send(bytes: PackedByteArray) -> void:
	_unsent.append_array(bytes)
	_flush()


func close() -> void:
	if _tls:
		_tls.disconnect_from_stream()
	_tcp.disconnect_from_host()
	stage = Stage.CLOSED


func _resolve() -> void:
	if _address.host.is_valid_ip_address():
		_untried_ips = [_address.host]
		_try_next_ip()
		return
	if _query == IP.RESOLVER_INVALID_ID:
		_query = IP.resolve_hostname_queue_item(_address.host)
	match IP.get_resolve_item_status(_query):
		IP.RESOLVER_STATUS_WAITING:
			pass
		IP.RESOLVER_STATUS_DONE:
			_untried_ips = IP.get_resolve_item_addresses(_query)
			_try_next_ip()
		_:
			_fail("cannot find the host %s" % _address.host)


func _try_next_ip() -> void:
	while _untried_ips:
		_tcp.disconnect_from_host()
		if _tcp.connect_to_host(str(_untried_ips.pop_front()), _address.port) == OK:
			stage = Stage.CONNECTING
			return
	# The engine would keep the answer for good, and a server may come back at another address.
	IP.clear_cache(_address.host)
	_fail("cannot connect to %s" % _address.authority)


func _connect() -> void:
	_tcp.poll()
	if _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		return
	if _tcp.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		_try_next_ip()
		return
	_tcp.set_no_delay(true)
	stage = Stage.OPEN
	if _address.is_secure:
		_tls = StreamPeerTLS.new()
		_tls.connect_to_stream(_tcp, _address.host, _tls_options)
		_stream = _tls
		stage = Stage.SECURING


func _secure() -> void:
	if _tls.get_status() == StreamPeerTLS.STATUS_HANDSHAKING:
		_tls.poll()
	match _tls.get_status():
		StreamPeerTLS.STATUS_HANDSHAKING:
			pass
		StreamPeerTLS.STATUS_CONNECTED:
			stage = Stage.OPEN
		_:
			# The engine reports a hostname mismatch even for a server with no TLS, so its status names no cause.
			var causes := "it may have no TLS, or a certificate that is not trusted or is for another host"
			_fail("the TLS handshake with %s failed: %s" % [_address.authority, causes])


## Reads no more than is waiting, because a read that meets the end of the stream returns none of its bytes.
func _read() -> PackedByteArray:
	if not _has_bytes_or_is_connected():
		_fail("the server closed the connection")
		return PackedByteArray()
	var count := _stream.get_available_bytes()
	return _stream.get_partial_data(count)[1] if count > 0 else PackedByteArray()


func _has_bytes_or_is_connected() -> bool:
	if _tls:
		if _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED:
			_tls.poll()
		if _tls.get_status() != StreamPeerTLS.STATUS_CONNECTED:
			return false
		if _tls.get_available_bytes() > 0:
			return true
	_tcp.poll()
	return _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTED


func _flush() -> void:
	if stage != Stage.OPEN or _unsent.is_empty():
		return
	var outcome := _stream.put_partial_data(_unsent)
	# A failed write is left for the next read to report, since the server's Goodbye may still be waiting.
	var sent: int = outcome[1] if outcome[0] == OK else _unsent.size()
	_unsent = _unsent.slice(sent)


func _fail(cause: String) -> void:
	error = cause
	close()
