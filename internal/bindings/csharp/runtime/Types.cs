#nullable enable
using System;
using System.Globalization;
using System.Runtime.InteropServices;

namespace Sightline
{
    /// <summary>Names an entity in one client's world, and is never used again. The default is none.</summary>
    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public readonly struct Entity : IEquatable<Entity>
    {
        public Entity(ulong number) => Number = number;

        public ulong Number { get; }
        public bool IsNone => Number == 0;

        public static bool operator ==(Entity a, Entity b) => a.Number == b.Number;
        public static bool operator !=(Entity a, Entity b) => a.Number != b.Number;
        public bool Equals(Entity other) => this == other;
        public override bool Equals(object? obj) => obj is Entity other && this == other;
        public override int GetHashCode() => Number.GetHashCode();
        public override string ToString() => Number.ToString(CultureInfo.InvariantCulture);
    }

    /// <summary>One component of every entity that has it. The next call for the same column refills it.</summary>
    public readonly ref struct Column<T> where T : struct
    {
        internal Column(ReadOnlySpan<Entity> entities, ReadOnlySpan<T> values)
        {
            Entities = entities;
            Values = values;
        }

        public ReadOnlySpan<Entity> Entities { get; }
        public ReadOnlySpan<T> Values { get; }
        public int Length => Entities.Length;
    }

    /// <summary>How a registered type crosses the flat interface.</summary>
    internal sealed class Codec<T>
    {
        public Codec(string name, uint index, int size, Func<ValueReader, T> read, Action<ValueWriter, T> write) =>
            (Name, Index, Size, Read, Write) = (name, index, size, read, write);

        public string Name { get; }
        public uint Index { get; }
        public int Size { get; }
        public Func<ValueReader, T> Read { get; }
        public Action<ValueWriter, T> Write { get; }
    }

    /// <summary>A type that the game has registered.</summary>
    public abstract class RegisteredType<T>
    {
        private protected RegisteredType(Codec<T> codec) => Codec = codec;

        internal Codec<T> Codec { get; }
    }

    /// <summary>A type that entities have.</summary>
    public abstract class HeldType<T> : RegisteredType<T>
    {
        private protected HeldType(Codec<T> codec) : base(codec) { }
    }

    public sealed class ComponentType<T> : HeldType<T> where T : struct
    {
        internal ComponentType(Codec<T> codec) : base(codec) { }
    }

    public sealed class StoredType<T> : HeldType<T>
    {
        internal StoredType(Codec<T> codec) : base(codec) { }
    }

    public sealed class EventType<T> : RegisteredType<T>
    {
        internal EventType(Codec<T> codec) : base(codec) { }
    }

    public sealed class CommandType<T> : RegisteredType<T>
    {
        internal CommandType(Codec<T> codec) : base(codec) { }
    }

    public sealed class InputType<T> : RegisteredType<T>
    {
        internal InputType(Codec<T> codec) : base(codec) { }
    }
}
