# German. `marchland check` lists the messages that this file lacks, other than those of the standard modules.
# A module's message that is not here, such as most refusals and notices, is shown in English.

## world.toml

welcome = Willkommen in Thornvale. Die Wirtin hat ein Geschenk für dich, der Vogt hat Arbeit, und die Oststraße endet an einer Höhle.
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

pedlar-potion = Ein Heiltrank
pedlar-arrows = Fünfzig Pfeile
pedlar-hearthstone = Ein Herdstein
pedlar-jerkin = Ein Lederwams
pedlar-sold = Gute Felle.
pedlar-too-dear = Das kannst du dir nicht leisten.
pedlar-bought = Eine gute Wahl.
pedlar-greeting = Was darf es sein?
pedlar-ware = { $label }: { $price } Münzen
pedlar-sell = Meine Felle verkaufen: je { $price } Münzen
pedlar-purse = { $remark } { pedlar-coins }
pedlar-coins =
    { $coins ->
        [one] Du hast eine Münze.
       *[other] Du hast { $coins } Münzen.
    }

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

## scripts/smith.luau

shop-title = Schmiede
shop-goods = Waren
shop-bag = Deine Tasche
shop-money = Du kannst { $money } ausgeben.
shop-count = Anzahl
shop-price = je { $price }
shop-left = noch { $count }
shop-buy = Kaufen
shop-sell = Verkaufen
shop-nothing-to-sell = Du hast nichts, was der Schmied kauft.
shop-cannot-afford = Das kannst du dir nicht leisten.

## scripts/bounties.luau

quests-title = Aufträge
quests-log = Deine Aufträge
quests-none = Es gibt keine Aufträge.
quests-accepted = Auftrag angenommen: { $quest }. Mit /bounties siehst du deinen Fortschritt.
quests-completed = Auftrag erledigt: { $quest }
quests-accept = Annehmen
quests-complete = Abgeben
quests-abandon = Aufgeben
quests-reward = Belohnung
quests-experience = { $amount } Erfahrung
quests-kills = { $objective }: { $done }/{ $count }
quests-collected = Sammeln: { $done }/{ $count }
quests-title-ore = Eisen für Pfeilspitzen
quests-text-ore = Baue eine Ader an der Südstraße ab, noch im Dorf.
quests-title-boars = Wildschweine in der Gerste
quests-text-boars = Sie wühlen südlich des Dorfes.
quests-kill-boars-boar = Wildschweine
quests-title-bandits = Der Zoll der Banditen
quests-text-bandits = Sie lauern an der Oststraße. Nimm jemanden mit.
quests-kill-bandits-bandit = Banditen

## scripts/anvil.luau

crafting-title = Amboss
crafting-count = Wie oft
crafting-craft = Schmieden
crafting-from = Aus
crafting-fee = Gebühr: { $count } × { $item }
crafting-chance = { $percent } % Erfolg
crafting-needs-level = Ab Stufe { $level }.
crafting-lacks-ingredients = Dir fehlen die Zutaten.
crafting-done = Hergestellt: { $made }.
crafting-some-failed = Hergestellt: { $made }. Misslungen: { $failed }.

## scripts/affixes.luau

affixes-title = Reparaturen
affixes-money = Du kannst { $money } ausgeben.
affixes-durability = Haltbarkeit { $left }/{ $most }
affixes-repair = Für { $price } reparieren
affixes-repair-all = Alles für { $price } reparieren
affixes-nothing-to-repair = Nichts muss repariert werden.
affixes-broke = Ein Teil deiner Ausrüstung ist zerbrochen.

## scripts/daily.luau

daily-title = Tägliches Geschenk
daily-streak = Tage in Folge: { $days }
daily-day = Tag { $day }
daily-today = Tag { $day } (heute)
daily-claim = Abholen
daily-claimed = Du hast das Geschenk für Tag { $day } abgeholt.

## scripts/bank.luau

bank-title = Bank
bank-count = Anzahl (leer für alle)
bank-slots = { $used } von { $slots } Fächern sind belegt.
bank-expand = { $slots } weitere für { $count } × { $item } kaufen
bank-bag = Deine Tasche
bank-deposit = Einlagern
bank-withdraw = Abheben
bank-deposited = Du lagerst { $count } × { $item } ein.
bank-withdrawn = Du hebst { $count } × { $item } ab.

## scripts/auction.luau

auction-title = Auktionshaus
auction-tab-browse = Stöbern
auction-tab-sell = Verkaufen
auction-tab-listings = Meine Auktionen
auction-tab-bids = Meine Gebote
auction-tab-claims = Abholfach
auction-active-tab = ● { $tab }
auction-search-input = Gegenstand
auction-search = Suchen
auction-amount = Dein Gebot
auction-no-listings = Hier gibt es keine Auktionen.
auction-summary = Auktion { $auction } von { $seller }, noch { $hours }{ "\u00A0" }Std.{ "\u00A0" }{ $minutes }{ "\u00A0" }Min.
auction-your-bid = Dein Gebot: { $count } × { $item }
auction-highest-bid = Höchstgebot: { $count } × { $item }
auction-bid = Mindestens { $count } × { $item } bieten
auction-buy = Für { $count } × { $item } kaufen
auction-terms = Das Einstellen kostet { $fee }, und das Haus behält { $percent } % des Erlöses.
auction-count = Anzahl (leer für alle)
auction-price = Startpreis (leer für keine Gebote)
auction-buyout = Sofortpreis (leer für keinen)
auction-sell = Einstellen
auction-cancel = Abbrechen
auction-collect = Abholen
auction-collect-all = Alles abholen
auction-first-page = Erste Seite
page-previous = Zurück
page-next = Weiter

## scripts/guilds.luau

guilds-title = Gilde
guilds-new-name = Name einer neuen Gilde
guilds-create-for = Gilde für { $count } × { $item } gründen
guilds-created = Du hast { $guild } gegründet.
guilds-player-name = Spieler
guilds-invite = Einladen
guilds-invited = Du bist zu { $guild } eingeladen.
guilds-invited-command = { guilds-invited } Mit /{ $command } antwortest du.
guilds-accept = Annehmen
guilds-decline = Ablehnen
guilds-member-online = { $name }, { $rank } (online)
guilds-member-offline = { $name }, { $rank } (offline)
guilds-rank-leader = Anführer
guilds-rank-officer = Offizier
guilds-rank-member = Mitglied
guilds-rank-recruit = Rekrut
guilds-promote = Befördern
guilds-demote = Herabstufen
guilds-kick = Entfernen
guilds-pass-lead = Führung übergeben
guilds-motd-label = Nachricht des Tages
guilds-save = Speichern
guilds-leave = Austreten
guilds-confirm-label = Zum Auflösen den Namen der Gilde eingeben
guilds-disband = Auflösen
guilds-bank-title = Gildenbank
guilds-bank-amount = Menge
guilds-bank-balance = Guthaben: { $balance }
guilds-bank-stored = In der Bank
guilds-bank-carried = In deiner Tasche
guilds-bank-deposit = Einlagern
guilds-bank-withdraw = Abheben

## scripts/friends.luau

friends-title = Freunde
friends-name = Name
friends-request = Hinzufügen
friends-asked = { $name } möchte mit dir befreundet sein.
friends-waiting = { $name } hat noch nicht geantwortet.
friends-added = Du bist jetzt mit { $name } befreundet.
friends-accept = Annehmen
friends-decline = Ablehnen
friends-cancel = Zurückziehen
friends-remove = Entfernen

## scripts/leaderboards.luau

leaderboards-title = Ranglisten
leaderboards-name-hunters = Jäger der Woche
leaderboards-season = Saison { $season }
leaderboards-earlier = Früher
leaderboards-later = Später
leaderboards-own-score = Deine Punkte: { $score }
leaderboards-all = Alle Ranglisten

## scripts/mail.luau

troll-letter-subject = Mit dem Dank des Dorfes
troll-letter-body = Wir alle schlafen jetzt besser. Diese Steine bringen dich von deiner nächsten Reise heim.
mail-title = Post
mail-inbox = Posteingang
mail-count = { $count } von { $size } Briefen
mail-compose = Brief schreiben
mail-newest = Neueste
mail-older = Ältere
mail-from = Von { $from }
mail-read = Lesen
mail-read-new = Lesen (neu)
mail-days-left = Verbleibende Tage: { $days }
mail-take = Anhänge nehmen
mail-return = Zurücksenden
mail-delete = Löschen
mail-to = An
mail-subject = Betreff
mail-body = Nachricht
mail-money = Geld
mail-attach-count = Anzahl zum Anhängen (leer für alle)
mail-attach = Anhängen
mail-detach = Entfernen
mail-attached = Angehängt
mail-send-for = Für { $count } × { $item } senden
mail-sent = Dein Brief an { $to } ist unterwegs.
mail-arrived = Ein Brief von { $from } ist angekommen.

## scripts/events.luau

horn-spent = Du hast heute schon ins Horn gestoßen.
events-title = Ereignisse
events-name-swarm = Die Rattenplage
events-description-swarm = Töte die Ratten vor dem Nordtor. Das Horn an der Nordstraße ruft sie.
events-started = { $event } hat begonnen.
events-won = { $event } ist besiegt.
events-ended = { $event } ist vorbei.
events-rewarded = Du erhältst eine Belohnung für deine Hilfe: { $event }.
events-inactive = Läuft gerade nicht
events-time-left = Verbleibende Minuten: { $minutes }
events-progress = Fortschritt: { $total } von { $goal }
events-own-part = Dein Anteil: { $amount }
events-refresh = Aktualisieren

## scripts/dungeon.luau

dungeons-title = Verliese
dungeons-name-crypt = Die alte Gruft
dungeons-difficulty-normal = Normal
dungeons-difficulty-heroic = Heroisch
dungeons-enter = Betreten: { $difficulty }
dungeons-needs-level = Du brauchst Stufe { $level }.
dungeons-under-way = Du oder deine Gruppe habt eine Instanz.
dungeons-saved = Die Instanz, die du abgeschlossen hast, ist noch offen.
dungeons-locked-daily = Du bist bis zum nächsten Tageswechsel gesperrt.
dungeons-locked-weekly = Du bist bis zum nächsten Wochenwechsel gesperrt.
dungeons-cleared = Abgeschlossen: { $dungeon }.
dungeons-reset = Zurücksetzen
dungeons-was-reset = Die Instanz wurde zurückgesetzt.
dungeons-occupied = Es ist noch jemand darin.
dungeons-other-difficulty = Deine Instanz hat einen anderen Schwierigkeitsgrad.
dungeons-dead = Solange du tot bist, kannst du nicht hinein.
dungeons-in-combat = Während eines Kampfes kannst du nicht hinein.
dungeons-full = Zurzeit sind zu viele Instanzen offen. Versuche es später noch einmal.

## scripts/arena.luau

arenas-title = Arenen
arenas-name-pairs = Der Kampfplatz
arenas-team-red = Rot
arenas-team-blue = Blau
arenas-rules = { $size } gegen { $size }. Punkte zum Sieg: { $points }.
arenas-standing = Deine Wertung ist { $rating }. Siege: { $wins }, Niederlagen: { $losses }, Unentschieden: { $draws }.
arenas-waiting = In der Warteschlange: { $count }
arenas-join = Anmelden
arenas-leave = Abmelden
arenas-joined-queue = Du bist jetzt in der Warteschlange.
arenas-left-queue = Du hast die Warteschlange verlassen.
arenas-busy = Du bist schon in einer Warteschlange oder einem Kampf.
arenas-dead = Solange du tot bist, kannst du dich nicht anmelden.
arenas-needs-level = Du brauchst Stufe { $level }.
arenas-queue-full = Die Warteschlange ist voll. Versuche es später noch einmal.
arenas-ladder = Rangliste
arenas-ladder-row = { $rank }. { $name }: { $rating }
arenas-ladder-empty = Noch hat niemand gekämpft.
arenas-refresh = Aktualisieren
arenas-back = Zurück
arenas-your-team = Dein Team ist { $team }.
arenas-begun = Der Kampf hat begonnen.
arenas-score = { $first } { $first_score }, { $second } { $second_score }
arenas-time-left = Verbleibende Sekunden: { $seconds }
arenas-forfeit = Aufgeben
arenas-respawn-soon = Du bist gleich wieder im Kampf.
arenas-won = Du hast gewonnen. Deine Wertung ist { $rating } ({ $change }).
arenas-lost = Du hast verloren. Deine Wertung ist { $rating } ({ $change }).
arenas-drawn = Der Kampf endet unentschieden. Deine Wertung ist { $rating } ({ $change }).
arenas-cancelled = Der Kampf wurde abgebrochen. Deine Wertung bleibt, wie sie war.

## scripts/crier.luau

crier-greeting = Hört, hört! Was möchtest du wissen?
crier-guild = Eine Gilde gründen oder ihr beitreten (/guild)
crier-friends = Meine Freunde finden (/friends)
crier-top = Wer jagt am besten? (/top)
crier-events = Was ist los? (/events)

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
npc-innkeeper = Wirtin
    .title = Hat jeden Tag ein Geschenk
npc-crier = Ausrufer
    .title = Gilden, Freunde und Neuigkeiten
npc-huntress = Jägerin
    .title = Vergibt Aufträge
npc-banker = Bankier
    .title = Verwahrt deine Sachen
npc-courier = Botin
    .title = Bringt Briefe und Pakete
npc-auctioneer = Auktionator
    .title = Verkauft an den Meistbietenden
npc-tinker = Kesselflicker
    .title = Repariert Ausrüstung
npc-rat = Kornratte
npc-sexton = Küster
    .title = Hat den Schlüssel zur Gruft
npc-bone_king = Knochenkönig
    .title = Herr der Gruft
npc-skeleton = Skelett
npc-arena_master = Arenameister
    .title = Zwei gegen zwei

## Objects

object-ore_vein = Eisenader
object-storehouse_door = Lagerhaustür
object-storehouse_chest = Vorratstruhe
object-anvil = Amboss
object-horn = Horn des Rattenfängers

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
effect-heroic = Heroisch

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
refusal-bound = Dieser Gegenstand ist an dich gebunden.
refusal-not-in-channel = In diesem Kanal kannst du nicht schreiben.
refusal-too-many-instances = Zurzeit sind zu viele Instanzen offen.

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
