class_name MarchlandChatLine
extends RefCounted
## One line of chat.

const Entity := preload("entity.gd")
const Protocol := preload("protocol.gd")

## Who hears it.
var channel := Protocol.Channel.SAY
## The speaker's name.
var from: String
## The recipient of a whisper, or the name of a joined channel.
var to: String
## What was said. Show it as plain text, never as BBCode.
var text: String
## The speaker on the say channel, and otherwise null.
var entity: Entity
