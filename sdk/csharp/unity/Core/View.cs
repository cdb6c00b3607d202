#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>
    /// What the frames have said, and the events for its changes. A frame that contradicts the earlier ones throws
    /// <see cref="InvalidDataException"/>.
    /// </summary>
    internal sealed class View
    {
        private readonly ClientEvents events;
        private readonly ServerClock clock;
        private Catalog partialCatalog = new();
        private bool isCatalogComplete;

        public View(ClientEvents events, ServerClock clock)
        {
            this.events = events;
            this.clock = clock;
            Terrain = new Terrain(events);
            Entities = new EntityTracker(events, this, clock);
        }

        public EntityTracker Entities { get; }

        public Terrain Terrain { get; }

        public Entity? Me => Entities.Me;

        public Account Account { get; private set; } = new();

        public Entered World { get; private set; } = new();

        public Map Map => Terrain.Map;

        public string Instance { get; private set; } = "";

        public Bag Bag { get; private set; } = new();

        public Sheet Sheet { get; private set; } = new();

        public Party Party { get; private set; } = new();

        public Trading Trade { get; private set; } = new();

        public Dialogue Dialogue { get; private set; } = new();

        public Cooldowns Cooldowns { get; private set; } = new();

        public Channels Channels { get; private set; } = new();

        public Catalog Catalog { get; private set; } = new();

        public Dictionary<string, Window> Windows { get; } = new();

        /// <summary>The last tick that a frame has shown.</summary>
        public ulong Tick { get; private set; }

        public double TickTimeMs => (double)Tick * World.TickMs;

        /// <summary>Whether the player's own entity and the whole catalog have come on this connection.</summary>
        public bool IsComplete => Entities.IsMeAnnounced && isCatalogComplete;

        public static JsonValue? ParseJson(string json, string subject)
        {
            try
            {
                return JsonValue.Parse(json);
            }
            catch (FormatException error)
            {
                throw new InvalidDataException($"{subject} is not JSON: {Result.DetailOf(error)}", error);
            }
        }

        /// <summary>Applies everything in a frame but its notices, which come first.</summary>
        public void HandleFrame(ServerFrame frame)
        {
            if (frame.Tick != 0)
            {
                Tick = frame.Tick;
                clock.AddSample(TickTimeMs);
            }
            Entities.Apply(frame);
        }

        public void HandleNotice(Notice notice)
        {
            HandlePlace(notice);
            HandlePrivateState(notice);
            HandleMessage(notice);
        }

        /// <summary>Empties the view, at the end of a session.</summary>
        public void Clear()
        {
            Entities.Clear();
            Terrain.Clear();
            Terrain.Map = new Map();
            World = new Entered();
            Tick = 0;
            clock.Clear();
            ClearOptionalState();
            if (Account.Kind != AccountKind.Unspecified)
            {
                HandlePrivateState(new Notice { Account = new Account() });
            }
            if (Bag.Size > 0 || Bag.Stacks.Count > 0)
            {
                HandlePrivateState(new Notice { Bag = new Bag() });
            }
            if (Sheet.Stats.Count > 0 || Sheet.Abilities.Count > 0)
            {
                HandlePrivateState(new Notice { Sheet = new Sheet() });
            }
            if (Catalog.Items.Count > 0 || Catalog.Abilities.Count > 0 || Catalog.Effects.Count > 0)
            {
                Catalog = new Catalog();
                events.RaiseCatalogChanged();
            }
        }

        /// <summary>Empties the parts that the server sends after a login only if they are not empty.</summary>
        private void ClearOptionalState()
        {
            isCatalogComplete = false;
            if (Trade.With != 0 || Trade.Suitors.Count > 0)
            {
                HandlePrivateState(new Notice { Trading = new Trading() });
            }
            if (Party.Members.Count > 0)
            {
                HandlePrivateState(new Notice { Party = new Party() });
            }
            if (Dialogue.Npc != 0)
            {
                HandlePrivateState(new Notice { Dialogue = new Dialogue() });
            }
            if (Cooldowns.ReadyMs.Count > 0)
            {
                HandlePrivateState(new Notice { Cooldowns = new Cooldowns() });
            }
            if (Channels.CanChat.Count > 0)
            {
                HandlePrivateState(new Notice { Channels = new Channels() });
            }
            if (Instance.Length > 0)
            {
                HandlePlace(new Notice { Instance = "" });
            }
            foreach (string name in Windows.Keys)
            {
                events.RaiseWindowClosed(name);
            }
            Windows.Clear();
        }

        private void HandlePlace(Notice notice)
        {
            switch (notice)
            {
                case { Accepted: { } }:
                    ClearOptionalState();
                    break;
                case { Entered: { } entered }:
                    Enter(entered);
                    break;
                case { Pong: { } pong }:
                    clock.AddSample(pong.ClockMs);
                    break;
                case { Teleported: { } teleported }:
                    Teleport(teleported);
                    break;
                case { Reloaded: { } map }:
                    SetMap(map);
                    break;
                case { Instance: { } instance }:
                    Instance = instance;
                    events.RaiseInstanceChanged();
                    break;
                case { Terrain: { } terrain }:
                    Terrain.Apply(terrain);
                    break;
                case { Catalog: { } part }:
                    AddToCatalog(part);
                    break;
            }
        }

        private void HandlePrivateState(Notice notice)
        {
            switch (notice)
            {
                case { Account: { } account }:
                    Account = account;
                    events.RaiseAccountChanged();
                    break;
                case { Bag: { } bag }:
                    Bag = bag;
                    events.RaiseBagChanged();
                    break;
                case { Sheet: { } sheet }:
                    Sheet = sheet;
                    events.RaiseSheetChanged();
                    break;
                case { Party: { } party }:
                    Party = party;
                    events.RaisePartyChanged();
                    break;
                case { Trading: { } trade }:
                    Trade = trade;
                    events.RaiseTradeChanged();
                    break;
                case { Dialogue: { } dialogue }:
                    Dialogue = dialogue;
                    events.RaiseDialogueChanged();
                    break;
                case { Cooldowns: { } cooldowns }:
                    Cooldowns = cooldowns;
                    events.RaiseCooldownsChanged();
                    break;
                case { Channels: { } channels }:
                    Channels = channels;
                    events.RaiseChannelsChanged();
                    break;
                case { Window: { IsOpen: true } window }:
                    Windows[window.Name] = window;
                    events.RaiseWindowChanged(window);
                    break;
                case { Window: { } window } when Windows.ContainsKey(window.Name):
                    Windows.Remove(window.Name);
                    events.RaiseWindowClosed(window.Name);
                    break;
            }
        }

        private void HandleMessage(Notice notice)
        {
            switch (notice)
            {
                case { Chat: { } chat }:
                    events.RaiseChatReceived(new ChatLine(chat.Channel, chat.From, chat.To, chat.Text, null));
                    break;
                case { OnScreen: { } text }:
                    events.RaiseAnnounced(text);
                    break;
                case { Invited: { } name }:
                    events.RaiseInvited(name);
                    break;
                case { Custom: { } custom }:
                    events.RaiseCustomReceived(custom.Name, ParseJson(custom.Json, $"the message \"{custom.Name}\""));
                    break;
            }
        }

        private void Enter(Entered entered)
        {
            if (entered.TickMs == 0)
            {
                throw new InvalidDataException("the world's tick_ms is 0");
            }
            World = entered;
            SetMap(entered.Map);
            Tick = entered.ClockMs / entered.TickMs;
            clock.Clear();
            clock.AddSample(entered.ClockMs);
            Entities.MarkAllStale();
            PlaceMe(entered.Position);
        }

        private void Teleport(Teleported teleported)
        {
            SetMap(teleported.Map);
            PlaceMe(teleported.Position);
            events.RaiseTeleported();
        }

        private void PlaceMe(Vector3 position)
        {
            if (Me is { } me)
            {
                me.ServerPosition = position;
                Entities.PlaceAt(me, position, me.Heading);
            }
        }

        private void SetMap(Map map)
        {
            bool hasCells = map.CellM > 0 && float.IsFinite(map.CellM);
            Terrain.Map = hasCells ? map : throw new InvalidDataException($"the map's cell_m is {map.CellM}");
        }

        private void AddToCatalog(Protocol.Catalog part)
        {
            if (part.Part == 0)
            {
                partialCatalog = new Catalog();
            }
            partialCatalog.Add(part);
            if (part.IsLast)
            {
                Catalog = partialCatalog;
                isCatalogComplete = true;
                events.RaiseCatalogChanged();
            }
        }
    }
}
