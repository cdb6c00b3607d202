// The few parts of Unity's scripting API that the package, its sample and the guide use, with just enough behaviour to
// run them. Like Unity's own, the declarations say nothing about nulls.
#nullable disable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x;
        public float y;
        public float z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);

        public static Vector3 up => new(0, 1, 0);

        public static Vector3 operator +(Vector3 a, Vector3 b) => new(a.x + b.x, a.y + b.y, a.z + b.z);
    }

    public struct Quaternion
    {
        public Vector3 eulerAngles { get; set; }

        public static Quaternion Euler(float x, float y, float z) => new() { eulerAngles = new Vector3(x, y, z) };
    }

    public struct Rect
    {
        public Rect(float x, float y, float width, float height)
        {
        }
    }

    public enum PrimitiveType
    {
        Capsule = 1,
    }

    public class Object
    {
        public string name { get; set; }

        public static T Instantiate<T>(T original, Vector3 position, Quaternion rotation, Transform parent)
            where T : Object
        {
            var copy = new GameObject(original.name) { Original = original };
            copy.SetActive((original as GameObject).activeSelf);
            copy.transform.SetPositionAndRotation(position, rotation);
            copy.transform.SetParent(parent);
            return copy as T;
        }

        public static void Destroy(Object obj)
        {
            var target = (GameObject)obj;
            target.Components.ForEach(component => component.Call("OnDisable"));
            target.Components.ForEach(component => component.Call("OnDestroy"));
            GameObject.All.Remove(target);
        }
    }

    public sealed class GameObject : Object
    {
        public GameObject(string name)
        {
            this.name = name;
            transform = AddComponent<Transform>();
            All.Add(this);
        }

        public Transform transform { get; }

        public bool activeSelf { get; private set; } = true;

        internal static List<GameObject> All { get; } = new();

        internal List<Component> Components { get; } = new();

        internal Object Original { get; set; }

        public static GameObject CreatePrimitive(PrimitiveType type) => new(type.ToString());

        public void SetActive(bool value) => activeSelf = value;

        public T AddComponent<T>() where T : Component => (T)AddComponent(typeof(T));

        public Component AddComponent(Type componentType)
        {
            foreach (Type required in componentType.GetCustomAttributes<RequireComponent>().SelectMany(it => it.Types))
            {
                if (!Components.Exists(required.IsInstanceOfType))
                {
                    AddComponent(required);
                }
            }
            var component = (Component)Activator.CreateInstance(componentType);
            component.gameObject = this;
            Components.Add(component);
            component.Call("OnEnable");
            return component;
        }

        public T GetComponent<T>() => Components.OfType<T>().FirstOrDefault();

        public bool TryGetComponent<T>(out T component)
        {
            component = GetComponent<T>();
            return component != null;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }

        public Transform transform => gameObject.transform;

        public T GetComponent<T>() => gameObject.GetComponent<T>();

        internal void Call(string message) =>
            GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(this, null);
    }

    public class MonoBehaviour : Component
    {
    }

    public class Transform : Component
    {
        public Vector3 position { get; set; }

        public Vector3 localPosition { get; set; }

        public Quaternion rotation { get; set; }

        public Transform parent { get; private set; }

        public void SetParent(Transform p) => parent = p;

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) =>
            (this.position, this.rotation) = (position, rotation);

        public void LookAt(Vector3 worldPosition)
        {
        }
    }

    public sealed class Camera : Component
    {
        public static Camera main { get; } = new GameObject("Main Camera").AddComponent<Camera>();
    }

    public static class Time
    {
        public static float unscaledDeltaTime { get; internal set; }
    }

    public static class Input
    {
        internal static float Horizontal { get; set; }

        public static float GetAxisRaw(string axisName) => axisName == "Horizontal" ? Horizontal : 0;
    }

    public static class Debug
    {
        internal static List<string> Lines { get; } = new();

        public static void Log(object message) => Lines.Add(message.ToString());
    }

    public static class PlayerPrefs
    {
        private static readonly Dictionary<string, string> Values = new();

        internal static int SavedCount { get; private set; }

        public static bool HasKey(string key) => Values.ContainsKey(key);

        public static string GetString(string key) => Values.GetValueOrDefault(key, "");

        public static void SetString(string key, string value) => Values[key] = value;

        public static void Save() => SavedCount = Values.Count;
    }

    public sealed class GUIStyle
    {
        public GUIStyle()
        {
        }

        public GUIStyle(GUIStyle other) => richText = other.richText;

        public bool richText { get; set; } = true;
    }

    public sealed class GUISkin
    {
        public GUIStyle label { get; } = new();
    }

    public static class GUI
    {
        public static GUISkin skin { get; } = new();

        internal static List<string> Labels { get; } = new();

        public static void Label(Rect position, string text, GUIStyle style) => Labels.Add(text);
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class SerializeField : Attribute
    {
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip)
        {
        }
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class AddComponentMenu : Attribute
    {
        public AddComponentMenu(string menuName)
        {
        }
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class DisallowMultipleComponent : Attribute
    {
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) => this.order = order;

        public int order { get; }
    }

    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
    public sealed class RequireComponent : Attribute
    {
        public RequireComponent(Type requiredComponent) => Types = new[] { requiredComponent };

        public RequireComponent(Type requiredComponent, Type requiredComponent2) =>
            Types = new[] { requiredComponent, requiredComponent2 };

        internal Type[] Types { get; }
    }
}
