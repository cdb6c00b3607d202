#nullable enable

using Marchland.Protocol;

namespace Marchland
{
    /// <summary>Something that a player or an NPC has said.</summary>
    public sealed class ChatLine
    {
        internal ChatLine(Channel channel, string from, string to, string text, Entity? entity)
        {
            Channel = channel;
            From = from;
            To = to;
            Text = text;
            Entity = entity;
        }

        /// <summary>Who hears it.</summary>
        public Channel Channel { get; }

        /// <summary>The speaker's name.</summary>
        public string From { get; }

        /// <summary>The recipient's name for a whisper, and the channel's name for a joined channel.</summary>
        public string To { get; }

        /// <summary>The words. Show them as plain text.</summary>
        public string Text { get; }

        /// <summary>The speaker, on the say channel. It is null on the others.</summary>
        public Entity? Entity { get; }
    }
}
