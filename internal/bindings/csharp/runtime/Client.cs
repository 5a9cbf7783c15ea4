#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Sightline
{
    /// <summary>
    /// A world that holds what one player may know. Each method is the Go client's of the same name. Use it from one
    /// thread at a time: callbacks come on that thread, inside a call.
    /// </summary>
    public sealed partial class Client : IDisposable
    {
        private const int StandingSize = 29, TokenSize = 16, StatsSize = 80, FactsSize = 23, PointSize = 24, EntitySize = 8;

        private readonly Caller caller;
        private readonly ILink? link;
        private readonly ValueWriter writer = new ValueWriter();
        private readonly Dictionary<long, ValueReader> columns = new Dictionary<long, ValueReader>();
        private Action<Entity>? initialize;
        private bool disposed;

        internal Client(string manifest, string url, ILink? link, ClientOptions? options, byte[]? replay = null)
        {
            if (link == null && string.IsNullOrEmpty(url) && (replay == null || replay.Length == 0))
            {
                throw new SightlineException(ErrorKind.Argument, "the server must be a URL or a link, or the bytes of a replay");
            }
            this.link = link;
            caller = new Caller((options ?? new ClientOptions()).Write(manifest, url, replay).Written, Dispatch);
        }

        /// <summary>Is 0 until the first frame.</summary>
        public uint Player => Standing.Player;
        public uint Team => Standing.Team;
        public Entity Pawn => Standing.Pawn;
        public bool Connected => Standing.Connected;
        public ulong Now => Standing.Now;
        public int TickRate => Standing.TickRate;
        public ClientStats Stats => StatusFrom(StandingSize + TokenSize).Fixed<ClientStats>(StatsSize);
        public string Room => StatusFrom(StandingSize + TokenSize + StatsSize).Text();

        private Standing Standing => StatusFrom(0).Fixed<Standing>(StandingSize);

        /// <summary>Lets another client take over this session, through ClientOptions.Resume. Keep it secret.</summary>
        public byte[] Token() => StatusFrom(StandingSize).Take(TokenSize).ToArray();

        /// <summary>
        /// Call it once for each displayed frame. It applies what has come, calls the callbacks, predicts and replies.
        /// Once the connection has ended for good it throws why, and the world stays as it was.
        /// </summary>
        public void Advance(double seconds) => caller.Call(Op.Advance, data: writer.Reset().Fixed(seconds, 8).Written);

        /// <summary>Does exactly one tick, for a caller that keeps the server's rate itself.</summary>
        public void Update() => caller.Call(Op.Update);

        /// <summary>Goes to a tick of a recording. The next Advance shows it.</summary>
        public void Seek(ulong tick) => caller.Call(Op.Seek, data: writer.Reset().Fixed((double)tick, 8).Written);

        /// <summary>Sets a recording's speed. 0 pauses it.</summary>
        public void SetSpeed(double speed) => caller.Call(Op.SetSpeed, data: writer.Reset().Fixed(speed, 8).Written);

        /// <summary>Shows what a recording's player was allowed to know, or with 0 the whole world.</summary>
        public void SetView(uint player) => caller.Call(Op.SetView, data: writer.Reset().Fixed((double)player, 8).Written);

        /// <summary>Returns a recording's first and last ticks, the one that is shown, and its players.</summary>
        public (ulong First, ulong Last, ulong Tick, uint[] Players) ReplayStatus()
        {
            var from = caller.Call(Op.ReplayStatus);
            (ulong first, ulong last, ulong tick) = (from.Fixed<ulong>(8), from.Fixed<ulong>(8), from.Fixed<ulong>(8));
            var players = new uint[from.Count()];
            for (int i = 0; i < players.Length; i++) players[i] = from.Fixed<uint>(4);
            return (first, last, tick, players);
        }

        /// <summary>Takes a packet that came over the game's own link. Any thread may call it.</summary>
        public void Deliver(ReadOnlySpan<byte> packet) => caller.Deliver(packet);

        /// <summary>Ends the session, and waits until the server has been told. Any other call then throws.</summary>
        public void Dispose()
        {
            if (disposed) return;
            disposed = true;
            try
            {
                caller.Call(Op.Close);
            }
            finally
            {
                caller.Forget();
            }
        }

        public Entity[] Entities() => EntitiesWith(Caller.NoType);

        /// <summary>Lists the entities that have a type.</summary>
        public Entity[] Entities<T>(HeldType<T> type) => EntitiesWith(CodecOf(type).Index);

        public bool Alive(Entity entity) => caller.Call(Op.Alive, entity: entity).Flag();

        public EntityFacts Facts(Entity entity) => caller.Call(Op.Facts, entity: entity).Fixed<EntityFacts>(FactsSize);

        /// <summary>Gives a copy of the newest value, if the entity has one.</summary>
        public bool TryGet<T>(Entity entity, HeldType<T> type, [MaybeNullWhen(false)] out T value) => TryRead(Op.Get, entity, type, out value);

        /// <summary>Is TryGet for the value to draw. For an entity that is not to be drawn, it gives the nearest value: see IsDrawn.</summary>
        public bool TryGetDrawn<T>(Entity entity, ComponentType<T> type, out T value) where T : struct => TryRead(Op.GetDrawn, entity, type, out value);

        /// <summary>Is TryGet for a value that must be there.</summary>
        public T Get<T>(Entity entity, HeldType<T> type) =>
            TryGet(entity, type, out T? value) ? value : throw new SightlineException(ErrorKind.Argument, $"entity {entity} has no {type.Codec.Name}");

        /// <summary>Returns every entity's newest value of a component, in one call.</summary>
        public Column<T> All<T>(ComponentType<T> type) where T : struct => ReadColumn(Op.Column, type);

        /// <summary>Is All for the values to draw.</summary>
        public Column<T> AllDrawn<T>(ComponentType<T> type) where T : struct => ReadColumn(Op.ColumnDrawn, type);

        /// <summary>
        /// Reports whether an entity is to be drawn. It is not before its spawn's moment, once a system has despawned it, or
        /// while it is being removed.
        /// </summary>
        public bool IsDrawn(Entity entity) => caller.Call(Op.IsDrawn, entity: entity).Flag();

        /// <summary>
        /// Returns where to draw an entity, taken through all that it rides on, or null if none of those has a position.
        /// For an entity that is not to be drawn, it is the nearest place: see IsDrawn.
        /// </summary>
        public WorldPoint? DrawInWorld(Entity entity)
        {
            ValueReader from = caller.Call(Op.DrawInWorld, entity: entity);
            return from.Flag() ? from.Fixed<WorldPoint>(PointSize) : null;
        }

        /// <summary>Returns what an entity's drawn position counts from, or none.</summary>
        public Entity DrawnParent(Entity entity) => caller.Call(Op.DrawnParent, entity: entity).Fixed<Entity>(EntitySize);

        /// <summary>Returns the moment, in the server's ticks, at which all that is not predicted is drawn.</summary>
        public double DrawnTick() => caller.Call(Op.DrawnTick).Fixed<double>(8);

        /// <summary>Returns the corners of what an entity's Sight takes in, anticlockwise.</summary>
        public WorldPoint[] SightOutline(Entity entity)
        {
            ValueReader from = caller.Call(Op.Outline, entity: entity);
            return from.FixedItems<WorldPoint>(from.Count(), PointSize);
        }

        /// <summary>Queues a command.</summary>
        public void Send<T>(CommandType<T> type, T command) => Write(Op.Send, default, type, command);

        /// <summary>
        /// Makes an object ahead of the server, which must spawn it with the same key. init fills it in with Set.
        /// If init throws, so does this call, and there is no object.
        /// </summary>
        public Entity SpawnPredicted(ulong key, uint prefab, Action<Entity>? init = null)
        {
            ExceptionDispatchInfo? thrown = null;
            initialize = entity =>
            {
                try
                {
                    init?.Invoke(entity);
                }
                catch (Exception exception)
                {
                    thrown = ExceptionDispatchInfo.Capture(exception);
                    if (!disposed && Alive(entity)) Discard(entity);
                }
            };
            Entity made = caller.Call(Op.SpawnPredicted, data: writer.Reset().Fixed(key, 8).Fixed(prefab, 4).Written).Fixed<Entity>(EntitySize);
            thrown?.Throw();
            return made;
        }

        /// <summary>Gives a pending entity a value.</summary>
        public void Set<T>(Entity entity, HeldType<T> type, T value) => Write(Op.Set, entity, type, value);

        /// <summary>Destroys a pending entity.</summary>
        public void Discard(Entity entity) => caller.Call(Op.Discard, entity: entity);

        /// <summary>Says whether the game's systems simulate an object. By default they simulate what the player owns.</summary>
        public void Predict(Entity entity, bool predicted) => caller.Call(Op.Predict, entity: entity, data: writer.Reset().Fixed(predicted, 1).Written);

        private static Codec<T> CodecOf<T>(RegisteredType<T> type) => SightlineException.NotNull(type, "the type").Codec;

        private static long KeyOf(uint kind, uint type) => type * 32L + kind;

        private ValueReader StatusFrom(int offset)
        {
            ValueReader from = caller.Call(Op.Status);
            from.At = offset;
            return from;
        }

        private Entity[] EntitiesWith(uint type)
        {
            ValueReader from = caller.Call(Op.Entities, type);
            return from.FixedItems<Entity>(from.End / EntitySize, EntitySize);
        }

        private bool TryRead<T>(Op op, Entity entity, HeldType<T> type, [MaybeNullWhen(false)] out T value)
        {
            ValueReader from = caller.Call(op, CodecOf(type).Index, entity);
            bool found = from.Flag();
            value = found ? type.Codec.Read(from) : default;
            return found;
        }

        private void Write<T>(Op op, Entity entity, RegisteredType<T> type, T value)
        {
            CodecOf(type).Write(writer.Reset(), value);
            caller.Call(op, type.Codec.Index, entity, writer.Written);
        }

        private Column<T> ReadColumn<T>(Op op, ComponentType<T> type) where T : struct
        {
            Codec<T> codec = CodecOf(type);
            long key = KeyOf((uint)op, codec.Index);
            if (!columns.TryGetValue(key, out ValueReader? from)) from = columns[key] = new ValueReader(new byte[Caller.LeastRoom]);
            int count = (int)caller.Call(op, codec.Index, place: from).Fixed<ulong>(8);
            ReadOnlySpan<Entity> entities = MemoryMarshal.Cast<byte, Entity>(from.Take(count * EntitySize));
            return new Column<T>(entities, codec.Size == 0 ? new T[count] : MemoryMarshal.Cast<byte, T>(from.Take(count * codec.Size)));
        }
    }
}
