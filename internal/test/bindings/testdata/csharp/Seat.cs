using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Text.Json;
using Netcode;
using Sightline;

/// <summary>Plays a player of scenarios. Each line of input is a request, which gets a line in reply: see seats_test.go.</summary>
sealed class Seat : ILink
{
    record Request(string Do, int Seat, byte[][]? Packets);

    static readonly Dictionary<string, ComponentType<long>> Numbers = new()
    {
        ["hp"] = Components.HP, ["ammo"] = Components.Ammo, ["plan"] = Components.Plan, ["loot"] = Components.Loot, ["note"] = Components.Note,
    };

    readonly List<byte[]> sent = new();
    readonly List<string> heard = new();
    readonly Client client;

    Seat()
    {
        client = Game.Connect(this);
        client.OnSpawned(e => heard.Add($"spawned:{NameOf(e)}"));
        client.OnRemoved((e, why) => heard.Add($"{why.ToString().ToLowerInvariant()}:{NameOf(e)}"));
        client.OnEvent(Events.Event, e => heard.Add($"event:{e.Name}"));
        client.OnFault(fault => throw fault);
        foreach (var (key, type) in Numbers) client.OnCleared(type, e => heard.Add($"cleared:{NameOf(e)}.{key}"));
    }

    public void Send(byte[] packet) => sent.Add(packet);

    public void Close(SightlineException why) => heard.Add($"closed:{why.Code}");

    public static void Serve()
    {
        var seats = new Dictionary<int, Seat>();
        while (Console.ReadLine() is string line)
        {
            Request request = JsonSerializer.Deserialize<Request>(line)!;
            if (request.Do == "open") seats[request.Seat] = new Seat();
            Seat seat = seats[request.Seat];
            foreach (byte[] packet in request.Packets ?? Array.Empty<byte[]>()) seat.client.Deliver(packet);
            if (request.Do == "update") seat.client.Update();
            var entities = seat.client.Entities(Components.Name).ToDictionary(seat.NameOf, seat.AttributesOf);
            if (request.Do == "close") seat.client.Dispose();
            Console.WriteLine(JsonSerializer.Serialize(new { Packets = seat.sent, Heard = seat.heard, Entities = entities }));
            seat.sent.Clear();
            seat.heard.Clear();
        }
    }

    string NameOf(Entity e) => e.IsNone ? "-" : Encoding.UTF8.GetString(client.Get(e, Components.Name).Bytes.ToArray()).TrimEnd('\0');

    Dictionary<string, string> AttributesOf(Entity e)
    {
        EntityFacts facts = client.Facts(e);
        var attributes = new Dictionary<string, string> { ["under"] = NameOf(facts.Parent), ["in"] = NameOf(facts.Root == e ? default : facts.Root) };
        foreach (var (key, type) in Numbers)
        {
            if (client.TryGet(e, type, out long number)) attributes[key] = $"{number}";
        }
        if (client.TryGet(e, Components.Position, out Position at)) attributes["at"] = $"{at.X},{at.Y},{at.Z}";
        if (client.TryGet(e, Components.Link, out Link link)) attributes["link"] = NameOf(link.To);
        if (client.TryGet(e, Components.Owner, out Owner owner)) attributes["owner"] = $"{owner.Player}";
        attributes["prefab"] = client.TryGet(e, Components.Prefab, out Prefab prefab) ? $"{prefab.ID - 1}" : "0";
        return attributes;
    }
}
