# German. `marchland check` lists the messages that this file lacks.

## world.toml

welcome = Willkommen in Thornvale. Der Vogt hat Arbeit für dich, und die Oststraße endet an einer Höhle.
cave-entered = Die Luft wird kalt.

## scripts/quest.luau

hares-offer = Hasen fressen unsere Gärten kahl. Jagst du { $needed } davon?
hares-accept = Das mache ich.
hares-hint = Sie grasen nördlich und westlich des Dorfes.
hares-so-far = Das sind bisher { $count } von { $needed } Hasen.
hares-cheer = Ein dreifaches Hoch auf { $name }!
hares-reward = Gut gejagt. Hier sind 50 Münzen; der Hausierer wird sich freuen.
hares-thanks = Dank dir sind die Gärten sicher. Der Troll in der Osthöhle ist eine andere Sache.
hares-progress = Hasen: { $count } von { $needed }.
hares-return = Kehre zum Vogt zurück.
hares-available = Der Vogt hat Arbeit für dich.
hares-none = Du hast keine Aufgabe.

## scripts/shop.luau

shop-potion = Ein Heiltrank
shop-arrows = Fünfzig Pfeile
shop-hearthstone = Ein Herdstein
shop-jerkin = Ein Lederwams
shop-sold = Gute Felle.
shop-too-dear = Das kannst du dir nicht leisten.
shop-bought = Eine gute Wahl.
shop-greeting = Was darf es sein?
shop-ware = { $label }: { $price } Münzen
shop-sell = Meine Felle verkaufen: je { $price } Münzen
shop-purse = { $remark } { vendor-purse }

## scripts/troll.luau

troll-lair = Etwas Großes atmet im Dunkeln.
troll-call = Kleine Flügel, zu mir!
troll-rage = Genug!
troll-stamp = Der Boden bebt.
troll-death = Zurück... zu Stein...

## scripts/healer.luau

healer-revived = { $healer } hat dich wiederbelebt.

## scripts/talents.luau

talents-earned = Du hast einen Talentpunkt verdient. Mit /talents gibst du ihn aus.
talents-title = Talente
talents-points =
    { $points ->
        [one] Du hast einen Talentpunkt.
       *[other] Du hast { $points } Talentpunkte.
    }
talents-toughness = Zähigkeit: +20 Leben
talents-might = Stärke: +2 Angriff und Magieangriff
talents-sprint = Sprint lernen

## scripts/giant.luau

giant-call = Steine, erwacht!

## scripts/escort.luau

escort-offer = Ich brauche Kräuter aus dem Sumpf, aber am Weg lauern Räuber. Begleitest du mich?
escort-accept = Geh voran.
escort-start = Dann auf zum Sumpf. Bleib in meiner Nähe.
escort-hurry = Die Kräuterfrau hat keine Zeit zum Reden.
escort-ambush = Räuber! Hilfe!
escort-done = Die Kräuterfrau hat den Sumpf erreicht und zahlt dir { $coins } Münzen.
escort-failed = Du hast die Kräuterfrau verloren. Suche sie im Dorf, um es noch einmal zu versuchen.
escort-thanks = Danke noch einmal für deine Begleitung.

## scripts/pet.luau

pet-offer = Dieser Hund braucht Auslauf. Nimmst du ihn mit?
pet-take = Komm, mein Junge.
pet-taken = Der Hund folgt dir.
pet-ask-back = War er brav?
pet-return = Du kannst ihn zurückhaben.

## scripts/ore.luau

ore-mined =
    { $count ->
        [one] Du baust einen Brocken Erz ab.
       *[other] Du baust { $count } Brocken Erz ab.
    }

## scripts/door.luau

door-locked = Die Tür ist verschlossen. Der Schmied verkauft den Schlüssel.
chest-found = Du findest zwei Elixiere.
chest-empty = Du hast deinen Anteil schon bekommen.

## scripts/vendor.luau

vendor-title = Schmiede
vendor-purse =
    { $coins ->
        [one] Du hast eine Münze.
       *[other] Du hast { $coins } Münzen.
    }
vendor-buy = Für { $price } Münzen kaufen
vendor-sell = Für { $price } Münzen verkaufen

## scripts/quest_log.luau

log-title = Aufgaben
log-empty = Du hast keine Aufgaben. Frag den Vogt oder die Kräuterfrau.
log-hares =
    { $left ->
        [0] Hasen: Kehre zum Vogt zurück.
        [one] Hasen: Jage noch einen Hasen.
       *[other] Hasen: Jage noch { $left } Hasen.
    }
log-hares-done = Hasen: erledigt.
log-escort-walking = Geleit: Bring die Kräuterfrau zum Sumpf.
log-escort-failed = Geleit: gescheitert. Frag die Kräuterfrau noch einmal.
log-escort-done = Geleit: erledigt.

## Classes

class-warden = Wächter
class-ranger = Waldläuferin
class-seer = Seherin
class-mage = Magierin
class-healer = Heilerin

## NPCs

npc-reeve = Vogt
    .title = Hüter des Dorfes
npc-pedlar = Hausierer
    .title = Kauft Felle, verkauft Vorräte
npc-watch = Dorfwache
npc-hen = Henne
npc-hare = Hase
npc-boar = Wildschwein
npc-wolf = Grauwolf
npc-toad = Sumpfkröte
npc-bandit = Bandit
npc-bat = Höhlenfledermaus
npc-troll = Steintroll
    .title = Herr der Höhle
npc-smith = Schmied
    .title = Kauft Erz, verkauft Ausrüstung
npc-kennel_master = Hundezüchter
    .title = Hat einen Hund übrig
npc-hound = Jagdhund
npc-straw_golem = Strohgolem
    .title = Zum Üben
npc-guard = Straßenwache
npc-stray_wolf = Streunender Wolf
npc-herbalist = Kräuterfrau
    .title = Braucht Geleit
npc-robber = Räuber
npc-giant = Hügelriese
    .title = Achte auf den Boden
npc-rockling = Steinling

## Objects

object-ore_vein = Eisenader
object-storehouse_door = Lagerhaustür
object-storehouse_chest = Vorratstruhe

## Items

item-sword = Eisenschwert
item-shield = Rundschild
item-dagger = Dolch
item-bow = Jagdbogen
item-crossbow = Repetierarmbrust
item-staff = Eschenstab
item-troll_club = Trollkeule
item-toad_tongue = Krötenzunge
item-jerkin = Lederwams
item-leggings = Fellhose
item-arrow = Pfeil
item-coin = Münze
item-pelt = Fell
item-potion = Heiltrank
item-tonic = Sumpfelixier
item-hearthstone = Herdstein
item-wand = Haselrute
item-giant_fist = Riesenfaust
item-ore = Eisenerz
item-storehouse_key = Lagerhausschlüssel

## Abilities

ability-firebolt = Feuerblitz
    .description = Schleudert Feuer auf einen Gegner.
ability-ignite = Entzünden
    .description = Setzt einen Gegner in Brand. Bis zu dreimal stapelbar.
ability-flame_fan = Flammenfächer
    .description = Versengt die Gegner vor dir.
ability-frost_lance = Frostlanze
    .description = Verlangsamt einen Gegner. Teilt die Abklingzeit mit Frostnova.
ability-frost_nova = Frostnova
    .description = Betäubt die Gegner um dich herum. Teilt die Abklingzeit mit Frostlanze.
ability-blink = Blinzeln
    .description = Trägt dich 8 m nach vorn.
ability-meteor = Meteor
    .description = Trifft alle Gegner um einen Punkt.
ability-drain_life = Lebensentzug
    .description = Überträgt das Leben eines Gegners auf dich.
ability-mend = Heilen
    .description = Heilt einen Verbündeten.
ability-healing_circle = Heilkreis
    .description = Heilt dich und die Verbündeten um dich herum.
ability-cleanse = Läutern
    .description = Befreit einen Verbündeten von Gift, Feuer, Verlangsamung und Betäubung.
ability-revive = Wiederbeleben
    .description = Holt einen toten Spieler mit halbem Leben zurück.
ability-sprint = Sprint
    .description = Lässt dich eine Weile schneller laufen.
ability-rockfall = Steinschlag
    .description = Zermalmt alle, die im Kreis bleiben.

## Effects

effect-enraged = Rasend
effect-poisoned = Vergiftet
effect-slowed = Verlangsamt
effect-stunned = Betäubt
effect-invigorated = Gestärkt
effect-burning = Brennend
effect-sprinting = Sprintend

## The server's refusals. `$detail` is the server's own text, or a script's reason.

refusal-not-logged-in = Du bist nicht angemeldet.
refusal-not-finite = Diese Zahl ist ungültig.
refusal-unreachable = Dorthin führt kein Weg.
refusal-too-far = Der Weg ist zu weit.
refusal-unknown-target = Das Ziel ist nicht in Sicht.
refusal-not-online = Niemand mit diesem Namen ist online.
refusal-too-long = Der Text ist zu lang.
refusal-too-fast = Nicht so schnell.
refusal-unsupported = Der Server kennt diese Anfrage nicht.
refusal-dead = Du bist tot.
refusal-not-dead = Das geht nur bei Toten.
refusal-stunned = Du bist betäubt.
refusal-no-target = Du brauchst ein Ziel.
refusal-not-attackable = Dieses Ziel kannst du nicht angreifen.
refusal-target-dead = Das Ziel ist tot.
refusal-out-of-range = Das ist zu weit weg.
refusal-no-line-of-sight = Etwas ist im Weg.
refusal-safe-area = In einem sicheren Gebiet geht das nicht.
refusal-no-such-action = Diese Fähigkeit hast du nicht.
refusal-not-ready = Das ist noch nicht bereit.
refusal-cannot-pay = Dafür fehlt dir die Kraft.
refusal-no-ammo = Du hast keine Munition.
refusal-not-loaded = Du musst nachladen.
refusal-no-such-item = Der Gegenstand ist nicht da.
refusal-bag-full = Deine Tasche ist voll.
refusal-bad-count = Diese Anzahl geht nicht.
refusal-wrong-item = Mit diesem Gegenstand geht das nicht.
refusal-claimed = Diese Beute gehört noch jemand anderem.
refusal-cooling-off = Das hast du gerade erst fallen lassen.
refusal-busy = Der Server ist beschäftigt. Versuche es noch einmal.
refusal-no-trade = Es läuft kein Handel.
refusal-offer-changed = Das Angebot hat sich geändert.
refusal-bad-offer = Dieses Angebot ist ungültig.
refusal-partner-left = Dein Gegenüber hat den Handel verlassen.
refusal-not-in-party = Das geht nur innerhalb einer Gruppe.
refusal-not-leader = Das darf nur, wer die Gruppe führt.
refusal-already-in-party = Dieser Spieler ist schon in einer Gruppe.
refusal-party-full = Die Gruppe ist voll.
refusal-not-invited = Du bist nicht eingeladen.
refusal-littered = Hier liegt schon zu viel von dir herum.
refusal-muted = Du bist stummgeschaltet.
refusal-unknown-name = Niemand sonst hat diesen Namen.
refusal-not-yours = Du hast keinen Charakter mit diesem Namen.
refusal-in-play = Dieser Charakter ist gerade in der Welt.
refusal-list-full = Die Liste ist voll.
refusal-wrong-password = Das alte Passwort ist falsch.
refusal-weak-password = Das neue Passwort ist zu kurz oder zu lang.
refusal-no-password = Dieses Konto hat kein Passwort.
refusal-no-script = Nichts geschieht.
refusal-script-failed = Etwas ist schiefgegangen. Nichts wurde geändert.
refusal-not-json = Der Wert ist kein JSON.
refusal-denied = { $detail }
refusal-interrupted = Du wurdest unterbrochen.
refusal-no-pet = Du hast keinen Begleiter.
refusal-not-offered = Das steht nicht zur Wahl.

## Why a login fails

login-invalid-name = Dieser Name ist ungültig.
login-name-taken = Dieser Name ist vergeben.
login-already-online = Dieser Charakter wird gerade gespielt.
login-invalid-choice = Diese Klasse oder dieses Aussehen steht nicht zur Wahl.
login-banned = Dieses Konto ist gesperrt: { $detail }
login-wrong-password = Name oder Passwort ist falsch.
login-weak-password = Das Passwort ist zu kurz oder zu lang.
login-invalid-token = Die Anmeldung ist ungültig oder abgelaufen.
login-no-guests = Diese Welt nimmt keine Gäste auf.
login-no-invite = Du brauchst einen gültigen Einladungscode.
login-staff-only = Zurzeit hat nur das Team Zutritt.
login-old-client = Dein Client ist zu alt.
login-too-many-characters = Du kannst keine weiteren Charaktere anlegen.
login-limit = Ein Limit ist erreicht. Versuche es später noch einmal.
login-not-logged-in = Du bist nicht angemeldet.
login-unavailable = Der Server erreicht seine Datenbank nicht. Versuche es später noch einmal.
login-name-denied = Dieser Name ist nicht erlaubt.

## Why a connection ends

goodbye-malformed = Der Server konnte eine Nachricht nicht lesen.
goodbye-version = Client und Server passen nicht zusammen.
goodbye-idle = Die Verbindung war zu lange still.
goodbye-too-slow = Die Verbindung ist zu langsam.
goodbye-replaced = Du hast dich woanders angemeldet.
goodbye-stopping = Der Server fährt herunter.
goodbye-kicked = Du wurdest aus der Welt entfernt: { $detail }
goodbye-limit = Ein Limit ist erreicht: { $detail }
