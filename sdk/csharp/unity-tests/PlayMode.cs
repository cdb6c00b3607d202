#nullable enable

using System;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using UnityEngine;

namespace Marchland.UnityTests
{
    /// <summary>
    /// Plays a scene of one game object on the stand-in for Unity. It holds the right arrow for a while once the player
    /// is in, destroys the object, and prints what it saw as JSON.
    /// </summary>
    internal static class PlayMode
    {
        private const int FrameMs = 16;
        private const int MaxFrames = 60_000 / FrameMs;
        private const int RunningFrames = 20;

        private static readonly string[] FrameMessages = { "Update", "LateUpdate", "OnGUI" };

        /// <summary>
        /// Takes the script's type, the value of its field <c>url</c>, and the templates to give prefabs.
        /// </summary>
        private static void Main(string[] arguments)
        {
            var root = new GameObject("Game");
            EntitySpawner spawner = root.AddComponent<EntitySpawner>();
            spawner.Fallback = new GameObject("Fallback");
            foreach (string template in arguments.Skip(2))
            {
                spawner.Prefabs.Add(new TemplatePrefab { Template = template, Prefab = new GameObject(template) });
            }
            Component script = root.AddComponent(Type.GetType(arguments[0], throwOnError: true));
            FieldInfo url = script.GetType().GetField("url", BindingFlags.Instance | BindingFlags.NonPublic);
            url.SetValue(script, arguments[1]);
            script.Call("Start");

            MarchlandClient client = root.GetComponent<MarchlandBehaviour>().Client;
            PlayUntil(root, () => client.State == ClientState.Playing && client.Terrain.Tiles.Count > 0);
            Entity me = client.Me!;
            Transform avatar = spawner.Find(me)!.transform;
            float startX = avatar.position.x;
            Input.Horizontal = 1;
            PlayFrame(root);
            float firstFrameM = avatar.position.x - startX;
            for (int frame = 1; frame < RunningFrames; frame++)
            {
                PlayFrame(root);
            }
            Input.Horizontal = 0;
            PlayUntil(root, () => !me.IsMoving && me.Position == me.ServerPosition);

            var report = new JsonObject
            {
                ["first_frame_m"] = firstFrameM,
                ["drawn_m"] = avatar.position.x - startX,
                ["server_m"] = me.ServerPosition.X - startX,
                ["yaw"] = avatar.rotation.eulerAngles.y,
                ["entities"] = client.Entities.Count,
                ["prefabs"] = Prefabs(),
                ["saved_secrets"] = PlayerPrefs.SavedCount,
                ["log"] = new JsonArray(Debug.Lines.Select(line => (JsonValue?)line)),
                ["labels"] = new JsonArray(GUI.Labels.Select(label => (JsonValue?)label)),
            };
            UnityEngine.Object.Destroy(root);
            report["prefabs_after_destroy"] = Prefabs();
            report["state_after_destroy"] = client.State.ToString();
            Console.WriteLine(report);
        }

        /// <summary>The template of each spawned object, and the name of the prefab that it was made from.</summary>
        private static JsonArray Prefabs() => new(
            from made in GameObject.All
            where made.Original != null && made.activeSelf
            select new JsonArray { made.GetComponent<SpawnedEntity>().Entity.Template, made.Original.name });

        private static void PlayUntil(GameObject root, Func<bool> condition, [CallerLineNumber] int line = 0)
        {
            for (int frame = 0; !condition(); frame++)
            {
                if (frame == MaxFrames)
                {
                    throw new TimeoutException($"The condition on line {line} was never met.");
                }
                PlayFrame(root);
            }
        }

        private static void PlayFrame(GameObject root)
        {
            Thread.Sleep(FrameMs);
            Time.unscaledDeltaTime = FrameMs / 1000f;
            GUI.Labels.Clear();
            foreach (string message in FrameMessages)
            {
                foreach (Component component in root.Components.OrderBy(ExecutionOrder))
                {
                    component.Call(message);
                }
            }
        }

        private static int ExecutionOrder(Component component) =>
            component.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0;
    }
}
