// A console bot that joins the fullest open match. Its loop is the one that a Unity or Godot game would have.
using System;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using Netcode;
using Sightline;

string url = args.Length > 0 ? args[0] : "ws://127.0.0.1:8090/play";
using var stop = new CancellationTokenSource();
Console.CancelKeyPress += (_, press) =>
{
    press.Cancel = true;
    stop.Cancel();
};

try
{
    using Client client = Game.Connect(url, new ClientOptions { Credential = Encoding.UTF8.GetBytes("C# bot") });
    client.ProvideInput(Inputs.Controls, new Brain(client).Decide);
    client.OnConnect(() => Console.WriteLine($"in {client.Room}"));
    client.OnSpawned(entity => JoinMatch(client, entity));
    client.OnChanged(Components.Lobby, entity => JoinMatch(client, entity));
    client.OnEvent(Events.Killed, killed =>
    {
        if (killed.Killer == client.Player) Console.WriteLine("got one");
        if (killed.Victim == client.Player) Console.WriteLine("died");
    });

    var clock = Stopwatch.StartNew();
    for (TimeSpan before = default; !stop.IsCancellationRequested; Thread.Sleep(15))
    {
        TimeSpan now = clock.Elapsed;
        client.Advance((now - before).TotalSeconds);
        before = now;
    }
    return 0;
}
catch (SightlineException error)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

static void JoinMatch(Client client, Entity entity)
{
    if (!client.TryGet(entity, Components.Lobby, out var lobby)) return;
    var fullest = lobby.Matches.Where(match => match.People < match.Seats).OrderBy(match => match.People).LastOrDefault();
    if (fullest != null) client.Send(Commands.Join, new Join { Match = fullest.Name });
}
