#nullable enable
using System;

namespace Sightline
{
    public enum ErrorKind { Error, Argument, Dead, Closed, Backlog, Stale, Panic }

    /// <summary>What every call throws, and what OnFault and OnDisconnect are given.</summary>
    public sealed class SightlineException : Exception
    {
        internal SightlineException(ErrorKind kind, string message, string code = "", string reason = "") : base(message) =>
            (Kind, Code, Reason) = (kind, code, reason);

        public ErrorKind Kind { get; }

        /// <summary>Why the connection ended, such as "kicked" or "refused", if either side said.</summary>
        public string Code { get; }

        /// <summary>The text that came with the code. It may be the server's: show it as text.</summary>
        public string Reason { get; }

        internal static SightlineException Read(ValueReader from)
        {
            ErrorKind kind = from.Text() switch
            {
                "argument" => ErrorKind.Argument,
                "dead" => ErrorKind.Dead,
                "closed" => ErrorKind.Closed,
                "backlog" => ErrorKind.Backlog,
                "stale" => ErrorKind.Stale,
                "panic" => ErrorKind.Panic,
                _ => ErrorKind.Error,
            };
            return new SightlineException(kind, from.Text(), from.Text(), from.Text());
        }

        internal static T NotNull<T>(T? value, string what) where T : class =>
            value ?? throw new SightlineException(ErrorKind.Argument, what + " must not be null");
    }
}
