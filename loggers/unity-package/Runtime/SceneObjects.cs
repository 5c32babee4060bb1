using UnityEngine;

namespace PathvizUnity
{
    static class SceneObjects
    {
        /// <summary>Returns the components of a type in all loaded scenes, also those that are disabled.</summary>
        public static T[] Find<T>() where T : Object =>
#if UNITY_6000_4_OR_NEWER
            Object.FindObjectsByType<T>(FindObjectsInactive.Include);
#else
            Object.FindObjectsByType<T>(FindObjectsInactive.Include, FindObjectsSortMode.None);
#endif

        public static bool IsActive(Behaviour component) => component != null && component.isActiveAndEnabled;
    }
}
