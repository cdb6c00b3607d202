#nullable enable

using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading.Tasks;
using Marchland.Protocol;

namespace Marchland
{
    // The requests. No task fails or is cancelled: each ends with a Result.
    public sealed partial class MarchlandClient
    {
        private const int MaxAnimationId = 255;

        /// <summary>Runs along a route that the server finds. It completes when the run begins.</summary>
        public Task<Result> GoTo(Vector3 position) => RejectNonFinite(position) ?? Send(new() { GoTo = position });

        /// <summary>Faces a heading, in degrees.</summary>
        public Task<Result> Turn(float heading) =>
            RejectNonFinite(heading, nameof(heading)) ?? Send(new() { Turn = heading });

        /// <summary>Shows everyone an animation, whose id is from 0 to 255. Its meaning is the game's own.</summary>
        public Task<Result> Animate(int id, float value = 0) => id is < 0 or > MaxAnimationId
            ? Reject($"an animation's id is from 0 to {MaxAnimationId}, and this one is {id}")
            : RejectNonFinite(value, nameof(value))
                ?? Send(new() { Animate = new Animation { Id = (uint)id, Value = value } });

        /// <summary>Selects a target. 0 clears it.</summary>
        public Task<Result> Select(int entityId) => Send(new() { Target = entityId });

        /// <summary>Uses one of the sheet's abilities. Without a target, it is for the selected one.</summary>
        public Task<Result> Act(string abilityId, int targetId = 0) =>
            RejectEmpty(abilityId, nameof(abilityId))
            ?? Send(new() { Act = new Order { Ability = abilityId, Target = targetId } });

        /// <summary>Uses one of the sheet's abilities on a point of the ground.</summary>
        public Task<Result> ActAt(string abilityId, Vector3 position) =>
            RejectEmpty(abilityId, nameof(abilityId))
            ?? RejectNonFinite(position)
            ?? Send(new() { Act = new Order { Ability = abilityId, Point = position } });

        /// <summary>Repeats the primary attack. Without a target, it is for the selected one.</summary>
        public Task<Result> AutoAttack(int targetId = 0) =>
            Send(new() { AutoAttack = new Order { Target = targetId } });

        /// <summary>Ends an auto-attack.</summary>
        public Task<Result> StopAttack() => Send(new() { StopAttack = true });

        /// <summary>Brings a dead player back to life.</summary>
        public Task<Result> Respawn() => Send(new() { Respawn = true });

        /// <summary>Gives the pet one of the orders Follow, Stay, Attack and Dismiss.</summary>
        public Task<Result> OrderPet(PetOrderKind order, int targetId = 0) =>
            Send(new() { PetOrder = new PetOrder { Kind = order, Target = targetId } });

        /// <summary>Wears a stack, in place of whatever is in its slot.</summary>
        public Task<Result> Equip(string stackId) => RejectStackId(stackId) ?? Send(new() { Equip = stackId });

        /// <summary>Puts a worn stack in the bag.</summary>
        public Task<Result> Unequip(string stackId) => RejectStackId(stackId) ?? Send(new() { Unequip = stackId });

        /// <summary>Uses up one item of a stack.</summary>
        public Task<Result> Consume(string stackId) => RejectStackId(stackId) ?? Send(new() { Consume = stackId });

        /// <summary>Takes all of a pile.</summary>
        public Task<Result> PickUp(int entityId) => Send(new() { PickUp = entityId });

        /// <summary>Lays items on the ground in front of the player.</summary>
        public Task<Result> Drop(string stackId, uint count) =>
            RejectStackId(stackId) ?? Send(new() { Drop = new Portion { Stack = stackId, Count = count } });

        /// <summary>Destroys items.</summary>
        public Task<Result> Destroy(string stackId, uint count) =>
            RejectStackId(stackId) ?? Send(new() { Destroy = new Portion { Stack = stackId, Count = count } });

        /// <summary>Makes a new stack of part of one.</summary>
        public Task<Result> Split(string stackId, uint count) =>
            RejectStackId(stackId) ?? Send(new() { Split = new Portion { Stack = stackId, Count = count } });

        /// <summary>Moves as many items as fit from one stack to another.</summary>
        public Task<Result> Merge(string fromId, string intoId) =>
            RejectStackId(fromId)
            ?? RejectStackId(intoId)
            ?? Send(new() { Merge = new Merge { From = fromId, Into = intoId } });

        /// <summary>Opens a trade with a player, or replaces this side's offer. There may be no portions.</summary>
        public Task<Result> OfferTrade(int entityId, IEnumerable<Portion>? portions = null)
        {
            var proposal = new Proposal { With = entityId };
            foreach (Portion portion in portions ?? Array.Empty<Portion>())
            {
                if (RejectStackId(portion?.Stack) is { } rejection)
                {
                    return rejection;
                }
                proposal.Portions.Add(portion!);
            }
            return Send(new() { Offer = proposal });
        }

        /// <summary>
        /// Accepts the other side's offer, as <see cref="Trade"/> shows it. It completes when the items have changed
        /// hands, or cannot.
        /// </summary>
        public Task<Result> AcceptTrade() => Send(new() { Accept = Trade.Theirs?.Number ?? 0 });

        /// <summary>Leaves the trade.</summary>
        public Task<Result> CancelTrade() => Send(new() { CancelTrade = true });

        /// <summary>Invites a player to the party, or to start one.</summary>
        public Task<Result> Invite(string name) => RejectNull(name, nameof(name)) ?? Send(new() { Invite = name });

        /// <summary>Takes up a player's invitation.</summary>
        public Task<Result> JoinParty(string name) =>
            RejectNull(name, nameof(name)) ?? Send(new() { JoinParty = name });

        /// <summary>Removes a player from the party that this one leads.</summary>
        public Task<Result> Kick(string name) => RejectNull(name, nameof(name)) ?? Send(new() { Kick = name });

        /// <summary>Leaves the party.</summary>
        public Task<Result> LeaveParty() => Send(new() { LeaveParty = true });

        /// <summary>Speaks to everyone in view. "/name text" runs a script's command.</summary>
        public Task<Result> Say(string text) => SendChat(Channel.Say, "", text);

        /// <summary>Speaks to everyone online.</summary>
        public Task<Result> Shout(string text) => SendChat(Channel.World, "", text);

        /// <summary>Speaks to one player.</summary>
        public Task<Result> Whisper(string name, string text) =>
            RejectNull(name, nameof(name)) ?? SendChat(Channel.Whisper, name, text);

        /// <summary>Speaks to the party.</summary>
        public Task<Result> TellParty(string text) => SendChat(Channel.Party, "", text);

        /// <summary>Speaks on one of the <see cref="Channels"/>.</summary>
        public Task<Result> TellChannel(string channel, string text) =>
            RejectNull(channel, nameof(channel)) ?? SendChat(Channel.Joined, channel, text);

        /// <summary>Talks to an NPC or uses an object. Leave the choice out to begin.</summary>
        public Task<Result> Talk(int entityId, string choice = "") =>
            Send(new() { Talk = new Talk { Npc = entityId, Choice = choice } });

        /// <summary>Closes the dialogue.</summary>
        public Task<Result> EndTalk() => Talk(0);

        /// <summary>Presses a button of an open window. The values are its inputs' text, by their ids.</summary>
        public Task<Result> PressButton(
            string window, string action, IReadOnlyDictionary<string, string>? values = null)
        {
            var press = new WindowAction { Window = window, Action = action };
            foreach (var (id, text) in values ?? new Dictionary<string, string>())
            {
                press.Values[id] = text;
            }
            return RejectNull(window, nameof(window))
                ?? RejectNull(action, nameof(action))
                ?? Send(new() { WindowAction = press });
        }

        /// <summary>Closes the window of this name.</summary>
        public Task<Result> CloseWindow(string window) =>
            RejectNull(window, nameof(window)) ?? Send(new() { CloseWindow = window });

        /// <summary>Sends any JSON value to a script's <c>on.message</c>.</summary>
        public Task<Result> SendCustom(string name, JsonValue? value = null)
        {
            string json;
            try
            {
                json = JsonWriter.Write(value);
            }
            catch (FormatException error)
            {
                return Reject(Result.DetailOf(error));
            }
            return RejectNull(name, nameof(name)) ?? Send(new() { Custom = new Custom { Name = name, Json = json } });
        }

        /// <summary>Changes the password. A guest, whose old one is empty, gets a full account.</summary>
        public Task<Result> SetPassword(string oldPassword, string newPassword) =>
            RejectNull(newPassword, nameof(newPassword))
            ?? Send(new() { SetPassword = new NewPassword { Old = oldPassword, New = newPassword } });

        /// <summary>Deletes one of the account's characters, with its items. It must not be in the world.</summary>
        public Task<Result> DeleteCharacter(string name) =>
            RejectNull(name, nameof(name)) ?? Send(new() { DeleteCharacter = name });

        /// <summary>Stops a character's chat, invitations and offers.</summary>
        public Task<Result> Ignore(string name) => RejectNull(name, nameof(name)) ?? Send(new() { Ignore = name });

        /// <summary>Undoes <see cref="Ignore"/>.</summary>
        public Task<Result> Unignore(string name) => RejectNull(name, nameof(name)) ?? Send(new() { Unignore = name });

        /// <summary>Tells the operators about a player.</summary>
        public Task<Result> Report(string name, string reason) =>
            RejectNull(name, nameof(name)) ?? Send(new() { Report = new Report { Name = name, Reason = reason } });

        private Task<Result> SendChat(Channel channel, string to, string text) =>
            RejectNull(text, nameof(text))
            ?? Send(new() { Chat = new Chat { Channel = channel, To = to, Text = text } });

        private Task<Result> Send(ClientMessage message)
        {
            if (State is not (ClientState.Lobby or ClientState.Playing))
            {
                return Queue.Answer(Result.NotConnected());
            }
            message.RequestId = Requests.NextId;
            if (link.CheckSize(message) is { } tooLong)
            {
                return Queue.Answer(tooLong);
            }
            Predictor.Flush();
            link.Send(message);
            return Requests.Begin(message);
        }

        private Task<Result> Reject(string detail) => Queue.Answer(Result.Invalid(detail));

        private Task<Result>? RejectNull(string? text, string parameter) =>
            text == null ? Reject($"the argument {parameter} is null") : null;

        private Task<Result>? RejectEmpty(string? text, string parameter) =>
            string.IsNullOrEmpty(text) ? Reject($"the argument {parameter} is empty") : null;

        private Task<Result>? RejectNonFinite(float number, string parameter) =>
            float.IsFinite(number) ? null : Reject($"the argument {parameter} is {number}, and must be finite");

        private Task<Result>? RejectNonFinite(Vector3 position) =>
            RejectNonFinite(position.X, "position.X")
            ?? RejectNonFinite(position.Y, "position.Y")
            ?? RejectNonFinite(position.Z, "position.Z");

        /// <summary>The server ends a connection that names a stack by anything but a UUID.</summary>
        private Task<Result>? RejectStackId(string? id) => id?.Length == 36 && Guid.TryParseExact(id, "D", out _)
            ? null
            : Reject($"\"{id}\" is not the id of a stack, so use the Id of one of the bag's Stacks");
    }
}
