using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Threading;
using Netcode;
using Sightline;

/// <summary>Plays the test game, as checks.js does.</summary>
static class Checks
{
    static readonly TimeSpan Patience = TimeSpan.FromMinutes(1);

    public static void Run(string url, string trustHash)
    {
        Fails(ErrorKind.Argument, "must start with ws://", () => Game.Connect("ftp://localhost"));
        Fails(ErrorKind.Argument, "InputMargin", () => Game.Connect(url, new ClientOptions { InputMargin = -1 }));
        using Client stranger = Game.Connect(url, new ClientOptions { Timeout = Patience, TrustHash = trustHash });
        Same(Fails(ErrorKind.Closed, "refused", () => Until(stranger, () => false)).Reason, "wrong word");

        using Client first = Game.Connect(url, new ClientOptions { Timeout = Patience, TrustHash = trustHash, Credential = Encoding.UTF8.GetBytes("sésame") });
        Until(first, () => !first.Pawn.IsNone);
        using Client client = Game.Connect(url, new ClientOptions { Timeout = Patience, TrustHash = trustHash, Resume = first.Token() });
        int connections = 0;
        client.OnConnect(() => connections++);
        Until(client, () => !client.Pawn.IsNone);
        Same((client.Player, client.Team, client.TickRate, client.Connected, client.Room, connections), (first.Player, 3u, 60, true, "", 1));
        Same(client.Stats.Frames > 0 && client.Stats.BytesReceived > client.Stats.Frames && client.Stats.Rollbacks == 0, true);

        // The predicted spawns come before any input, since an input that a busy machine sent late would drop them.
        FieldsArriveExactly(client);
        MisuseThrows(client);
        TanglesThrow(client);
        AFailedInitLeavesNothing(client);
        CallbacksTell(client);
        InputsArePredicted(client);
        PanicsThrow(client);
        LongRepliesOutlastCollections(client);
        TheEndIsTold(client);
    }

    /// <summary>Plays what writeReplays in rig_test.go made.</summary>
    public static void RunReplays(byte[] recording, byte[] film)
    {
        static (int, double) Step(Client client)
        {
            client.Update();
            return (client.Entities().Length, client.All(Components.Position).Values[0].X);
        }
        using Client client = Game.Play(recording);
        Same(Step(client), (2, 1));
        client.SetView(1);
        client.Seek(20);
        Same(Step(client), (1, 20));
        client.SetSpeed(3);
        Same(Step(client), (1, 23));
        client.SetSpeed(0);
        client.Advance(0.2);
        Same(client.ReplayStatus(), (1ul, 50ul, 23ul, new uint[] { 1 }));
        Fails(ErrorKind.Argument, "player", () => client.SetView(7));
        Fails(ErrorKind.Argument, "speed", () => client.SetSpeed(-1));

        using Client viewer = Game.Play(film);
        Same(Step(viewer), (1, 1));
        for (int tick = 0; tick < 60; tick++) viewer.Update();
        Same(Step(viewer), (1, 50));
        Fails(ErrorKind.Argument, "does not play a recording", () => viewer.Seek(1));
        Fails(ErrorKind.Argument, "damaged", () => Game.Play(film[..20]));
    }

    static string Show(object? value) => value switch
    {
        null => "null",
        string or Enum => $"{value}",
        IDictionary map => $"Map({string.Join(",", map.Keys.Cast<object>().Select(key => Show(key) + Show(map[key])).Order(StringComparer.Ordinal))})",
        IEnumerable list => $"[{string.Join(",", list.Cast<object>().Select(Show))}]",
        _ when value.GetType().IsPrimitive => $"{value}",
        _ => Show(value.GetType().GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic).Select(field => field.GetValue(value))),
    };

    static void Same<T>(T got, T want)
    {
        if (Show(got) != Show(want)) throw new InvalidOperationException($"got {Show(got)}, want {Show(want)}");
    }

    static SightlineException Fails(ErrorKind kind, string text, Action call)
    {
        try
        {
            call();
        }
        catch (SightlineException e) when (e.Kind == kind && e.Message.Contains(text))
        {
            return e;
        }
        throw new InvalidOperationException($"got no exception, want {kind} {text}");
    }

    static void Until(Client client, Func<bool> done)
    {
        for (var clock = Stopwatch.StartNew(); !done(); client.Advance(1.0 / 60))
        {
            if (clock.Elapsed > Patience) throw new TimeoutException();
            Thread.Sleep(16);
        }
    }

    static Echo Sample(Entity target) => new()
    {
        Plain = new Plain
        {
            Flag = true, I8 = sbyte.MinValue, U8 = 255, I16 = short.MinValue, U16 = 65535, I32 = int.MinValue, U32 = uint.MaxValue,
            I64 = long.MinValue + 1, U64 = ulong.MaxValue, Int = int.MaxValue, F32 = 0.1f, F64 = double.Epsilon, Signed = -0.0, Mood = 7,
            Target = target, Digest = new() { [0] = 1, [2] = 255 }, Inner = new() { Plain = -2 },
            Corners = new() { [0] = new Vec { X = 1, Y = 2 }, [1] = new Vec { X = -3, Y = float.MaxValue } },
        },
        Rich = new Rich
        {
            Text = "\ufeffa\0é世界👩\u200d🚀\U0010FFFF", Texts = new[] { "", "x" }, Blob = new byte[] { 0, 128, 255 },
            Scores = { ["ü"] = (1L << 53) + 1, [""] = -1 }, Friends = new[] { default, target }, Marks = { [4] = default },
            Pair = new[] { "l", "r" }, Maybe = new Vec { X = 5, Y = 6 }, Next = new Rich { Text = "inner" },
        },
    };

    static void FieldsArriveExactly(Client client)
    {
        Echo want = Sample(client.Pawn);
        Same(client.Get(client.Pawn, Components.Plain), want.Plain);
        Same(client.Get(client.Pawn, Components.Rich), want.Rich);
        Same(client.All(Components.Plain).Values.ToArray(), new[] { want.Plain });
        Same(client.All(Components.Marker).Entities.ToArray(), new[] { client.Pawn });
        Same(client.Entities(Components.Rich), client.Entities());
        Same(client.TryGet(client.Pawn, Components.Vec, out _), false);
        Same(typeof(Plain).GetField("ServerOnly") == null && typeof(Components).GetField("Brain") == null, true);
        var echoes = new List<Echoed>();
        client.OnEvent(Events.Echoed, echoes.Add);
        client.Send(Commands.Echo, want);
        client.Send(Commands.Echo, new Echo());
        Until(client, () => echoes.Count == 2);
        Same(echoes, new List<Echoed> { new() { Echo = want, Same = true }, new() });
    }

    static void MisuseThrows(Client client)
    {
        void Send(Rich rich) => client.Send(Commands.Echo, new Echo { Rich = rich });
        var loop = new Rich();
        loop.Next = loop;
        Fails(ErrorKind.Argument, "contains itself", () => Send(loop));
        Fails(ErrorKind.Argument, "Echo.Rich must not be null", () => Send(null!));
        Fails(ErrorKind.Argument, "Rich.Text", () => Send(new Rich { Text = "\ud800" }));
        Fails(ErrorKind.Argument, "the length of Rich.Pair must be 2", () => Send(new Rich { Pair = new[] { "" } }));
        Fails(ErrorKind.Error, "maxlen of 16", () => client.Send(Commands.Order, new Order { What = new string('x', 17) }));
        Fails(ErrorKind.Argument, "the callback", () => client.OnSpawned(null!));
        Fails(ErrorKind.Argument, "has no Vec", () => client.Get(client.Pawn, Components.Vec));
        Fails(ErrorKind.Dead, "no entity", () => client.Facts(default));
        Fails(ErrorKind.Dead, "is dead", () => client.Facts(new Entity(1ul << 50 | 99999)));
        Fails(ErrorKind.Argument, "only a pending one", () => client.Set(client.Pawn, Components.Vec, default));
        Fails(ErrorKind.Argument, "seconds", () => client.Advance(double.NaN));
        Fails(ErrorKind.Argument, "its own packets", () => client.Deliver(new byte[1]));
    }

    static void TanglesThrow(Client client)
    {
        void Refused(string why, Tangle tangle) => Fails(ErrorKind.Argument, why, () => client.Send(Commands.Tangle, tangle));
        Refused("two keys of a map in Tangle.ByName", new Tangle { ByName = { [new() { Name = "a" }] = true, [new() { Name = "a" }] = false } });
        Refused("two keys of a map in Tangle.ByPair", new Tangle { ByPair = { [new[] { "a", "b" }] = true, [new[] { "a", "b" }] = false } });
        Tangle inList = new(), inTable = new();
        inList.List = new[] { inList };
        inTable.Table[true] = inTable;
        Refused("contains itself", inList);
        Refused("contains itself", inTable);
    }

    static void AFailedInitLeavesNothing(Client client)
    {
        Entity[] before = client.Entities();
        var heard = new List<string>();
        void Spawn()
        {
            try
            {
                client.SpawnPredicted(7, Prefabs.BigRocket, _ => throw new FormatException("mine"));
            }
            catch (FormatException e)
            {
                heard.Add(e.Message);
            }
        }
        using IDisposable spawns = client.OnSpawned(_ => heard.Add("spawned")), drops = client.OnDropped((_, _) => heard.Add("dropped"));
        Spawn();
        Same(client.Entities(), before);
        client.Discard(client.SpawnPredicted(7, Prefabs.BigRocket)); // the key is free
        client.Discard(client.SpawnPredicted(8, Prefabs.BigRocket, _ => Spawn())); // inside a callback
        Same(heard, new List<string> { "mine", "spawned", "dropped", "mine", "spawned", "dropped" });
        Same(client.Entities(), before);
    }

    static void CallbacksTell(Client client)
    {
        var heard = new List<string>();
        client.OnChanged(Components.Plain, e => heard.Add($"mood {client.Get(e, Components.Plain).Mood}"));
        client.OnCleared(Components.Marker, e => heard.Add("cleared"));
        client.OnConfirmed(e => heard.Add($"confirmed {client.Get(e, Components.Vec).Y}"));
        client.OnDropped((e, why) => heard.Add($"{why} {client.Get(e, Components.Rich).Text}"));
        Entity[] rockets = new ulong[] { 1, 2, 3 }.Select(key => client.SpawnPredicted(key, Prefabs.BigRocket, e =>
        {
            client.Set(e, Components.Vec, new Vec { X = 3, Y = 4 });
            client.Set(e, Components.Rich, new Rich { Text = $"rocket {key}" });
        })).ToArray();
        Same(client.Facts(rockets[0]).Pending, true);
        client.Discard(rockets[2]);
        client.Send(Commands.Order, new Order { What = "change" });
        client.Send(Commands.Order, new Order { What = "spawn", Key = 1 });
        client.Send(Commands.Order, new Order { What = "reject", Key = 2 });
        Until(client, () => heard.Count == 5);
        Same(heard.Order(StringComparer.Ordinal).ToArray(), new[] { "Discarded rocket 3", "Rejected rocket 2", "cleared", "confirmed 4", "mood 8" });
        EntityFacts facts = client.Facts(rockets[0]);
        Same((facts.Root, facts.Owner, facts.Pending, facts.Stale, facts.Predicted), (rockets[0], client.Player, false, false, true));
        client.Predict(rockets[0], false);
        Until(client, () => !client.Facts(rockets[0]).Predicted);
    }

    static IDisposable Provide(Client client, Func<Walk> next) => client.ProvideInput(Inputs.Walk, (Entity e, out Walk input) =>
    {
        input = e == client.Pawn ? next() : default;
        return e == client.Pawn;
    });

    static void InputsArePredicted(Client client)
    {
        int steps = 0;
        using IDisposable walking = Provide(client, () => new Walk { Step = (sbyte)(steps++ == 0 ? 1 : 0) });
        Until(client, () => steps > 0);
        Position at = client.Get(client.Pawn, Components.Position);
        Same(at.X, 1); // the input has only just left
        Position drawn = default;
        Until(client, () => client.TryGetDrawn(client.Pawn, Components.Position, out drawn) && drawn.Y == 2);
        Same(client.AllDrawn(Components.Position).Values[0], drawn);
        Same((client.DrawInWorld(client.Pawn)?.X, client.DrawnParent(client.Pawn).IsNone), (drawn.X, true));
        Same(client.DrawnTick() <= client.Stats.ServerTick, true);
        at = client.Get(client.Pawn, Components.Position);
        Same(client.SightOutline(client.Pawn).Any(corner => Math.Abs(double.Hypot(corner.X - at.X, corner.Y - at.Y) - 5) < 0.5), true);
    }

    static void PanicsThrow(Client client)
    {
        var faults = new List<string>();
        using IDisposable noting = client.OnFault(fault => faults.Add(fault.Message));
        Provide(client, () => new Walk { Crash = true });
        Fails(ErrorKind.Panic, "nil pointer", () => Until(client, () => false));
        Same(faults.Any(fault => fault.Contains("game.walk")), true);
        Provide(client, () =>
        {
            client.Update();
            return default;
        });
        Fails(ErrorKind.Error, "no callback may update", () => Until(client, () => false));

        // Both runtimes catch the processor's signal for a null pointer, and each must get its own.
        Order? nothing = null;
        using IDisposable faulty = Provide(client, () => new Walk { Step = (sbyte)nothing!.Key });
        try
        {
            Until(client, () => false);
        }
        catch (NullReferenceException)
        {
        }
    }

    [System.Runtime.InteropServices.DllImport("libc", EntryPoint = "sigaction")]
    static extern int ReadSignalAction(int signal, IntPtr replacement, int[] action);

    // Go would have the handler by which .NET stops a thread run on a stack that is too small, and crash now and then.
    static void TheCollectorsSignalKeepsItsStack()
    {
        const int collectorsSignal = 34, flagsAt = 34, onAlternateStack = 0x08000000;
        if (!OperatingSystem.IsLinux()) return;
        int[] action = new int[64];
        Same(ReadSignalAction(collectorsSignal, IntPtr.Zero, action), 0);
        Same((action[flagsAt] != 0, action[flagsAt] & onAlternateStack), (true, 0));
    }

    static void LongRepliesOutlastCollections(Client client)
    {
        TheCollectorsSignalKeepsItsStack();
        using var collector = new Timer(_ => GC.Collect(), null, 0, 2);
        int spawned = 0;
        client.OnSpawned(e => spawned += client.Alive(e) ? 1 : 0);
        client.Send(Commands.Order, new Order { What = "crowd" });
        Until(client, () => spawned == 1200);
        Same(client.Entities(Components.Map).Length, 1200);
        Same(client.All(Components.Map).Values.ToArray().Count(value => value.Map_ == 1), 600);
    }

    static void TheEndIsTold(Client client)
    {
        Entity pawn = client.Pawn;
        var heard = new List<string>();
        client.OnRemoved((e, why) => heard.Add($"{why} {client.Get(e, Components.Plain).Mood}"));
        Same(client.IsDrawn(pawn), true);
        Same(client.DrawInWorld(client.Entities(Components.Map)[0]), null);
        client.OnRemoved((e, _) => heard.Add($"{client.IsDrawn(e)} {client.DrawInWorld(e)?.Y} {client.TryGetDrawn(e, Components.Position, out Position at)} {at.Y}"));
        client.OnDisconnect(cause => heard.Add(cause.Code));
        client.Send(Commands.Order, new Order { What = "despawn" });
        Until(client, () => !client.Alive(pawn));
        Fails(ErrorKind.Dead, $"entity {pawn} is dead", () => client.Get(pawn, Components.Plain));
        client.Send(Commands.Order, new Order { What = "kick" });
        Same(Fails(ErrorKind.Closed, "kicked", () => Until(client, () => false)).Reason, "adiós");
        Same(heard, new List<string> { "Destroyed 8", "False 2 True 2", "kicked" });
        client.Dispose();
        Fails(ErrorKind.Closed, "the client is closed", () => client.Entities());
    }
}
