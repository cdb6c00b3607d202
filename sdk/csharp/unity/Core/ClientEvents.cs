#nullable enable

using System;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>
    /// The events of a <see cref="MarchlandClient"/>. Each is raised inside <see cref="MarchlandClient.Update"/>, after
    /// the whole of the server's frame has been applied. A listener may call anything but Update.
    /// </summary>
    public abstract class ClientEvents
    {
        private protected ClientEvents()
        {
        }

        /// <summary>The client's state has changed.</summary>
        public event Action<ClientState>? StateChanged;

        /// <summary>The session has ended for good, other than by <see cref="MarchlandClient.Leave"/>.</summary>
        public event Action<Result>? Disconnected;

        /// <summary>An entity has come into view.</summary>
        public event Action<Entity>? EntityEntered;

        /// <summary>An entity has left the view.</summary>
        public event Action<Entity>? EntityLeft;

        /// <summary>Something other than an entity's position has changed.</summary>
        public event Action<Entity>? EntityUpdated;

        /// <summary>An entity's property of this name has this value, which is null if it was removed.</summary>
        public event Action<Entity, string, JsonValue?>? PropertyChanged;

        /// <summary>An entity has begun an action.</summary>
        public event Action<Entity, Swing>? EntitySwung;

        /// <summary>An entity has been hit, missed or healed.</summary>
        public event Action<Entity, Hit>? EntityHit;

        /// <summary>An entity's cast has ended without landing.</summary>
        public event Action<Entity>? EntityInterrupted;

        /// <summary>An entity has played an animation.</summary>
        public event Action<Entity, Animation>? EntityAnimated;

        /// <summary>Someone has spoken.</summary>
        public event Action<ChatLine>? ChatReceived;

        /// <summary>There is text to show prominently.</summary>
        public event Action<string>? Announced;

        /// <summary>The player of this name invites this one to a party.</summary>
        public event Action<string>? Invited;

        /// <summary>A script has sent a message with this name and value.</summary>
        public event Action<string, JsonValue?>? CustomReceived;

        /// <summary>Something has failed that no request is waiting for, such as a cast.</summary>
        public event Action<Result>? Refused;

        /// <summary>The account or its characters have changed.</summary>
        public event Action? AccountChanged;

        /// <summary>The bag has changed.</summary>
        public event Action? BagChanged;

        /// <summary>The sheet has changed.</summary>
        public event Action? SheetChanged;

        /// <summary>The party has changed.</summary>
        public event Action? PartyChanged;

        /// <summary>The trade, or who wants one, has changed.</summary>
        public event Action? TradeChanged;

        /// <summary>The dialogue has opened, changed or closed.</summary>
        public event Action? DialogueChanged;

        /// <summary>The cooldowns have changed.</summary>
        public event Action? CooldownsChanged;

        /// <summary>The joined channels have changed.</summary>
        public event Action? ChannelsChanged;

        /// <summary>The player is in another instance, or back in the open world.</summary>
        public event Action? InstanceChanged;

        /// <summary>A whole new catalog has come.</summary>
        public event Action? CatalogChanged;

        /// <summary>A trade has been made.</summary>
        public event Action? TradeCompleted;

        /// <summary>A window has opened or changed.</summary>
        public event Action<Window>? WindowChanged;

        /// <summary>The window of this name has closed.</summary>
        public event Action<string>? WindowClosed;

        /// <summary>A tile of ground has come.</summary>
        public event Action<TerrainTile>? TileAdded;

        /// <summary>A tile of ground has been dropped.</summary>
        public event Action<TerrainTile>? TileRemoved;

        /// <summary>The player has been moved at once, perhaps to another map.</summary>
        public event Action? Teleported;

        /// <summary>The server has disagreed with the prediction, by this many metres.</summary>
        public event Action<float>? Corrected;

        internal EventQueue Queue { get; } = new();

        internal void RaiseStateChanged(ClientState state) => Queue.Raise(() => StateChanged, state);

        internal void RaiseDisconnected(Result result) => Queue.Raise(() => Disconnected, result);

        internal void RaiseEntityEntered(Entity entity) => Queue.Raise(() => EntityEntered, entity);

        internal void RaiseEntityLeft(Entity entity) => Queue.Raise(() => EntityLeft, entity);

        internal void RaiseEntityUpdated(Entity entity) => Queue.Raise(() => EntityUpdated, entity);

        internal void RaisePropertyChanged(Entity entity, string name, JsonValue? value) =>
            Queue.Raise(() => PropertyChanged, entity, name, value);

        internal void RaiseEntitySwung(Entity entity, Swing swing) => Queue.Raise(() => EntitySwung, entity, swing);

        internal void RaiseEntityHit(Entity entity, Hit hit) => Queue.Raise(() => EntityHit, entity, hit);

        internal void RaiseEntityInterrupted(Entity entity) => Queue.Raise(() => EntityInterrupted, entity);

        internal void RaiseEntityAnimated(Entity entity, Animation animation) =>
            Queue.Raise(() => EntityAnimated, entity, animation);

        internal void RaiseChatReceived(ChatLine line) => Queue.Raise(() => ChatReceived, line);

        internal void RaiseAnnounced(string text) => Queue.Raise(() => Announced, text);

        internal void RaiseInvited(string name) => Queue.Raise(() => Invited, name);

        internal void RaiseCustomReceived(string name, JsonValue? value) =>
            Queue.Raise(() => CustomReceived, name, value);

        internal void RaiseRefused(Result result) => Queue.Raise(() => Refused, result);

        internal void RaiseAccountChanged() => Queue.Raise(() => AccountChanged);

        internal void RaiseBagChanged() => Queue.Raise(() => BagChanged);

        internal void RaiseSheetChanged() => Queue.Raise(() => SheetChanged);

        internal void RaisePartyChanged() => Queue.Raise(() => PartyChanged);

        internal void RaiseTradeChanged() => Queue.Raise(() => TradeChanged);

        internal void RaiseDialogueChanged() => Queue.Raise(() => DialogueChanged);

        internal void RaiseCooldownsChanged() => Queue.Raise(() => CooldownsChanged);

        internal void RaiseChannelsChanged() => Queue.Raise(() => ChannelsChanged);

        internal void RaiseInstanceChanged() => Queue.Raise(() => InstanceChanged);

        internal void RaiseCatalogChanged() => Queue.Raise(() => CatalogChanged);

        internal void RaiseTradeCompleted() => Queue.Raise(() => TradeCompleted);

        internal void RaiseWindowChanged(Window window) => Queue.Raise(() => WindowChanged, window);

        internal void RaiseWindowClosed(string name) => Queue.Raise(() => WindowClosed, name);

        internal void RaiseTileAdded(TerrainTile tile) => Queue.Raise(() => TileAdded, tile);

        internal void RaiseTileRemoved(TerrainTile tile) => Queue.Raise(() => TileRemoved, tile);

        internal void RaiseTeleported() => Queue.Raise(() => Teleported);

        internal void RaiseCorrected(float distanceM) => Queue.Raise(() => Corrected, distanceM);
    }
}
