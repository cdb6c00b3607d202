extends PanelContainer
## What an NPC is asking, with a button for each answer.

const Controls := preload("../controls.gd")
const Palette := preload("../palette.gd")
const Parts := preload("parts.gd")

@export var client: MarchlandClient
@export var controls: Controls


func _ready() -> void:
	hide()
	client.dialogue_changed.connect(_rebuild)


func _rebuild() -> void:
	Parts.clear(self)
	var dialogue := client.dialogue
	visible = dialogue.npc != 0
	var column := Parts.box(self)
	if dialogue.npc in client.entities:
		Parts.label(column, client.entities[dialogue.npc].name, Palette.GOLD)
	Parts.paragraph(column, dialogue.text)
	for choice in dialogue.choices:
		var button := Parts.button(column, choice.text, controls.send.bind(client.talk.bind(dialogue.npc, choice.id)))
		button.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	Parts.button(column, "Goodbye", controls.send.bind(client.end_talk))
