#nullable enable
using System;
using System.Collections.Concurrent;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Sightline
{
    internal enum Op : uint
    {
        Close, Update, Advance, Status, Listen, Entities, Alive, Facts, Get, Column, GetDrawn, ColumnDrawn, Set, Send, Answer,
        SpawnPredicted, Discard, Predict, Outline, Deliver, DrawInWorld, DrawnParent, DrawnTick,
        Seek, SetSpeed, SetView, ReplayStatus, IsDrawn,
    }

    internal enum Signal : uint
    {
        Connect, Disconnect, Spawned, Removed, Stale, Confirmed, Dropped, Changed, Cleared, Event, Input, Fault, Init, Packet, HangUp,
    }

    /// <summary>Unity's IL2CPP lets native code call only a method that has an attribute of this name.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }

    /// <summary>One client's calls. An exception must not unwind through Go, so a callback's waits until its call has returned.</summary>
    internal sealed class Caller
    {
        public const uint NoType = uint.MaxValue;
        public const int LeastRoom = 8192;
        private const string Library = "gameclient";

        // The library calls back with a key to this table, which a late call simply fails to find.
        private static readonly ConcurrentDictionary<IntPtr, Caller> Open = new ConcurrentDictionary<IntPtr, Caller>();
        private static readonly NativeCallback Kept = CallBack;
        private static int lastKey;

        private readonly IntPtr key = (IntPtr)Interlocked.Increment(ref lastKey);
        private readonly ValueReader reply = new ValueReader(new byte[LeastRoom]);
        private readonly Action<Signal, uint, Entity, byte[]> callback;
        private readonly uint handle;
        private ExceptionDispatchInfo? thrown;
        private int depth;

        public Caller(ReadOnlySpan<byte> options, Action<Signal, uint, Entity, byte[]> callback)
        {
            this.callback = callback;
            Open[key] = this;
            try
            {
                int size = sightline_open(Kept, key, ref MemoryMarshal.GetReference(options), options.Length, ref reply.Bytes[0], LeastRoom);
                handle = size < 0 ? throw SightlineException.Read(reply) : reply.Fixed<uint>(4);
            }
            finally
            {
                if (handle == 0) Forget();
            }
        }

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void NativeCallback(IntPtr context, Signal signal, uint type, ulong entity, IntPtr data, int size);

        public void Forget() => Open.TryRemove(key, out _);

        /// <summary>Returns the reply, which lasts until the next call unless it has a place of its own.</summary>
        public ValueReader Call(Op op, uint type = NoType, Entity entity = default, ReadOnlySpan<byte> data = default, ValueReader? place = null)
        {
            place ??= reply;
            byte[] room = place.Bytes;
            int size = sightline_call(handle, op, type, entity.Number, ref MemoryMarshal.GetReference(data), data.Length, ref room[0], room.Length);
            if (size > room.Length)
            {
                place.Bytes = new byte[2 * size];
                return Call(op, type, entity, data, place);
            }
            (place.Bytes, place.At, place.End) = (room, 0, size);
            if (depth == 0) Interlocked.Exchange(ref thrown, null)?.Throw();
            return size < 0 ? throw SightlineException.Read(place) : place;
        }

        /// <summary>Touches nothing that another thread's call is using.</summary>
        public void Deliver(ReadOnlySpan<byte> packet)
        {
            Span<byte> room = stackalloc byte[LeastRoom];
            int size = sightline_call(handle, Op.Deliver, NoType, 0, ref MemoryMarshal.GetReference(packet), packet.Length, ref room[0], room.Length);
            if (size < 0) throw SightlineException.Read(new ValueReader(room.ToArray()));
        }

        [MonoPInvokeCallback(typeof(NativeCallback))]
        private static void CallBack(IntPtr context, Signal signal, uint type, ulong entity, IntPtr data, int size)
        {
            if (!Open.TryGetValue(context, out Caller? caller)) return;
            caller.depth++;
            try
            {
                byte[] bytes = size == 0 ? Array.Empty<byte>() : new byte[size];
                if (size > 0) Marshal.Copy(data, bytes, 0, size);
                caller.callback(signal, type, new Entity(entity), bytes);
            }
            catch (Exception exception)
            {
                caller.thrown ??= ExceptionDispatchInfo.Capture(exception);
            }
            caller.depth--;
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        private static extern int sightline_open(NativeCallback callback, IntPtr context, ref byte options, int size, ref byte reply, int room);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        private static extern int sightline_call(uint client, Op op, uint type, ulong entity, ref byte data, int size, ref byte reply, int room);
    }
}
