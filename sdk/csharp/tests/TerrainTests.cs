using System.Linq;
using System.Numerics;
using Marchland.Protocol;
using static Marchland.Tests.Messages;

namespace Marchland.Tests
{
    internal static class TerrainTests
    {
        public static void AWalkerStopsAMarginFromAWallAndSlidesAlongIt()
        {
            Terrain terrain = Load(Ground("...#", "...#", "...#"));
            Assert.Near(new(2.8f, 0, 0.5f), terrain.Slide(new(1, 0, 0.5f), new(5, 0, 0)));
            Assert.Near(new(2.8f, 0, 2.5f), terrain.Slide(new(2.5f, 0, 0.5f), new(2, 0, 2)));
        }

        public static void AWalkerGoesRoundACornerWithoutTouchingIt()
        {
            Terrain terrain = Load(Ground("...#", "...#"));
            var position = new Vector3(2.5f, 0, 0.5f);
            for (int step = 0; step < 60; step++)
            {
                position = terrain.Slide(position, new(0.05f, 0, 0.05f));
                Assert.True(position.X < 2.821 || position.Z > 2.179, $"{position} is too near the corner.");
            }
            Assert.Between(4, 4.2, position.X);
        }

        public static void WallsThatMeetAtACornerLetNobodyThrough() =>
            Assert.Near(new(0.8f, 0, 0.8f), Load(Ground(".#", "#.")).Slide(new(0.5f, 0, 0.5f), new(2, 0, 2)));

        public static void AWalkerPutAgainstAWallFollowsItAndIsNotPushedBack() => Assert.Near(
            new(2.99f, 0, 2.5f),
            Load(Ground("...#", "...#", "...#")).Slide(new(2.99f, 0, 0.5f), new(1, 0, 2)));

        public static void StepsAreClimbedAndCliffsAreNot()
        {
            Terrain terrain = Load(Ground(".124"));
            Assert.Near(new(2.8f, 2, 0.5f), terrain.Slide(new(0.5f, 0, 0.5f), new(5, 0, 0)));
            Assert.Near(new(3.2f, 4, 0.5f), terrain.Slide(new(3.5f, 4, 0.5f), new(-5, 0, 0)));
        }

        public static void AWalkerKeepsToItsLayerOnAndUnderABridge()
        {
            Protocol.Terrain ground = Ground(".5.", ".5.", ".5.");
            AddLowerLayer(ground, cell: 32 + 1, height: 0);
            Terrain terrain = Load(ground);
            Assert.Near(new(2.5f, 0, 1.5f), terrain.Slide(new(0.5f, 0, 1.5f), new(2, 0, 0)));
            Assert.Near(new(1.5f, 5, 2.5f), terrain.Slide(new(1.5f, 5, 0.5f), new(0, 0, 2)));
            Assert.Equal((0, 5), (terrain.GroundHeight(new(1.5f, 2, 1.5f)), terrain.GroundHeight(new(1.5f, 3, 1.5f))));
        }

        public static void AStepThatCouldNotBeTakenBackIsAWall()
        {
            Protocol.Terrain ground = Ground("11");
            AddLowerLayer(ground, cell: 0, height: 0);
            Assert.Near(new(0.8f, 0, 0.5f), Load(ground).Slide(new(0.5f, 0, 0.5f), new(1, 0, 0)));
        }

        public static void TheMapsEdgeAndAMissingTileAreWalls()
        {
            Terrain terrain = Load(Ground("#"));
            terrain.Map = new Map { Min = new(-64, 0, -64), Max = new(10.5f, 0, 32), CellM = 1 };
            Assert.Near(new(10.3f, 0, 0.2f), terrain.Slide(new(9, 0, 1), new(3, 0, -3)));
            Vector3[] walls = { new(0.5f, 0, 0.5f), new(-1, 0, 1), new(11, 0, 1), new(float.NaN) };
            Assert.True(walls.All(point => float.IsNaN(terrain.GroundHeight(point))));
        }

        public static void TilesBeforeTheOriginAreFound()
        {
            Protocol.Terrain ground = Ground("..#");
            (ground.Added[0].Column, ground.Added[0].Row) = (-1, -1);
            Terrain terrain = Load(ground);
            terrain.Map = new Map { Min = new(-64, 0, -64), CellM = 2 };
            Assert.Near(new(-60.2f, 0, -63), terrain.Slide(new(-63, 0, -63), new(9, 0, 0)));
        }

        public static void ADoorBlocksWhileItIsClosedUnlessTheWalkerIsInIt()
        {
            Protocol.Entity door = Npc(1, 8, "Door", new(5, 0, 5));
            door.Size = new Vector3(1, 0, 4);
            door.Vitals.IsBlocking = true;
            var scene = Scene.Playing(door);
            Terrain terrain = scene.Client.Terrain;
            Assert.Near(new(4.3f, 0, 6), terrain.Slide(new(3, 0, 5), new(4, 0, 1)));
            Assert.Near(new(5, 0, 7.2f), terrain.Slide(new(5, 0, 9), new(0, 0, -4)));
            Assert.Near(new(7, 0, 5), terrain.Slide(new(4.6f, 0, 5), new(2.4f, 0, 0)));
            scene.Receive(new ServerFrame { Updates = { new Update { Slot = 1, Vitals = new Vitals() } } });
            Assert.Near(new(7, 0, 5), terrain.Slide(new(3, 0, 5), new(4, 0, 0)));
        }

        private static void AddLowerLayer(Protocol.Terrain ground, int cell, int height) =>
            ground.Added[0].LowerLayers.AddRange(new[] { cell, height });

        private static Terrain Load(Protocol.Terrain ground)
        {
            var scene = Scene.Playing();
            scene.Receive(new Notice { Terrain = ground });
            return scene.Client.Terrain;
        }
    }
}
