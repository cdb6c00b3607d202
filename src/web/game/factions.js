// How other entities stand to the player. It picks colours and targets, and the server still decides who may fight.

/** The faction of a player, or a pet, that has been put in no other. */
const PLAYERS = "players";

/** The ids of the factions that each faction is hostile to. */
const enemies = new Map();

/** Takes the `factions` of the world's description. */
export function registerFactions(factions) {
  for (const { id, hostile_to: hostileTo } of factions) enemies.set(id, hostileTo);
}

const controllingPlayer = (entity) => (entity.isPlayer ? entity.id : entity.vitals.petOwner);
const factionOf = (entity) => entity.vitals.faction || (controllingPlayer(entity) && PLAYERS);
const areHostile = (a, b) => enemies.get(a)?.includes(b) || enemies.get(b)?.includes(a);

/** Returns "friendly", "neutral" or "hostile". A monster is hostile if it has no faction, or fights the player. */
export function attitudeOf(entity, me) {
  const isInMyParty = me.vitals.party && me.vitals.party === entity.vitals.party;
  const canFight = entity.isPlayer || entity.isAttackable;
  if (!canFight || isInMyParty || controllingPlayer(entity) === me.id) return "friendly";
  const faction = factionOf(entity);
  if (!faction || areHostile(faction, factionOf(me))) return "hostile";
  if (controllingPlayer(entity) || faction === factionOf(me)) return "friendly";
  return entity.target === me.id ? "hostile" : "neutral";
}
