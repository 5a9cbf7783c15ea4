using System;
using System.IO;
using Sightline;

switch (args[0])
{
    case "seats":
        Seat.Serve();
        break;
    case "replays":
        Checks.RunReplays(File.ReadAllBytes(Path.Combine(args[1], "recording")), File.ReadAllBytes(Path.Combine(args[1], "film")));
        Console.WriteLine("passed");
        break;
    case "stale":
        try
        {
            Stale.Game.Connect(args[1]);
        }
        catch (SightlineException e)
        {
            Console.WriteLine(e.Kind.ToString().ToLowerInvariant() + " " + e.Message);
        }
        break;
    default:
        Checks.Run(args[0], args[1]);
        Console.WriteLine("passed");
        break;
}
