#nullable enable
using System;
using System.Collections.Generic;

namespace Sightline
{
    /// <summary>Reports whether there is an input for an entity in this tick.</summary>
    public delegate bool InputProvider<T>(Entity entity, out T input);

    // Each of these methods returns what removes its callback when it is disposed.
    public sealed partial class Client
    {
        private readonly Dictionary<long, Action<Entity, byte[]>?> listeners = new Dictionary<long, Action<Entity, byte[]>?>();

        public IDisposable OnConnect(Action callback) => Listen(Signal.Connect, callback, (_, _) => callback());

        public IDisposable OnDisconnect(Action<SightlineException> callback) => Listen(Signal.Disconnect, callback, (_, data) => callback(Failure(data)));

        /// <summary>Replaces a line on standard error.</summary>
        public IDisposable OnFault(Action<SightlineException> callback) => Listen(Signal.Fault, callback, (_, data) => callback(Failure(data)));

        public IDisposable OnSpawned(Action<Entity> callback) => Listen(Signal.Spawned, callback, (e, _) => callback(e));

        /// <summary>The callback can still read the entity.</summary>
        public IDisposable OnRemoved(Action<Entity, RemovalReason> callback) =>
            Listen(Signal.Removed, callback, (e, data) => callback(e, (RemovalReason)data[0]));

        public IDisposable OnStale(Action<Entity, bool> callback) => Listen(Signal.Stale, callback, (e, data) => callback(e, data[0] != 0));

        public IDisposable OnConfirmed(Action<Entity> callback) => Listen(Signal.Confirmed, callback, (e, _) => callback(e));

        public IDisposable OnDropped(Action<Entity, DropReason> callback) =>
            Listen(Signal.Dropped, callback, (e, data) => callback(e, (DropReason)data[0]));

        public IDisposable OnChanged<T>(HeldType<T> type, Action<Entity> callback) =>
            Listen(Signal.Changed, callback, (e, _) => callback(e), CodecOf(type).Index);

        public IDisposable OnCleared<T>(HeldType<T> type, Action<Entity> callback) =>
            Listen(Signal.Cleared, callback, (e, _) => callback(e), CodecOf(type).Index);

        public IDisposable OnEvent<T>(EventType<T> type, Action<T> callback) =>
            Listen(Signal.Event, callback, (_, data) => callback(type.Codec.Read(new ValueReader(data))), CodecOf(type).Index);

        /// <summary>provide is asked once per tick for each entity that the player owns. It replaces any earlier one.</summary>
        public IDisposable ProvideInput<T>(InputType<T> type, InputProvider<T> provide)
        {
            listeners.Remove(KeyOf((uint)Signal.Input, CodecOf(type).Index));
            return Listen(Signal.Input, provide, (e, _) =>
            {
                if (provide(e, out T input)) Write(Op.Answer, default, type, input);
            }, type.Codec.Index);
        }

        private static SightlineException Failure(byte[] data) => SightlineException.Read(new ValueReader(data));

        private Subscription Listen(Signal signal, Delegate callback, Action<Entity, byte[]> listener, uint type = Caller.NoType)
        {
            SightlineException.NotNull(callback, "the callback");
            if (signal != Signal.Fault) caller.Call(Op.Listen, type, data: writer.Reset().Fixed((uint)signal, 4).Written);
            long key = KeyOf((uint)signal, type);
            listeners[key] = listeners.GetValueOrDefault(key) + listener;
            return new Subscription(() => listeners[key] = listeners.GetValueOrDefault(key) - listener);
        }

        private void Dispatch(Signal signal, uint type, Entity entity, byte[] data)
        {
            Action<Entity, byte[]>? listener = listeners.GetValueOrDefault(KeyOf((uint)signal, type));
            if (listener != null) listener(entity, data);
            else if (signal == Signal.Packet) link?.Send(data);
            else if (signal == Signal.HangUp) link?.Close(Failure(data));
            else if (signal == Signal.Init) initialize?.Invoke(entity);
            else if (signal == Signal.Fault) Console.Error.WriteLine("sightline fault: " + Failure(data).Message);
        }

        private sealed class Subscription : IDisposable
        {
            private readonly Action stop;

            public Subscription(Action stop) => this.stop = stop;

            public void Dispose() => stop();
        }
    }
}
