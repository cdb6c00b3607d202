## The clock, the network and the randomness that a client uses. Tests replace them.

const Address := preload("address.gd")
const BrowserTransport := preload("browser_transport.gd")
const Socket := preload("socket.gd")
const TcpTransport := preload("tcp_transport.gd")
const Transport := preload("transport.gd")
const WebSocketTransport := preload("websocket_transport.gd")

## Apart from the global generator, so that the game's seeded sequence is left alone.
var random := RandomNumberGenerator.new()


## Real time, which [member Engine.time_scale] does not change.
func now_ms() -> float:
	return Time.get_ticks_usec() / 1000.0


## Calls [param callback] after [param delay_ms] of real time, whether or not anything updates the client.
func call_later(delay_ms: float, callback: Callable) -> void:
	var tree := Engine.get_main_loop() as SceneTree
	if tree:
		tree.create_timer(delay_ms / 1000.0, true, false, true).timeout.connect(callback)


## Begins to connect. With no [param certificate], TLS trusts the system's authorities.
func open(address: Address, certificate: X509Certificate) -> Transport:
	if OS.has_feature("web"):
		return BrowserTransport.new(address.url)
	var socket := Socket.new(address, TLSOptions.client(certificate))
	if address.is_websocket:
		return WebSocketTransport.new(socket, address)
	return TcpTransport.new(socket)
