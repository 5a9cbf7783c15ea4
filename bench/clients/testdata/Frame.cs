// Plays recording.json: see clients_test.go.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text.Json;
using Netcode;
using Sightline;

Recording recording = JsonSerializer.Deserialize<Recording>(File.ReadAllText("recording.json"))!;
var scene = new Transform[4096];
Console.WriteLine(JsonSerializer.Serialize(Enumerable.Range(0, 15).Select(_ => Round()).OrderBy(round => round.Nanoseconds).ElementAt(7)));

int Frame(Client client, byte[][] packets)
{
    foreach (byte[] packet in packets) client.Deliver(packet);
    client.Update();
    ReadOnlySpan<Transform> drawn = client.AllDrawn(Components.Transform).Values;
    for (int row = 0; row < drawn.Length; row++) scene[row] = drawn[row];
    return drawn.Length;
}

Result Round()
{
    using Client client = Game.Connect(new Nowhere());
    byte[][][] timed = recording.Ticks[recording.Warm..];
    foreach (byte[][] packets in recording.Ticks[..recording.Warm]) Frame(client, packets);
    long heap = GC.GetAllocatedBytesForCurrentThread();
    var clock = Stopwatch.StartNew();
    int drawn = timed.Sum(packets => Frame(client, packets));
    return new Result(clock.Elapsed.TotalNanoseconds / timed.Length, (GC.GetAllocatedBytesForCurrentThread() - heap) / timed.Length, drawn);
}

record Recording(byte[][][] Ticks, int Warm);

record Result(double Nanoseconds, double Garbage, int Drawn);

sealed class Nowhere : ILink
{
    public void Send(byte[] packet) { }
    public void Close(SightlineException why) { }
}
