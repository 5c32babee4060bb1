using System.IO;
using UnityEditor;
using UnityEngine;

namespace PathvizUnity
{
    /// <summary>The page "pathviz" of Project Settings. It makes the settings asset only when asked to.</summary>
    static class SettingsPage
    {
        static Editor editor;

        [SettingsProvider]
        static SettingsProvider Create() =>
            new SettingsProvider("Project/pathviz", SettingsScope.Project) { guiHandler = searched => Draw() };

        static void Draw()
        {
            var asset = Resources.Load<PathvizSettings>(PathvizSettings.ResourceName);
            if (asset != null)
            {
                Editor.CreateCachedEditor(asset, null, ref editor);
                editor.OnInspectorGUI();
            }
            else
            {
                GUILayout.Label("pathviz is on, with its default settings. Run `pathviz listen` and press Play.");
                if (GUILayout.Button("Change the settings")) CreateAsset();
            }
            if (GUILayout.Button("Show the traces"))
                EditorUtility.RevealInFinder(Directory.CreateDirectory(TraceFiles.Folder).FullName);
        }

        static void CreateAsset()
        {
            if (!AssetDatabase.IsValidFolder("Assets/Resources")) AssetDatabase.CreateFolder("Assets", "Resources");
            var asset = ScriptableObject.CreateInstance<PathvizSettings>();
            AssetDatabase.CreateAsset(asset, $"Assets/Resources/{PathvizSettings.ResourceName}.asset");
        }
    }
}
