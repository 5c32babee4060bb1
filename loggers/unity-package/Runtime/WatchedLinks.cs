using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.AI;
using static PathvizUnity.Vectors;
#if PATHVIZ_NAVIGATION
using Unity.AI.Navigation;
#endif

namespace PathvizUnity
{
    /// <summary>Logs the off-mesh links.</summary>
    /// <remarks>Unity lists only those that are components. Others are learnt from the paths that take them.</remarks>
    sealed class WatchedLinks
    {
        const float Reach = 1; // pathviz counts a unit this near to a link's end as on the link
        const int MostLanes = 32; // a wide link is sent as links side by side
        const int MostLearnt = 1000; // after which the oldest is dropped
        const int Jump = 2; // the area of every link that Unity generates

        struct Link
        {
            public Vector3 Start, End;
            public bool IsTwoWay;
            public int Area;

            public bool Joins(Vector3 from, Vector3 to) =>
                Vector3.Distance(Start, from) <= Reach && Vector3.Distance(End, to) <= Reach;
        }

        readonly Pathviz pv;
        readonly List<Link> placed = new List<Link>(), learnt = new List<Link>();
        ulong checksum; // of those that are placed
        int placedCount;
        bool hasLearntChanged;
#if PATHVIZ_NAVIGATION
        NavMeshLink[] links = { };
#endif
#if !UNITY_2023_2_OR_NEWER
        OffMeshLink[] offMeshLinks = { }; // later versions call this component obsolete, and its links are learnt
#endif

        public WatchedLinks(Pathviz pv)
        {
            this.pv = pv;
        }

        /// <summary>A mask of the areas that links have had.</summary>
        public uint Areas { get; private set; }

        public void Search()
        {
#if PATHVIZ_NAVIGATION
            links = SceneObjects.Find<NavMeshLink>();
#endif
#if !UNITY_2023_2_OR_NEWER
            offMeshLinks = SceneObjects.Find<OffMeshLink>();
#endif
        }

        public void Learn(OffMeshLinkData link)
        {
            if (IsIn(placed, link) || IsIn(learnt, link)) return;
            if (learnt.Count == MostLearnt) learnt.RemoveAt(0);
            int area = link.linkType == OffMeshLinkType.LinkTypeManual ? 0 : Jump;
            learnt.Add(new Link { Start = link.startPos, End = link.endPos, Area = area });
            Areas |= 1u << area;
            hasLearntChanged = true;
        }

        /// <summary>Drops the links that were learnt, because they may be gone.</summary>
        public void Forget()
        {
            hasLearntChanged |= learnt.Count > 0;
            learnt.Clear();
        }

        /// <summary>Takes all links out of the trace, until the next Write.</summary>
        public void Remove()
        {
            placed.Clear();
            Forget();
            Send();
        }

        public void Write(int agentType)
        {
            placed.Clear();
#if PATHVIZ_NAVIGATION
            foreach (NavMeshLink link in links)
                if (SceneObjects.IsActive(link) && link.agentTypeID == agentType) Place(link);
#endif
#if !UNITY_2023_2_OR_NEWER
            foreach (OffMeshLink link in offMeshLinks)
                if (SceneObjects.IsActive(link) && link.activated && link.startTransform && link.endTransform)
                    Place(link.startTransform.position, link.endTransform.position, link.biDirectional, link.area);
#endif
            Send();
        }

#if PATHVIZ_NAVIGATION
        void Place(NavMeshLink link)
        {
            Transform owner = link.transform; // whose scale a link ignores
            Vector3 start = owner.position + owner.rotation * link.startPoint;
            Vector3 end = owner.position + owner.rotation * link.endPoint;
#if PATHVIZ_NAVIGATION_2
            if (!link.activated) return;
            if (link.startTransform) start = link.startTransform.position;
            if (link.endTransform) end = link.endTransform.position;
#endif
            Place(start, end, link.bidirectional, link.area, link.width);
        }
#endif

        void Place(Vector3 start, Vector3 end, bool isTwoWay, int area, float width = 0)
        {
            const int NotWalkable = 1;
            if (area == NotWalkable) return;
            Areas |= 1u << area;
            Vector3 across = new Vector3(end.z - start.z, 0, start.x - end.x).normalized * width;
            int lanes = (int)Math.Min(Math.Max(Math.Ceiling(width / Reach), 1), MostLanes);
            for (int lane = 0; lane < lanes; lane++)
            {
                Vector3 shift = across * ((lane + 0.5f) / lanes - 0.5f);
                placed.Add(new Link { Start = start + shift, End = end + shift, IsTwoWay = isTwoWay, Area = area });
            }
        }

        void Send()
        {
            ulong before = checksum;
            checksum = 0;
            foreach (Link link in placed)
            {
                var sum = new Checksum();
                sum.Add(link.Start);
                sum.Add(link.End);
                sum.Add(link.IsTwoWay ? 1 : 0);
                sum.Add(link.Area);
                checksum = unchecked(checksum + sum.Value);
            }
            if (checksum != before) Send("links", placed);
            if (placed.Count < placedCount) Forget(); // one that was learnt may be the component that has now gone
            placedCount = placed.Count;
            if (hasLearntChanged) Send("links that were taken", learnt);
            hasLearntChanged = false;
        }

        void Send(string part, List<Link> all) => pv.Navmesh(null, ("part", part), ("links", all.Select(KeysOf)));

        static Dictionary<string, object> KeysOf(Link link) => new Dictionary<string, object>
        {
            ["from"] = Point(link.Start), ["to"] = Point(link.End), ["two_way"] = link.IsTwoWay, ["area"] = link.Area,
        };

        static bool IsIn(List<Link> all, OffMeshLinkData link)
        {
            foreach (Link one in all)
                if (one.Joins(link.startPos, link.endPos) || (one.IsTwoWay && one.Joins(link.endPos, link.startPos)))
                    return true;
            return false;
        }
    }
}
