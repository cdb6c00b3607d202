## Turns the protocol's refusals into results.

const Protocol := preload("../protocol.gd")
const Result := preload("../result.gd")


static func from_refusal(refusal: Protocol.Refused) -> Result:
	return Result.new(_name_of(refusal.reason, Protocol.Refused.Reason), refusal.detail)


static func from_login_refusal(refusal: Protocol.LoginRefused) -> Result:
	if refusal.reason == Protocol.LoginRefused.Reason.OLD_CLIENT:
		return Result.new("client_too_old", refusal.detail)
	return Result.new(_name_of(refusal.reason, Protocol.LoginRefused.Reason), refusal.detail)


static func from_goodbye(goodbye: Protocol.Goodbye) -> Result:
	return Result.new(_name_of(goodbye.reason, Protocol.Goodbye.Reason), goodbye.detail)


static func _name_of(reason: int, reasons: Dictionary) -> String:
	var name: Variant = reasons.find_key(reason)
	return "unspecified" if name == null else str(name).to_lower()
