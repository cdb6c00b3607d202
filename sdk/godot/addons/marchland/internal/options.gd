## Checks the options of [method MarchlandClient.join] and [method MarchlandClient.play], and makes their messages.

const Protocol := preload("../protocol.gd")

const JOIN: Dictionary[String, Variant.Type] = {
	"name": TYPE_STRING,
	"password": TYPE_STRING,
	"sign_up": TYPE_BOOL,
	"token": TYPE_STRING,
	"secret": TYPE_STRING,
	"class": TYPE_STRING,
	"appearance": TYPE_DICTIONARY,
	"lobby": TYPE_BOOL,
	"invite": TYPE_STRING,
	"language": TYPE_STRING,
	"client_version": TYPE_INT,
	"certificate": TYPE_STRING,
}
const PLAY: Dictionary[String, Variant.Type] = {"class": TYPE_STRING, "appearance": TYPE_DICTIONARY}

const INT32_MAX := 0x7FFFFFFF
const UINT32_MAX := 0xFFFFFFFF


## Says what is wrong with the options of a join, or returns an empty string.
static func find_join_error(options: Dictionary) -> String:
	var error := find_error(options, JOIN)
	if error:
		return error
	if not options.get("name") and not options.get("token"):
		return 'the option "name" is missing'
	if options.get("sign_up") and not options.get("password"):
		return 'the option "sign_up" needs a "password"'
	return ""


## Says what is wrong with [param options], or returns an empty string. It never quotes a value, which may be secret.
static func find_error(options: Dictionary, known: Dictionary[String, Variant.Type]) -> String:
	for key: Variant in options:
		var name := str(key)
		if name not in known:
			return 'there is no option "%s", only %s' % [name, ", ".join(known.keys())]
		var type := TYPE_STRING if options[key] is StringName else typeof(options[key])
		if type != known[name]:
			return 'the option "%s" must be of type %s, not %s' % [name, type_string(known[name]), type_string(type)]
	var client_version: int = options.get("client_version", 0)
	if client_version < 0 or client_version > UINT32_MAX:
		return 'the option "client_version" must be from 0 to %d' % UINT32_MAX
	var appearance: Dictionary = options.get("appearance", {})
	for part: Variant in appearance:
		if appearance[part] is not int or abs(appearance[part]) > INT32_MAX:
			return 'the part "%s" of the option "appearance" must be an int of 32 bits' % str(part)
	return ""


static func to_hello(options: Dictionary) -> Protocol.Hello:
	var hello := Protocol.Hello.new()
	hello.name = options.get("name", "")
	hello.password = options.get("password", "")
	hello.sign_up = options.get("sign_up", false)
	hello.token = options.get("token", "")
	hello.secret = options.get("secret", "")
	hello.class_id = options.get("class", "")
	hello.appearance = _appearance(options)
	hello.lobby = options.get("lobby", false)
	hello.invite = options.get("invite", "")
	hello.language = options.get("language", "")
	hello.client_version = options.get("client_version", 0)
	return hello


static func to_play(name: String, options: Dictionary) -> Protocol.Play:
	var play := Protocol.Play.new()
	play.name = name
	play.class_id = options.get("class", "")
	play.appearance = _appearance(options)
	return play


## Returns null if [param pem] is not a certificate.
static func to_certificate(pem: String) -> X509Certificate:
	var certificate := X509Certificate.new()
	return certificate if "-----BEGIN CERTIFICATE-----" in pem and certificate.load_from_string(pem) == OK else null


static func _appearance(options: Dictionary) -> Dictionary[String, int]:
	var appearance: Dictionary[String, int] = {}
	var given: Dictionary = options.get("appearance", {})
	for part: Variant in given:
		appearance[str(part)] = given[part]
	return appearance
