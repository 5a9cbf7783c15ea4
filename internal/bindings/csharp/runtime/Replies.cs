#nullable enable
using System.Runtime.InteropServices;

// These structs are laid out as the library writes them.
namespace Sightline
{
    public enum RemovalReason { Hidden, Destroyed }

    public enum DropReason { Rejected, WrongPrefab, Expired, InputLost, Discarded }

    /// <summary>What Sightline itself knows of an entity.</summary>
    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public readonly struct EntityFacts
    {
        public Entity Root { get; }
        public Entity Parent { get; }
        public uint Owner { get; }
        public bool Pending { get; }
        public bool Stale { get; }
        public bool Predicted { get; }
    }

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public readonly struct ClientStats
    {
        public ulong ServerTick { get; }
        public ulong Frames { get; }
        public ulong BytesReceived { get; }
        public ulong BytesSent { get; }
        public ulong Confirmed { get; }
        public ulong Dropped { get; }
        public ulong Rollbacks { get; }
        public double RoundTripSeconds { get; }
        public double DrawDelaySeconds { get; }
        public double Loss { get; }
    }

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public readonly struct WorldPoint
    {
        public double X { get; }
        public double Y { get; }
        public double Height { get; }
    }

    /// <summary>The start of a status. The token, the stats and the room follow.</summary>
    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    internal readonly struct Standing
    {
        public uint Player { get; }
        public uint Team { get; }
        public int TickRate { get; }
        public bool Connected { get; }
        public Entity Pawn { get; }
        public ulong Now { get; }
    }
}
