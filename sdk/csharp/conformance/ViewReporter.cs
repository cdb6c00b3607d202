using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland.Conformance
{
    /// <summary>Describes a client's view and events in the form that the scenarios read.</summary>
    internal sealed class ViewReporter
    {
        private readonly MarchlandClient client;
        private readonly JsonArray events = new();
        private readonly Dictionary<Entity, int> objectNumbers = new();

        public ViewReporter(MarchlandClient client)
        {
            this.client = client;
            client.StateChanged += state => Note("state_changed", NameOf(state));
            client.Disconnected += result => Note("disconnected", result.Reason);
            client.Refused += result => Note("refused", result.Reason);
            client.EntityEntered += entity => Note("entity_entered", entity.Name);
            client.EntityEntered += entity => objectNumbers.Add(entity, objectNumbers.Count + 1);
            client.EntityLeft += entity => Note("entity_left", entity.Name);
            client.EntityHit += (entity, hit) => Note("entity_hit", entity.Name, hit.Amount);
            client.PropertyChanged += (entity, name, value) => Note("property_changed", entity.Name, name, value);
            client.ChatReceived += line => Note("chat_received", NameOf(line.Channel), line.From, line.Text);
            client.CustomReceived += (name, value) => Note("custom_received", name, value);
            client.WindowChanged += window => Note("window_changed", window.Name);
            client.WindowClosed += name => Note("window_closed", name);
            client.Invited += name => Note("invited", name);
            client.Corrected += distanceM => Note("corrected", distanceM);
            client.BagChanged += () => Note("bag_changed");
            client.TradeCompleted += () => Note("trade_completed");
            client.Teleported += () => Note("teleported");
        }

        public JsonObject DescribeFrame(double nowMs, Vector3 direction) => new()
        {
            ["ms"] = nowMs,
            ["direction"] = Describe(direction),
            ["positions"] = ObjectOf(
                client.Entities.Values.Where(entity => entity.IsPlayer),
                player => (player.Name, new JsonArray { player.Position.X, player.Position.Z })),
        };

        public JsonObject DescribeView() => new()
        {
            ["state"] = NameOf(client.State),
            ["secret"] = client.Secret,
            ["me"] = client.Me?.Id ?? 0,
            ["characters"] = ArrayOf(client.Account.Characters, character => character.Name),
            ["entities"] = ArrayOf(client.Entities.Values, Describe),
            ["bag"] = ArrayOf(
                client.Bag.Stacks,
                stack => new JsonObject { ["id"] = stack.Id, ["item"] = stack.Item, ["count"] = stack.Count }),
            ["abilities"] = ArrayOf(client.Sheet.Abilities, ability => ability.Id),
            ["cooldowns_left_ms"] = ObjectOf(
                client.Sheet.Abilities.Select(ability => ability.CooldownGroup),
                group => (group, client.CooldownLeftMs(group))),
            ["party"] = ArrayOf(client.Party.Members, name => name),
            ["trade"] = Describe(client.Trade),
            ["dialogue"] = new JsonObject
            {
                ["text"] = client.Dialogue.Text,
                ["choices"] = ArrayOf(client.Dialogue.Choices, choice => choice.Id),
            },
            ["windows"] = ObjectOf(client.Windows.Values, window => (window.Name, Describe(window))),
            ["catalog"] = new JsonObject
            {
                ["items"] = ObjectOf(client.Catalog.Items, item => (item.Key, item.Value.Name)),
                ["abilities"] = ObjectOf(client.Catalog.Abilities, ability => (ability.Key, ability.Value.Name)),
                ["effects"] = ObjectOf(client.Catalog.Effects, effect => (effect.Key, effect.Value.Name)),
            },
            ["events"] = events,
        };

        private static string NameOf(Enum value) => value.ToString().ToLowerInvariant();

        private static JsonArray ArrayOf<T>(IEnumerable<T> items, Func<T, JsonValue?> describe) =>
            new(items.Select(describe));

        private static JsonObject ObjectOf<T>(IEnumerable<T> items, Func<T, (string, JsonValue?)> describe)
        {
            var members = new JsonObject();
            foreach (var (name, value) in items.Select(describe))
            {
                members[name] = value;
            }
            return members;
        }

        private static IEnumerable<Widget> Flatten(IEnumerable<Widget> widgets) =>
            widgets.SelectMany(widget => widget.List == null ? new[] { widget } : Flatten(widget.List.Widgets));

        private static JsonArray Describe(Vector3 vector) => new() { vector.X, vector.Y, vector.Z };

        private static JsonObject Describe(Window window) => new()
        {
            ["title"] = window.Title,
            ["texts"] = ArrayOf(Flatten(window.Widgets).Where(it => it.Text != null), it => it.Text),
            ["actions"] = ArrayOf(Flatten(window.Widgets).Where(it => it.Button != null), it => it.Button!.Action),
        };

        private static JsonObject Describe(Trading trade) => new()
        {
            ["with"] = trade.With,
            ["theirs"] = trade.Theirs == null
                ? null
                : ArrayOf(trade.Theirs.Stacks, it => new JsonObject { ["item"] = it.Item, ["count"] = it.Count }),
            ["requests"] = ArrayOf(trade.Suitors, id => id),
        };

        private JsonObject Describe(Entity entity) => new()
        {
            ["id"] = entity.Id,
            ["object"] = objectNumbers[entity],
            ["name"] = entity.Name,
            ["template"] = entity.Template,
            ["position"] = Describe(entity.Position),
            ["server_position"] = Describe(entity.ServerPosition),
            ["zone"] = new JsonArray { entity.Zone.Column, entity.Zone.Row },
            ["resources"] = ObjectOf(entity.Vitals.Resources, resource => (resource.Key, resource.Value)),
            ["is_dead"] = entity.Vitals.IsDead,
            ["properties"] = ObjectOf(entity.Properties, property => (property.Key, property.Value)),
            ["cast_left_ms"] = entity.CastLeftMs(),
            ["effects_left_ms"] = ObjectOf(entity.Vitals.Effects, id => (id, entity.EffectLeftMs(id))),
        };

        private void Note(params JsonValue?[] words) => events.Add(new JsonArray(words));
    }
}
