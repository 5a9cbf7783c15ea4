#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Sightline
{
    /// <summary>Reads the values that the library writes: little-endian and unpadded, with varints for lengths.</summary>
    internal sealed class ValueReader
    {
        public ValueReader(byte[] bytes) => (Bytes, End) = (bytes, bytes.Length);

        public byte[] Bytes { get; set; }
        public int At { get; set; }
        public int End { get; set; }

        public ReadOnlySpan<byte> Take(int size)
        {
            At += size;
            return Bytes.AsSpan(At - size, size);
        }

        /// <summary>A struct that holds nothing has a size of 0 here, though it has 1 in C#.</summary>
        public T Fixed<T>(int size) where T : struct => size == 0 ? default : MemoryMarshal.Read<T>(Take(size));

        public bool Flag() => Bytes[At++] != 0;

        public int Count()
        {
            int count = 0;
            for (int shift = 0; ; shift += 7)
            {
                byte next = Bytes[At++];
                count |= (next & 127) << shift;
                if (next < 128) return count;
            }
        }

        public string Text() => Encoding.UTF8.GetString(Take(Count()));

        public T[] FixedItems<T>(int count, int size) where T : struct => MemoryMarshal.Cast<byte, T>(Take(count * size)).ToArray();

        public T[] Items<T>(int count, Func<ValueReader, T> read)
        {
            var items = new T[count];
            for (int i = 0; i < count; i++) items[i] = read(this);
            return items;
        }

        public Dictionary<TKey, TValue> Entries<TKey, TValue>(Func<ValueReader, TKey> key, Func<ValueReader, TValue> value) where TKey : notnull
        {
            var entries = new Dictionary<TKey, TValue>();
            for (int left = Count(); left > 0; left--) entries[key(this)] = value(this);
            return entries;
        }
    }
}
