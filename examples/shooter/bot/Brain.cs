using System;
using Netcode;
using Sightline;

/// <summary>Walks straight until a wall is near, and shoots at the nearest enemy that it has been sent.</summary>
sealed class Brain
{
    readonly Client client;
    readonly Random random = new();
    string[]? map;
    float heading;

    public Brain(Client client) => this.client = client;

    public bool Decide(Entity entity, out Controls controls)
    {
        controls = default;
        if (!entity.Equals(client.Pawn)) return false;
        map ??= client.Get(client.Entities(Components.Arena)[0], Components.Arena).Rows;
        Transform self = client.Get(entity, Components.Transform);
        if (!IsClear(self, heading, 1.5f)) heading = (float)random.NextDouble() * 2 * MathF.PI;
        controls = new Controls { MoveX = MathF.Cos(heading), MoveY = MathF.Sin(heading), Aim = heading };

        float nearest = float.MaxValue;
        foreach (Entity other in client.Entities(Components.Soldier))
        {
            // The server judges a shot by what was drawn, so that is where to aim.
            if (client.Get(other, Components.Soldier).Team == client.Team || !client.TryGetDrawn(other, Components.Transform, out var at)) continue;
            float x = at.X - self.X, y = at.Y - self.Y;
            float distance = MathF.Sqrt(x * x + y * y), bearing = MathF.Atan2(y, x);
            if (distance >= nearest || !IsClear(self, bearing, distance)) continue;
            nearest = distance;
            controls.Aim = bearing + ((float)random.NextDouble() - 0.5f) * 0.3f; // or nobody could beat it
            controls.Fire = true;
            controls.Launch = random.Next(60) == 0;
        }
        return true;
    }

    bool IsClear(Transform from, float angle, float distance)
    {
        for (float along = 0; along < distance; along += 0.2f)
        {
            if (map![(int)(from.Y + MathF.Sin(angle) * along)][(int)(from.X + MathF.Cos(angle) * along)] == '#') return false;
        }
        return true;
    }
}
