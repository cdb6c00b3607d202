extends Button
## Brings a dead player back.

@export var client: MarchlandClient


func _process(_delta: float) -> void:
	visible = client.me != null and client.me.vitals.is_dead


func _pressed() -> void:
	client.respawn()
