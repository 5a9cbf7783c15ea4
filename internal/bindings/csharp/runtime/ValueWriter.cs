#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Sightline
{
    /// <summary>Writes what a ValueReader reads. It refuses a value that would not arrive exactly, and names it by "what".</summary>
    internal sealed class ValueWriter
    {
        // It is past what the library takes. Without it, a value that contains itself would overflow the stack.
        private const int MaxDepth = 200;
        private static readonly UTF8Encoding Strict = new UTF8Encoding(false, true);

        private byte[] bytes = new byte[256];
        private int size;
        private int depth;

        public ReadOnlySpan<byte> Written => bytes.AsSpan(0, size);

        public ValueWriter Reset()
        {
            size = depth = 0;
            return this;
        }

        public void Append(ReadOnlySpan<byte> more)
        {
            if (size + more.Length > bytes.Length) Array.Resize(ref bytes, 2 * (size + more.Length));
            more.CopyTo(bytes.AsSpan(size));
            size += more.Length;
        }

        public ValueWriter Fixed<T>(T value, int valueSize) where T : struct
        {
            Append(MemoryMarshal.AsBytes(MemoryMarshal.CreateReadOnlySpan(ref value, 1)).Slice(0, valueSize));
            return this;
        }

        public bool Flag(bool flag)
        {
            Fixed(flag, 1);
            return flag;
        }

        public void Count(int count)
        {
            for (; count >= 128; count >>= 7) Fixed((byte)(count | 128), 1);
            Fixed((byte)count, 1);
        }

        public void Blob(ReadOnlySpan<byte> blob)
        {
            Count(blob.Length);
            Append(blob);
        }

        public void Text(string text, string what)
        {
            try
            {
                Blob(Strict.GetBytes(SightlineException.NotNull(text, what)));
            }
            catch (EncoderFallbackException)
            {
                throw new SightlineException(ErrorKind.Argument, what + " must be a string of whole Unicode characters");
            }
        }

        /// <summary>The length is that of a Go array, or -1 for a slice.</summary>
        public void Items<T>(T[] items, string what, int length, Action<ValueWriter, T> write)
        {
            SightlineException.NotNull(items, what);
            if (length < 0) Count(items.Length);
            else if (items.Length != length) throw new SightlineException(ErrorKind.Argument, $"the length of {what} must be {length}");
            foreach (T item in items) write(this, item);
        }

        public void Entries<TKey, TValue>(Dictionary<TKey, TValue> entries, string what, Action<ValueWriter, TKey> key, Action<ValueWriter, TValue> value)
            where TKey : notnull
        {
            Count(SightlineException.NotNull(entries, what).Count);
            foreach (KeyValuePair<TKey, TValue> entry in entries)
            {
                key(this, entry.Key);
                value(this, entry.Value);
            }
        }

        /// <summary>Starts a class, whose fields the caller writes before it calls Leave.</summary>
        public void Enter(object value, string what)
        {
            SightlineException.NotNull(value, what);
            if (++depth > MaxDepth) throw new SightlineException(ErrorKind.Argument, what + " nests too deeply, or contains itself");
        }

        public void Leave() => depth--;
    }
}
