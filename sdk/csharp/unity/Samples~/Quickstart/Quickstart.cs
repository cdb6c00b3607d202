#nullable enable

using UnityEngine;

namespace Marchland.Samples
{
    /// <summary>
    /// Joins a local server, draws everyone as a capsule, and runs with the arrow keys or W A S D. Add it to an empty
    /// game object in a new scene, and press Play.
    /// </summary>
    [RequireComponent(typeof(MarchlandBehaviour), typeof(EntitySpawner))]
    public sealed class Quickstart : MonoBehaviour
    {
        private static readonly Vector3 CameraOffset = new(0, 14, -10);

        [SerializeField]
        private string url = "ws://127.0.0.1:8080/ws";

        [SerializeField]
        private string playerName = "Ada";

        private MarchlandClient client = null!;
        private GUIStyle? plainText;
        private string status = "Connecting";
        private string lastLine = "";

        private static GameObject CreateCapsule()
        {
            // An entity's position is that of its feet, and a capsule's is that of its middle.
            var feet = new GameObject("Capsule");
            feet.SetActive(false);
            GameObject body = GameObject.CreatePrimitive(PrimitiveType.Capsule);
            body.transform.SetParent(feet.transform);
            body.transform.localPosition = Vector3.up;
            return feet;
        }

        private async void Start()
        {
            GetComponent<EntitySpawner>().Fallback = CreateCapsule();
            client = GetComponent<MarchlandBehaviour>().Client;
            client.StateChanged += state => status = state.ToString();
            client.Disconnected += result => status = result.Detail;
            client.ChatReceived += line => lastLine = $"{line.From}: {line.Text}";

            Result joined = await client.Join(url, new JoinOptions { Name = playerName });
            if (!joined.Ok)
            {
                status = joined.Detail;
                return;
            }
            await client.Say("Hello from Unity");
        }

        private void Update()
        {
            var keys = new Vector3(Input.GetAxisRaw("Horizontal"), 0, Input.GetAxisRaw("Vertical"));
            client.Move(keys.ToNumerics(), Time.unscaledDeltaTime);
        }

        private void LateUpdate()
        {
            if (client.Me is { } me && Camera.main != null)
            {
                Camera.main.transform.position = me.Position.ToUnity() + CameraOffset;
                Camera.main.transform.LookAt(me.Position.ToUnity());
            }
        }

        private void OnGUI()
        {
            // Players' words must not be read as markup.
            plainText ??= new GUIStyle(GUI.skin.label) { richText = false };
            GUI.Label(new Rect(10, 10, 800, 24), status, plainText);
            GUI.Label(new Rect(10, 34, 800, 24), lastLine, plainText);
        }
    }
}
