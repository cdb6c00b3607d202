## Colours for things that the sample knows only by their ids.

const GOLD := Color("f2cf7e")
const FRIEND := Color("6fd07a")
const ENEMY := Color("e5584d")
const PLAYER := Color("9ad0ff")
const MUTED := Color("a9b0b8")

## An id that contains one of these words gets its colour.
const BY_WORD: Dictionary[String, Color] = {
	"fire": Color("ff7a2e"),
	"flame": Color("ffa630"),
	"ignite": Color("f0503a"),
	"meteor": Color("ff5e2e"),
	"frost": Color("6cc8ff"),
	"heal": Color("6fd07a"),
	"potion": Color("e5584d"),
	"coin": Color("f2c744"),
	"wolf": Color("858b94"),
	"boar": Color("6e4e3a"),
	"hare": Color("c9ab85"),
	"hen": Color("f3eee2"),
	"straw": Color("d9b857"),
	"giant": Color("8a7458"),
	"rock": Color("85817a"),
	"mage": Color("5a4fcf"),
	"warden": Color("b5423a"),
	"ranger": Color("2f7f5b"),
}


## The same id always has the same colour.
static func of(id: String) -> Color:
	for word in BY_WORD:
		if word in id:
			return BY_WORD[word]
	return Color.from_ok_hsl(id.md5_buffer()[0] / 255.0, 0.5, 0.52)
