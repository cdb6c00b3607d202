## What a session logs in with, from its first Hello through every later one.

const Protocol := preload("../protocol.gd")
const SecretStore := preload("../secret_store.gd")

const SECRET_BYTES := 16

## The message for the next login.
var hello: Protocol.Hello

var _host: String
var _store: SecretStore
## Whether the game gave the secret as an option, and so keeps it itself.
var _is_secret_given: bool


func _init(host: String, first_hello: Protocol.Hello, store: SecretStore) -> void:
	hello = first_hello
	_host = host
	_store = store
	_is_secret_given = not hello.secret.is_empty()


## Gives a guest its stored secret, or a new one. Returns why the store has failed, or an empty string.
func load_guest_secret() -> String:
	if hello.password or hello.token or hello.secret:
		return ""
	var key := _store_key(hello.name)
	var stored: Variant = _store.read(key)
	if stored is not String:
		return 'cannot read the secret of "%s"' % key
	if stored:
		hello.secret = stored
		return ""
	# Stored before connecting, so that a connection that drops before the answer cannot lose the name.
	hello.secret = Crypto.new().generate_random_bytes(SECRET_BYTES).hex_encode()
	return _write_secret(key)


func handle_account(account: Protocol.Account) -> void:
	if account.secret:
		hello.secret = account.secret
		hello.password = ""
		hello.sign_up = false
	if account.kind == Protocol.Account.Kind.GUEST and not _is_secret_given:
		for character in account.characters:
			_add_missing_entry(_store_key(character.name))


func handle_accepted(accepted: Protocol.Accepted) -> void:
	hello.name = accepted.name
	hello.lobby = false


## A failure is only a warning, since the guest can still log in under the name that it joined with.
func _add_missing_entry(key: String) -> void:
	var stored: Variant = _store.read(key)
	if stored is String and not stored:
		var error := _write_secret(key)
		if error:
			push_warning(error)


func _write_secret(key: String) -> String:
	var error := _store.write(key, hello.secret)
	return "" if error == OK else 'cannot store the secret of "%s": %s' % [key, error_string(error).to_lower()]


func _store_key(name: String) -> String:
	return ("%s/%s" % [_host, name]).to_lower()
