// Stand-ins for the members of UnityEditor that the package uses, as UnityCsReference declares them. They only compile.

#if UNITY_EDITOR
using System;
using System.Collections.Generic;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();

        public static event AssemblyReloadCallback beforeAssemblyReload { add { } remove { } }
    }

    public enum SettingsScope { User, Project }

    [AttributeUsage(AttributeTargets.Method)]
    public sealed class SettingsProviderAttribute : Attribute { }

    public class SettingsProvider
    {
        public SettingsProvider(string path, SettingsScope scopes, IEnumerable<string> keywords = null) { }
        public Action<string> guiHandler { get; set; }
    }

    public class Editor : UnityEngine.ScriptableObject
    {
        public static void CreateCachedEditor(Object targetObject, Type editorType, ref Editor previousEditor) { }
        public virtual void OnInspectorGUI() { }
    }

    public class EditorUtility { public static void RevealInFinder(string path) { } }

    public class AssetDatabase
    {
        public static bool IsValidFolder(string path) => false;
        public static string CreateFolder(string parentFolder, string newFolderName) => "";
        public static void CreateAsset(Object asset, string path) { }
    }
}
#endif
