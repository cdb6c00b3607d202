#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using Marchland.Protocol;

namespace Marchland
{
    /// <summary>The tiles of ground round the player, and collision with them by the server's rules.</summary>
    public sealed class Terrain
    {
        private const int TileShift = 5;
        private const int TileCells = 1 << TileShift;
        private const int NoGround = short.MinValue;

        /// <summary>The walker keeps this far from walls, so that the line between two inputs cuts no corner.</summary>
        private const float MaxMarginM = 0.2f;
        private const float MaxMarginCells = 0.4f;
        private const float SideProbeMargins = 0.9f;
        private const float MaxPartM = 0.1f;

        private readonly ClientEvents events;
        private readonly Dictionary<(int Column, int Row), TerrainTile> tiles = new();
        private long maxStep;

        internal Terrain(ClientEvents events)
        {
            this.events = events;
        }

        /// <summary>The tiles, by their column and row.</summary>
        public IReadOnlyDictionary<(int Column, int Row), TerrainTile> Tiles => tiles;

        internal Map Map { get; set; } = new();

        /// <summary>The objects in view that block walking.</summary>
        internal HashSet<Entity> Obstacles { get; } = new();

        /// <summary>The height of the layer of ground nearest to a position, or NaN in a wall.</summary>
        public float GroundHeight(Vector3 position)
        {
            int height = IsInBounds(position) ? LayerAt(position) : NoGround;
            return height == NoGround ? float.NaN : height * Map.CellM;
        }

        internal void Apply(Protocol.Terrain change)
        {
            if (change.IsReset)
            {
                Clear();
            }
            maxStep = change.MaxStep;
            foreach (TerrainTile tile in change.Removed)
            {
                Remove(tile);
            }
            foreach (TerrainTile tile in change.Added)
            {
                if (tile.Heights.Count != TileCells * TileCells || tile.LowerLayers.Count % 2 != 0)
                {
                    throw new InvalidDataException(
                        $"a tile has {tile.Heights.Count} heights and {tile.LowerLayers.Count} lower_layers");
                }
                Remove(tile);
                tiles.Add((tile.Column, tile.Row), tile);
                events.RaiseTileAdded(tile);
            }
        }

        internal void Clear()
        {
            foreach (TerrainTile tile in tiles.Values)
            {
                events.RaiseTileRemoved(tile);
            }
            tiles.Clear();
        }

        /// <summary>
        /// Where a walker ends up that tries to move by <paramref name="offset"/>, sliding along walls.
        /// </summary>
        internal Vector3 Slide(Vector3 position, Vector3 offset)
        {
            float groundM = GroundHeight(position);
            if (float.IsNaN(groundM))
            {
                return position;
            }
            position.Y = groundM;
            int parts = (int)MathF.Ceiling(offset.Length() / MaxPartM);
            for (int part = 0; part < parts; part++)
            {
                position = Walk(position, offset.X < 0 ? -Vector3.UnitX : Vector3.UnitX, Math.Abs(offset.X) / parts);
                position = Walk(position, offset.Z < 0 ? -Vector3.UnitZ : Vector3.UnitZ, Math.Abs(offset.Z) / parts);
            }
            return position;
        }

        private void Remove(TerrainTile tile)
        {
            if (tiles.Remove((tile.Column, tile.Row), out TerrainTile removed))
            {
                events.RaiseTileRemoved(removed);
            }
        }

        /// <summary>Walks along one axis, as far as the shortest of three probes allows.</summary>
        private Vector3 Walk(Vector3 walker, Vector3 axis, float distanceM)
        {
            if (distanceM == 0)
            {
                return walker;
            }
            float marginM = Math.Min(MaxMarginM, MaxMarginCells * Map.CellM);
            float sideM = SideProbeMargins * marginM;
            float reachM = distanceM + marginM;
            float freeM = Probe(walker, walker, axis, reachM, out _);
            for (int sign = -1; sign <= 1; sign += 2)
            {
                // A probe that would begin in a wall is left out, so that a walker against that wall can follow it.
                Vector3 side = new Vector3(axis.Z, 0, axis.X) * sign;
                if (Probe(walker, walker, side, sideM, out Vector3 start) == sideM)
                {
                    freeM = Math.Min(freeM, Probe(walker, start, axis, reachM, out _));
                }
            }
            if (freeM <= marginM)
            {
                return walker;
            }
            Probe(walker, walker, axis, freeM == reachM ? distanceM : freeM - marginM, out Vector3 end);
            return end;
        }

        /// <summary>
        /// How far the way along an axis is free, up to <paramref name="reachM"/>, and where that ends.
        /// </summary>
        private float Probe(Vector3 walker, Vector3 start, Vector3 axis, float reachM, out Vector3 end)
        {
            float freeM = Math.Min(reachM, Vector3.Dot((axis.X + axis.Z > 0 ? Map.Max : Map.Min) - start, axis));
            foreach (Entity obstacle in Obstacles)
            {
                freeM = Math.Min(freeM, DistanceToObstacle(obstacle, walker, start, axis));
            }

            int column = CellOf(start.X);
            int row = CellOf(start.Z);
            int height = LayerAt(start);
            var middle = new Vector3((column + 0.5f) * Map.CellM, 0, (row + 0.5f) * Map.CellM);
            for (float edgeM = Vector3.Dot(middle - start, axis) + Map.CellM / 2; edgeM <= freeM; edgeM += Map.CellM)
            {
                int nextHeight = NearestLayer(column + (int)axis.X, row + (int)axis.Z, height);
                bool isClimbable = nextHeight != NoGround && Math.Abs((long)nextHeight - height) <= maxStep;
                if (!isClimbable || NearestLayer(column, row, nextHeight) != height)
                {
                    // The edge itself may belong to the wall, so the probe stops just short of it.
                    freeM = edgeM - Map.CellM / 4096;
                    break;
                }
                column += (int)axis.X;
                row += (int)axis.Z;
                height = nextHeight;
            }
            end = start + axis * freeM;
            end.Y = height * Map.CellM;
            return freeM;
        }

        private static float DistanceToObstacle(Entity obstacle, Vector3 walker, Vector3 start, Vector3 axis)
        {
            Vector3 half = obstacle.Size / 2;
            Vector3 fromWalker = Vector3.Abs(obstacle.ServerPosition - walker);
            Vector3 fromStart = obstacle.ServerPosition - start;
            bool holdsWalker = fromWalker.X <= half.X && fromWalker.Z <= half.Z;
            bool isInLine = axis.X != 0 ? Math.Abs(fromStart.Z) <= half.Z : Math.Abs(fromStart.X) <= half.X;
            float aheadM = Vector3.Dot(fromStart, axis);
            bool isInTheWay = !holdsWalker && isInLine && aheadM > 0;
            return isInTheWay ? aheadM - (axis.X != 0 ? half.X : half.Z) : float.PositiveInfinity;
        }

        private bool IsInBounds(Vector3 point) =>
            point.X >= Map.Min.X && point.X <= Map.Max.X && point.Z >= Map.Min.Z && point.Z <= Map.Max.Z;

        private int CellOf(float metres) => (int)Math.Floor((double)metres / Map.CellM);

        private int LayerAt(Vector3 point)
        {
            int height = (int)Math.Round(point.Y / Map.CellM, MidpointRounding.AwayFromZero);
            return NearestLayer(CellOf(point.X), CellOf(point.Z), height);
        }

        /// <summary>
        /// The height in cells of the cell's layer nearest to <paramref name="height"/>, or NoGround.
        /// </summary>
        private int NearestLayer(int column, int row, int height)
        {
            if (!tiles.TryGetValue((column >> TileShift, row >> TileShift), out TerrainTile tile))
            {
                return NoGround;
            }
            int cell = (row & (TileCells - 1)) * TileCells + (column & (TileCells - 1));
            int nearest = tile.Heights[cell];
            for (int index = 0; index < tile.LowerLayers.Count; index += 2)
            {
                int layer = tile.LowerLayers[index + 1];
                bool isNearer = Math.Abs((long)layer - height) < Math.Abs((long)nearest - height);
                if (tile.LowerLayers[index] == cell && isNearer)
                {
                    nearest = layer;
                }
            }
            return nearest;
        }
    }
}
