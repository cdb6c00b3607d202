## The parts of a server's URL.

const SCHEMES: Array[String] = ["ws", "wss", "tcp", "tls"]
const DEFAULT_PORTS: Dictionary[String, int] = {"ws": 80, "wss": 443}
const PATTERN := r"^([A-Za-z]+)://(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?(/[!-~]*)?\z"

var url: String
var host: String
var port: int
## The host and any port, as the URL spells them.
var authority: String
var path: String
var is_websocket: bool
var is_secure: bool
## Why the URL cannot be used. It is empty if it can.
var error := ""


func _init(text: String) -> void:
	url = text
	var found := RegEx.create_from_string(PATTERN).search(text)
	var scheme := found.get_string(1).to_lower() if found else ""
	if scheme not in SCHEMES:
		error = 'the URL "%s" is not like ws://host:8080/ws, wss://host/ws, tcp://host:7777 or tls://host:7777' % text
		return
	var port_text := found.get_string(3)
	if not port_text and scheme not in DEFAULT_PORTS:
		error = 'the URL "%s" has no port, which tcp:// and tls:// need' % text
		return
	host = found.get_string(2).trim_prefix("[").trim_suffix("]")
	port = port_text.to_int() if port_text else DEFAULT_PORTS[scheme]
	authority = found.get_string(2) + (":" + port_text if port_text else "")
	path = found.get_string(4) if found.get_string(4) else "/"
	is_websocket = scheme in ["ws", "wss"]
	is_secure = scheme in ["wss", "tls"]
	if port < 1 or port > 65535:
		error = 'the port in "%s" is not from 1 to 65535' % text
	elif not is_websocket and path != "/":
		error = 'the URL "%s" has a path, which only ws:// and wss:// take' % text
	elif not is_websocket and OS.has_feature("web"):
		error = 'a browser cannot open "%s", only ws:// or wss://' % text
