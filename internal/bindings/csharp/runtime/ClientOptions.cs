#nullable enable
using System;

namespace Sightline
{
    /// <summary>A connection that the game carries itself. Hand each packet from the server to Client.Deliver.</summary>
    public interface ILink
    {
        void Send(byte[] packet);
        void Close(SightlineException why);
    }

    /// <summary>Those that the Go client has too mean the same, and have the same defaults.</summary>
    public sealed class ClientOptions
    {
        public byte[]? Credential { get; set; }

        /// <summary>An earlier client's token.</summary>
        public byte[]? Resume { get; set; }

        /// <summary>For QUIC, the hash of a development certificate.</summary>
        public string? TrustHash { get; set; }

        public int? InputMargin { get; set; }
        public int? PendingExpiry { get; set; }
        public double? TeleportSpeed { get; set; }
        public TimeSpan? Timeout { get; set; }
        public TimeSpan? Grace { get; set; }
        public TimeSpan? FadeTime { get; set; }

        internal ValueWriter Write(string manifest, string url, byte[]? replay)
        {
            var to = new ValueWriter();
            to.Text(manifest, "the manifest");
            to.Text(url, "the URL");
            to.Text(TrustHash ?? "", nameof(TrustHash));
            to.Blob(Credential);
            to.Blob(Resume);
            foreach (int? number in new[] { InputMargin, PendingExpiry })
            {
                if (to.Flag(number.HasValue)) to.Fixed(number.GetValueOrDefault(), 4);
            }
            foreach (double? number in new[] { TeleportSpeed, Timeout?.TotalSeconds, Grace?.TotalSeconds, FadeTime?.TotalSeconds })
            {
                if (to.Flag(number.HasValue)) to.Fixed(number.GetValueOrDefault(), 8);
            }
            to.Blob(replay);
            return to;
        }
    }
}
