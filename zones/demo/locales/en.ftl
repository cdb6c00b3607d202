# The texts of the world and its scripts, in the world's own language. English names are in the tables.

## world.toml

welcome = Welcome to Thornvale. The innkeeper has a gift for you, the reeve has work, and the east road ends at a cave.
cave-entered = The air turns cold.

## scripts/quest.luau

hares-offer = Hares are eating our gardens. Will you hunt { $needed }?
hares-accept = I will.
hares-hint = They graze north and west of the village.
hares-so-far = That is { $count } of { $needed } hares so far.
hares-cheer = Three cheers for { $name }!
hares-reward = Well hunted. Here are 50 coins; the pedlar will be glad of them.
hares-thanks = The gardens are safe, thanks to you. The troll in the east cave is another matter.
hares-progress = Hares: { $count } of { $needed }.
hares-return = Return to the reeve.
hares-available = The reeve has work for you.
hares-none = You have no quest.

## scripts/shop.luau

pedlar-potion = A healing potion
pedlar-arrows = Fifty arrows
pedlar-hearthstone = A hearthstone
pedlar-jerkin = A hide jerkin
pedlar-sold = Good pelts.
pedlar-too-dear = You cannot afford that.
pedlar-bought = A fine choice.
pedlar-greeting = What will it be?
pedlar-ware = { $label }: { $price } coins
pedlar-sell = Sell my pelts: { $price } coins each
pedlar-purse = { $remark } { pedlar-coins }
pedlar-coins =
    { $coins ->
        [one] You have one coin.
       *[other] You have { $coins } coins.
    }

## scripts/troll.luau

troll-lair = Something large is breathing in the dark.
troll-call = Little wings, to me!
troll-rage = Enough!
troll-stamp = The ground heaves.
troll-death = Back... to stone...

## scripts/healer.luau

healer-revived = { $healer } has brought you back.

## scripts/talents.luau

talents-earned = You have earned a talent point. Say /talents to spend it.
talents-title = Talents
talents-points =
    { $points ->
        [one] You have one talent point.
       *[other] You have { $points } talent points.
    }
talents-toughness = Toughness: +20 health
talents-might = Might: +2 attack and magic attack
talents-sprint = Learn Sprint

## scripts/giant.luau

giant-call = Stones, wake up!

## scripts/escort.luau

escort-offer = I need herbs from the marsh, but there are robbers on the road. Will you walk with me?
escort-accept = Lead the way.
escort-start = To the marsh, then. Stay close.
escort-hurry = The herbalist has no time to talk.
escort-ambush = Robbers! Help!
escort-done = The herbalist has reached the marsh, and pays you { $coins } coins.
escort-failed = You have lost the herbalist. Look for her in the village to try again.
escort-thanks = Thank you again for your company.

## scripts/pet.luau

pet-offer = This hound needs a run. Will you take him along?
pet-take = Come on, boy.
pet-taken = The hound follows you.
pet-ask-back = Has he behaved?
pet-return = You can have him back.

## scripts/ore.luau

ore-mined =
    { $count ->
        [one] You mine a lump of ore.
       *[other] You mine { $count } lumps of ore.
    }

## scripts/door.luau

door-locked = The door is locked. The smith sells the key.
chest-found = You find two tonics.
chest-empty = You have had your share.

## scripts/smith.luau

shop-title = Smithy

## scripts/bounties.luau

quests-title = Bounties
quests-log = Your bounties
quests-none = There are no bounties.
quests-accepted = Bounty accepted: { $quest }. Say /bounties to see your progress.
quests-completed = Bounty completed: { $quest }

## scripts/events.luau

horn-spent = You have blown the horn once today already.

## scripts/crier.luau

crier-greeting = Hear ye! What would you like to know?
crier-guild = Found or join a guild (/guild)
crier-friends = Find my friends (/friends)
crier-top = Who hunts best? (/top)
crier-events = What is happening? (/events)

## scripts/quest_log.luau

log-title = Quests
log-empty = You have no quests. Ask the reeve or the herbalist.
log-hares =
    { $left ->
        [0] Hares: return to the reeve.
        [one] Hares: hunt one more hare.
       *[other] Hares: hunt { $left } more hares.
    }
log-hares-done = Hares: done.
log-escort-walking = Escort: bring the herbalist to the marsh.
log-escort-failed = Escort: failed. Ask the herbalist again.
log-escort-done = Escort: done.
