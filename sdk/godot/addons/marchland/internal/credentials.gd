## What a session logs in with, from its first Hello through every later one.

const Protocol := preload("../protocol.gd")
const SecretStore := preload("../secret_store.gd")

const SECRET_BYTES := 16

## The message for the next login.
var hello: Protocol.Hello

var _store: SecretStore
var _store_key: String
var _is_guest := false


func _init(url: String, first_hello: Protocol.Hello, store: SecretStore) -> void:
	hello = first_hello
	_store = store
	_store_key = "%s %s" % [url, hello.name.to_lower()]
	if hello.password or hello.token or hello.secret:
		return
	hello.secret = store.read(_store_key)
	if not hello.secret:
		# Stored before connecting, so that a connection that drops before the answer cannot lose the name.
		hello.secret = Crypto.new().generate_random_bytes(SECRET_BYTES).hex_encode()
		store.write(_store_key, hello.secret)


func handle_account(account: Protocol.Account) -> void:
	var was_guest := _is_guest
	_is_guest = account.kind == Protocol.Account.Kind.GUEST
	if was_guest and not _is_guest:
		_store.erase(_store_key)
	if account.secret:
		hello.secret = account.secret
		hello.password = ""
		hello.sign_up = false
		if _is_guest:
			_store.write(_store_key, account.secret)


func handle_accepted(accepted: Protocol.Accepted) -> void:
	hello.name = accepted.name
	hello.lobby = false
