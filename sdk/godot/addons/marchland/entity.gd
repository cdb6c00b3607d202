class_name MarchlandEntity
extends RefCounted
## A player, an NPC, an object or a pile of items that is in view.
##
## The client keeps it up to date, and the game only reads it. It stays the same object for as long as it is in view,
## even across a reconnection that changes its [member id]. So use the object itself as the key of a [Dictionary].

const Protocol := preload("protocol.gd")
const ServerClock := preload("internal/server_clock.gd")

## Names the entity in requests.
var id: int
## Show it as plain text.
var name: String
## Shown with the name, and often empty.
var title: String
## The id of its class, NPC template, object or item.
var template: String
## The id of its race, which may be empty.
var race: String
## What to draw, under the names that the world gives the parts.
var appearance: Dictionary[String, int]
## Whether a player controls it.
var is_player: bool
## Whether it is an object, such as a chest or a door.
var is_object: bool
## Whether it is an NPC that players can fight.
var is_attackable: bool
## Whether it answers [method MarchlandClient.talk].
var talks: bool
## The stack that it is, if it is an item on the ground. Otherwise null.
var pile: Protocol.Stack
## Where to draw it in this frame, in metres.
var position: Vector3
## The way that it faces in this frame, in degrees: 0 along +Z, and 90 along +X.
var heading: float
## Whether to draw it as moving in this frame.
var is_moving: bool
## The latest position that the server has sent.
var server_position: Vector3
## The column and row of the zone that runs it.
var zone: Vector2i
## The radius of its body.
var radius_m: float
## The height of its body.
var height_m: float
## An object's footprint along X and Z.
var size: Vector3
## The id of the entity that it has selected, or 0.
var target: int
## Its level, run speed, gear and the maximum of each resource.
var build: Protocol.Build
## Its resources, effects and cast, and whether it is dead.
var vitals: Protocol.Vitals
## The scripts' properties, parsed from their JSON. A whole number is an [int].
var properties: Dictionary[String, Variant] = {}

var _clock: ServerClock


func _init(clock: ServerClock) -> void:
	_clock = clock


## The time until its cast lands, or 0.
func cast_left_ms() -> float:
	return maxf(0.0, vitals.cast.ends_ms - _clock.clock_ms) if vitals.cast else 0.0


## The time until the effect [param effect_id] ends, or 0.
func effect_left_ms(effect_id: String) -> float:
	for effect in vitals.effect_details:
		if effect.id == effect_id:
			return maxf(0.0, effect.ends_ms - _clock.clock_ms)
	return 0.0


func _to_string() -> String:
	return "%s#%d" % [name, id]
